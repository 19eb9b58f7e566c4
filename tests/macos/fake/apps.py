"""Apps as the AX API and the window server show them."""

import itertools
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from deskhand.model.geometry import Rect

MENU_LAYER = 101
_numbers = itertools.count(100)


class Blocks(Exception):
    """An action was carried out, and its app does not answer it, as when it opens a menu."""


class Element:
    """An attribute's value may be a function, which is asked each time."""

    def __init__(self, role, title=None, frame=None, children=(), actions=None, setters=None, **attributes):
        self.attributes = {"AXRole": role, "AXTitle": title, "AXChildren": children, **attributes}
        self.frame, self.actions, self.setters = frame, actions or {}, setters or {}
        self.parent, self.app, self.destroyed = None, None, False
        # What the app answers to an action in place of carrying it out.
        self.refusal = 0

    def __getitem__(self, name):
        box = self.frame() if callable(self.frame) else self.frame
        if name in ("AXPosition", "AXSize"):
            return box and (("point", *box[:2]) if name == "AXPosition" else ("size", *box[2:]))
        value = self.parent if name == "AXParent" else self.attributes.get(name)
        value = value() if callable(value) else value
        if name == "AXChildren":
            value = list(value)
            for child in value:
                child.parent = child.parent or self
        return value

    def __setitem__(self, name, value):
        self.attributes[name] = value

    def holds(self, *names):
        """Make attributes plainly settable."""
        self.setters |= {name: lambda value, name=name: self.__setitem__(name, value) for name in names}
        return self

    def walk(self):
        yield self
        for child in self["AXChildren"]:
            yield from child.walk()


@dataclass(eq=False)
class Surface:
    app: "App"
    bounds: Rect
    title: str = ""
    layer: int = 0
    element: Element | None = None
    showing: bool = True
    space: int = 1
    colour: str = "gray"
    # Where Stage Manager shows it while it is off the stage. AX goes on giving its own frame.
    thumbnail: Rect | None = None
    number: int = field(default_factory=lambda: next(_numbers))

    def picture(self):
        return Image.new("RGB", self.bounds[2:], self.colour)


class App:
    """It has a real process, which does nothing, so that all that is asked of its pid is true."""

    def __init__(self, mac, name, identifier=None, bundle=None, words=("sleep", "600"), regular=True):
        self.mac, self.name, self.regular = mac, name, regular
        self.identifier = identifier or f"org.example.{name.lower()}"
        self.bundle = bundle or Path(f"/Applications/{name}.app")
        self.process = subprocess.Popen(words)
        self.pid = self.process.pid
        self.awake = threading.Event()
        self.awake.set()
        self.main, self.focus, self.pretends_active = None, None, False
        self.is_chromium = any(self.bundle.glob("Contents/Frameworks/* Framework.framework"))
        self.takes_posted_wheel, self.takes_posted_clicks = False, not self.is_chromium
        self.asked, self.typed, self.pressed, self.hidden = [], "", [], []
        self.element = Element(
            "AXApplication",
            name,
            children=self.windows,
            setters={"AXFrontmost": lambda _: mac.activate(self), "AXHidden": self.hide},
            AXHidden=lambda: bool(self.hidden),
            AXWindows=self.windows,
            AXFocusedWindow=lambda: self.main and self.main.element,
            AXFocusedUIElement=lambda: self.focus() if callable(self.focus) else self.focus,
        )
        self.element.app = self
        mac.apps[self.pid] = self

    @property
    def active(self):
        return self.mac.front is self or self.pretends_active

    def quit(self):
        self.process.kill()
        self.process.wait()

    def hide(self, on):
        changing = [each for each in self.mac.surfaces if each.app is self and each.showing] if on else self.hidden
        for each in changing:
            each.showing = not on
        self.hidden = changing if on else []

    def windows(self):
        if self.mac.session.get("CGSSessionScreenIsLocked"):
            return [self.element]
        spaces = self.mac.space, *self.mac.beside
        own = [each for each in self.mac.surfaces if each.app is self and each.element and each.space in spaces]
        return [each.element for each in own if each.element["AXRole"] == "AXWindow"]

    def open_window(self, title, bounds, children=(), **attributes):
        """Behind the front app's window, as one that opens in the background."""
        mac, surface = self.mac, Surface(self, bounds, title)

        def minimize(on):
            surface.showing = not on

        def make_main(_):
            self.main = surface

        def place(value):
            box = surface.bounds
            surface.bounds = Rect(*value[1:], *box[2:]) if value[0] == "point" else Rect(*box[:2], *value[1:])

        close = Element("AXButton", AXSubrole="AXCloseButton", actions={"AXPress": lambda: self.close(surface)})
        surface.element = Element(
            "AXWindow",
            lambda: surface.title,
            lambda: surface.bounds,
            lambda: [close, *(children() if callable(children) else children)],
            {"AXRaise": lambda: mac.raise_surface(surface)},
            {"AXMinimized": minimize, "AXMain": make_main, "AXPosition": place, "AXSize": place},
            **{
                "AXSubrole": lambda: "AXStandardWindow" if surface.showing else "AXDialog",
                "AXMinimized": lambda: (
                    not (surface.showing or self.hidden or surface.thumbnail) and surface.space == mac.space
                ),
                "AXMain": lambda: self.main is surface,
                "AXCloseButton": close,
            }
            | attributes,
        )
        self.main = surface
        mac.surfaces.insert(int(mac.front not in (None, self)), surface)
        return surface

    def close(self, surface):
        self.mac.surfaces.remove(surface)
        for each in surface.element.walk() if surface.element else ():
            each.destroyed = True

    def open_menu(self, choices, at):
        """`choices` maps a name to what it does."""
        surface = Surface(self, Rect(at.x, at.y, 120, 20 * len(choices)), layer=MENU_LAYER)

        def choose(does):
            self.close(surface)
            does()

        items = [
            Element("AXMenuItem", name, Rect(at.x, at.y + 20 * row, 120, 20), (), {"AXPress": lambda d=does: choose(d)})
            for row, (name, does) in enumerate(choices.items())
        ]
        surface.element = Element("AXMenu", None, surface.bounds, items, {"AXCancel": lambda: self.close(surface)})
        self.mac.surfaces.insert(0, surface)
        return surface.element

    def announce(self, element, name="AXValueChanged"):
        self.mac.announce(self, element, name)

    # Input that has reached the app. Points are on the screen.

    def pointer(self, kind, point, event):
        pass

    def key(self, name, down, command, shift):
        self.pressed += [name] * down

    def text(self, text):
        self.typed += text
