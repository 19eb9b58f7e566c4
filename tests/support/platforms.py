"""The desktops that tests can run on: `pytest --platform NAME`."""

import importlib

# By name, the module and the class. Only the one that is asked for is loaded.
PLATFORMS = {
    "x11": ("desk", "Desk"),
    "xorg": ("xorg", "XorgDesk"),
    "xorg-mutter": ("xorg", "MutterXorgDesk"),
    "sway": ("sway", "SwayDesk"),
    "labwc": ("labwc", "LabwcDesk"),
    "kde": ("kde", "KdeDesk"),
    "gnome": ("gnome", "GnomeDesk"),
}


def desk_class(platform):
    module, kind = PLATFORMS[platform]
    return getattr(importlib.import_module(f"tests.support.{module}"), kind)


def make_desk(platform, name, size="1280x800", **options):
    return desk_class(platform)(name, size, **options)
