"""What the sessions of all Wayland compositors share."""

from types import MappingProxyType

from tests.support.session import SessionDesk
from tests.support.wayland_person import WaylandPerson


class WaylandDesk(SessionDesk):
    """A compositor's class adds `start`, and witnesses that go round deskhand:

    windows() -> [{"pid", "title", "bounds", "focused"}], focus(pid), place(pid, x, y, width, height),
    person_types(text), set_layout(layouts, group=0, caps=False), set_outputs([(x, y, width, height, scale)]),
    paste(), and the context manager locked().
    """

    # Without the last two, the versions that Debian 12 has would run under XWayland.
    variables = MappingProxyType(
        {"XDG_SESSION_TYPE": "wayland", "QT_QPA_PLATFORM": "wayland", "MOZ_ENABLE_WAYLAND": "1"}
    )
    quietly = ()
    launches_relayed = True

    def person(self):
        return WaylandPerson(self)

    def move(self, app, x, y):
        app("window move", x, y)
        assert self.window(app.pid)["bounds"][0] == x

    @property
    def unrelayed(self):
        """The environment that takes a launched app straight to the compositor."""
        return [f"WAYLAND_DISPLAY={self.environment['WAYLAND_DISPLAY']}"]

    def launch(self, program, *arguments, options=()):
        direct = () if self.launches_relayed else ("--env", *self.unrelayed)
        return super().launch(program, *arguments, options=(*direct, *options))

    def relays(self):
        """By the pid of each relay, that of its app."""
        return dict(map(int, path.name.split("-")) for path in self.folder.glob("run/deskhand-relays/*"))

    def listed_pids(self, pid):
        """A compositor takes an app's relay for the app."""
        return [pid, *(relay for relay, app in self.relays().items() if app == pid)]

    def with_app_pids(self, windows):
        relays = self.relays()
        return [window | {"pid": relays.get(window["pid"], window["pid"])} for window in windows]

    def window(self, pid):
        return next((window for window in self.windows() if window["pid"] == pid), None)
