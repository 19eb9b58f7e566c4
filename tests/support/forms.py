"""The test form in each toolkit, and the log in which it says what happened to it."""

import http.server
import itertools
import json
import os
import threading

from tests.support.desk import APPS, SYSTEM_PYTHON, until

NATIVE = ("gtk3", "gtk4", "qt5", "qt6")
BROWSERS = ("chromium", "firefox")
_numbers = itertools.count()

_CHROMIUM = [
    *("--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--test-type", "--password-store=basic", "--window-size=900,700"),
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1, EXCLUDE localhost",
    *(["--no-sandbox"] if os.name == "posix" and os.getuid() == 0 else []),
]
_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "termsofuse.bypassNotification": True,
    "signon.rememberSignons": False,
    "browser.formfill.enable": False,
}
# With these GNOME Web fetches nothing but the page.
_GNOME_WEB = """[org/gnome/epiphany]
ask-for-default=false
content-filters=@as []
[org/gnome/epiphany/web]
enable-adblock=false
enable-safe-browsing=false
remember-passwords=false
"""
_OFFICE = {
    "/org.openoffice.Office.Common/Misc": {"ShowTipOfTheDay": "false", "FirstRun": "false"},
    "/org.openoffice.Setup/Product": {"ooSetupLastVersion": "99.9"},
    "/org.openoffice.Office.Recovery/RecoveryInfo": {"Enabled": "false"},
}


def fresh(desk, name):
    folder = desk.home / f"{name}-{next(_numbers)}"
    folder.mkdir()
    return folder


def browser_command(desk, browser, url):
    """A browser with a profile of its own, which resolves no name. The profile is not new, so only its tree is used."""
    profile = fresh(desk, browser)
    if browser == "chromium":
        (profile / "First Run").touch()
        return ["chromium", f"--user-data-dir={profile}", *_CHROMIUM, url]
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _FIREFOX.items())
    )
    return ["firefox-esr", "--no-remote", "--profile", profile, "--width", "900", "--height", "700", url]


def web_settings(desk):
    """The variables that give GNOME Web a profile of its own."""
    folder = fresh(desk, "web")
    (folder / "glib-2.0/settings").mkdir(parents=True)
    (folder / "glib-2.0/settings/keyfile").write_text(_GNOME_WEB)
    return [*(f"XDG_{kind}_HOME={folder}" for kind in ("CONFIG", "DATA", "CACHE")), "GSETTINGS_BACKEND=keyfile"]


def open_office(desk, *arguments):
    return desk.launch(*office_command(fresh(desk, "office"), *arguments))


def start_office(desk, profile, *arguments):
    """As the person would."""
    known = {window["id"] for window in desk("list-windows")["windows"]}
    desk.spawn(*office_command(profile, *arguments), SAL_USE_VCLPLUGIN="gtk3")

    def new_windows():
        return [
            each
            for each in desk("list-windows")["windows"]
            if each["id"] not in known and " LibreOffice" in each["title"]
        ]

    window, *_ = until(new_windows, 90)
    desk.pids.append(window["pid"])
    return {"pid": window["pid"], "window": window}


def office_command(profile, *arguments):
    (profile / "user").mkdir()
    items = "".join(
        f'<item oor:path="{path}"><prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, settings in _OFFICE.items()
        for name, value in settings.items()
    )
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--norestore", *arguments]


def serve(page, log=None):
    """Serve one page on the loopback, and append what it posts to a log."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page.encode())

        def do_POST(self):
            with open(log, "ab") as file:
                file.write(self.rfile.read(int(self.headers["Content-Length"])) + b"\n")
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def form_command(desk, toolkit, log, *arguments):
    if toolkit in BROWSERS:
        return browser_command(desk, toolkit, serve((APPS / "form.html").read_text(), log))
    return [SYSTEM_PYTHON, APPS / f"form_{toolkit}.py", log, *arguments]


class Log:
    def __init__(self, path):
        self.path = path
        self.path.touch()

    def all(self, event):
        lines = [json.loads(line) for line in self.path.read_text().split("\n")[:-1]]
        return [value for name, value in lines if name == event]

    def last(self, event):
        return (self.all(event) or [None])[-1]

    def got(self, event, value=True, seconds=15):
        """Whether the app's last word on an event comes to be this."""
        return until(lambda: self.last(event) == value, seconds)

    def forget(self):
        self.path.write_text("")


class Form(Log):
    def __init__(self, desk, toolkit, *arguments, environment=()):
        super().__init__(fresh(desk, toolkit) / "log")
        self.desk, self.toolkit = desk, toolkit
        command = form_command(desk, toolkit, self.path, *arguments)
        self.launched = desk.launch(*(["env", *environment] if environment else []), *command)
        self.pid, self.window = self.launched["pid"], self.launched["window"]["id"]
        if toolkit in BROWSERS:
            self("wait", "--element", 'button "Press"', "--timeout", 60_000)

    def __call__(self, command, *words, **options):
        return self.desk(*command.split(), "--window", self.window, *words, **options)

    def text(self, *words):
        return self.desk.text("--window", self.window, *words)

    def fails(self, code, *words):
        return self.desk.fails(code, "--window", self.window, *words)

    def ref(self, selector):
        (match,) = self("find", selector)["matches"]
        return match["ref"]

    def close(self):
        self.desk.end([self.pid])
