"""A small site on the loopback, and a Chromium that can reach nothing else."""

import http.server
import os
import re
import threading
import time

from tests.support.desk import APPS
from tests.support.forms import Log, fresh

# Every name under .test is this machine, and no other resolves.
FLAGS = [
    *("--disable-background-networking", "--disable-gpu", "--disable-quic", "--test-type", "--no-proxy-server"),
    *("--window-size=900,700", "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
    *(["--no-sandbox"] if os.getuid() == 0 else []),
]


def launch_firefox(desk, url, *flags, temporary=True):
    """With tabs as windows. The page's server is its proxy, so that it reaches nothing else."""
    server = "/".join(url.split("/")[:3])
    proxies = [word for scheme in ("http", "https") for word in ("--env", f"{scheme}_proxy={server}")]
    options = [*["--cdp"] * temporary, *proxies, "--env", "no_proxy=127.0.0.1"]
    return desk.launch("firefox-esr", "--width", 900, "--height", 700, *flags, url, options=options)


class Site(Log):
    """The log holds what its pages report, and under `get`, each address that was asked for."""

    def __init__(self, desk):
        super().__init__(fresh(desk, "site") / "log")
        site = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            def __init__(self, *given):
                super().__init__(*given, directory=APPS / "site")

            def note(self, line):
                with site.path.open("ab") as file:
                    file.write(line + b"\n")

            def reply(self, status, **headers):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()

            def end_headers(self):
                self.send_header("Cache-Control", "no-store")
                super().end_headers()

            def do_GET(self):
                self.path = re.sub(r"^http://[^/]+", "", self.path)  # as a proxy
                self.note(f'["get", "{self.headers["Host"].partition(":")[0]}{self.path}"]'.encode())
                if self.path == "/moved":
                    self.reply(302, Location=site.at("second.html", "www.blocked.test"))
                elif self.path == "/slow":
                    time.sleep(0.7)
                    self.reply(204)
                elif self.path == "/never":
                    self.rfile.read()
                else:
                    super().do_GET()

            def do_POST(self):
                self.note(self.rfile.read(int(self.headers["Content-Length"])))
                self.reply(204)

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def at(self, path="", host="127.0.0.1"):
        return f"http://{host}:{self.server.server_port}/{path}"

    def asked(self, host):
        return [each for each in self.all("get") if host in each]

    def launch(self, desk, url=None, browser="chromium", *, temporary=True):
        if browser == "firefox":
            return launch_firefox(desk, url or self.at("second.html"), temporary=temporary)
        return desk.launch("chromium", *FLAGS, url or self.at("second.html"), options=["--cdp"] * temporary)
