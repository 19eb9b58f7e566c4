"""The names that an app goes by, and the apps that are blocked until they are named."""

import fnmatch
import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from deskhand.backends.protocols import Backend
from deskhand.guard.identity import is_interpreter, program_name
from deskhand.model import InstalledApp, Window, WindowKind
from deskhand.model.text import fold
from deskhand.system.current import system

_BLOCKED = {
    "a terminal": """*terminal* *term *term2 *rxvt* konsole yakuake kgx org.gnome.console ptyxis alacritty kitty
        wezterm* foot footclient ghostty tilix terminator terminology termite guake tilda sakura st st-256color hyper
        tabby warp blackbox contour rio cmd powershell pwsh conhost""",
    "a run dialog": """krunner xfce4-appfinder xfrun4 gmrun grun bbrun fbrun gexec lxqt-runner rofi dmenu dmenu_run
        wofi fuzzel ulauncher albert synapse kupfer gnome-shell plasmashell kwin kwin_wayland""",
    "a password manager": """keepass* 1password* bitwarden* enpass* lastpass* dashlane* nordpass* proton?pass seahorse
        kwalletmanager* org.gnome.world.secrets pwsafe qtpass buttercup keychain?access""",
    "an authentication dialog": """*polkit* *policykit* pkexec pinentry* gcr-prompter *askpass* kwalletd* ksecretd
        gksu* kdesu* lxqt-sudo *screensaver* *screenlocker* securityagent""",
    "a screen-sharing dialog": """xdg-desktop-portal-gnome xdg-desktop-portal-kde xdg-desktop-portal-wlr
        xdg-desktop-portal-hyprland hyprland-share-picker krfb vino* x11vnc gnome-remote-desktop*""",
    "the system's settings": """*control-center* org.gnome.settings systemsettings* kcmshell* xfce4-*settings*
        cinnamon-settings* lxqt-config* lxqt-admin* gnome-tweaks dconf-editor nm-connection-editor users-admin yast*
        system?settings system?preferences""",
}
_NAMES = {kind: f"{_BLOCKED.get(kind, '')} {system.BLOCKED.get(kind, '')}" for kind in _BLOCKED | system.BLOCKED}
_PATTERNS = {kind: re.compile("|".join(map(fnmatch.translate, names.split()))) for kind, names in _NAMES.items()}
_PORTALS = re.compile(r".*(portal[-.](desktop\.)?(gnome|gtk|kde|lxqt|xapp|wlr|hyprland|cosmic)|hyprland-share-picker)")
_INSTALLED_SECONDS = 10


def key(name: str) -> str:
    """An app's name as the lists compare it, whether it is given as a name, a desktop file or a path."""
    return fold(program_name(name.strip()).removesuffix(".desktop") or name)


def is_own(window: Window) -> bool:
    """Whether a window is deskhand's. Every build gives its windows this class."""
    return window.app_name.lower() == "deskhand"


class App(NamedTuple):
    name: str
    keys: frozenset[str]
    # What kind of blocked app it is, if it is one.
    blocked: str | None

    @classmethod
    def of(cls, name: str, others: Iterable[str] = ()) -> "App":
        # Many apps run in a process named python3, and an answer about one must not cover the rest.
        keys = frozenset([key(name), *(key(other) for other in others if not is_interpreter(other))])
        return cls(name, keys, next((kind for kind, names in _PATTERNS.items() if any(map(names.match, keys))), None))

    @property
    def is_terminal(self) -> bool:
        return self.blocked == "a terminal"

    @property
    def grants_the_screen(self) -> bool:
        """Whether it is a portal, which takes no input whatever the lists say: an agent would answer for itself."""
        return any(map(_PORTALS.fullmatch, self.keys))

    def among(self, names: Iterable[str]) -> bool:
        return any(key(name) in self.keys for name in names)


class Apps:
    """Joins what a window says of itself to its desktop entry, so that a list may use any of the names."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], App] = {}
        self._installed: list[App] = []
        self._read = -float(_INSTALLED_SECONDS)

    async def of(self, backend: Backend, subject: Window | InstalledApp) -> App:
        if isinstance(subject, InstalledApp):
            # An entry that adds arguments starts its program all the same.
            app = await self._named(backend, (subject.name, subject.id, *subject.aliases))
            return app._replace(blocked=app.blocked or App.of(subject.command[0]).blocked)
        names = (subject.app_name, *subject.aliases)
        if subject.kind in (WindowKind.DIALOG, WindowKind.POPUP) and subject.pid:
            # LibreOffice gives its dialogs another class than its documents.
            mains = [each for each in await backend.windows.windows() if each.kind is WindowKind.NORMAL]
            if main := next((each for each in mains if each.pid == subject.app_pid), None):
                names = (main.app_name, *main.aliases, *names)
        return await self._named(backend, names)

    async def _named(self, backend: Backend, names: tuple[str, ...]) -> App:
        if names not in self._known:
            if time.monotonic() - self._read > _INSTALLED_SECONDS:
                entries = await backend.apps.installed()
                self._installed = [App.of(entry.name, (entry.id, *entry.aliases)) for entry in entries]
                self._read = time.monotonic()
            own = App.of(names[0], names[1:])
            same = [entry.keys for entry in self._installed if entry.keys & own.keys]
            self._known[names] = App.of(own.name, own.keys.union(*same))
        return self._known[names]
