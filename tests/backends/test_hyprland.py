"""Hyprland needs a GPU, so its socket is faked here, with answers in the form that its source gives them."""

import asyncio
import json
import os
import shutil
import socketserver
import tempfile
import threading
from pathlib import Path

import pytest

from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.wlroots.hyprland import HyprlandShell, find_socket
from deskhand.model import DeskhandError, Point, Rect


def client(number, title, space, **more):
    usual = {"mapped": True, "hidden": False, "floating": False, "pinned": False, "fullscreen": 0, "pid": os.getpid()}
    place = {"at": [-10 * number, 20], "size": [600, 400], "workspace": {"name": space}}
    return usual | place | {"address": hex(number), "class": "org.xfce.mousepad", "title": title} | more


def monitor(space, special="", focused=False):
    spaces = {"activeWorkspace": {"name": space}, "specialWorkspace": {"name": special}}
    return spaces | {"focused": focused, "dpmsStatus": True}


class Hyprland(socketserver.BaseRequestHandler):
    def handle(self):
        server, request = self.server, self.request.recv(8192).decode()
        if not request:  # it only looked who listens
            return
        flags, _, command = request.partition("/")
        if flags == "j":
            answer = json.dumps(server.state[command]) if command in server.state else "unknown request"
        elif command.startswith("dispatch hl.") and not server.speaks_lua:
            answer = "Invalid dispatcher"
        else:
            answer = "ok"
            server.done.append(command.removeprefix("dispatch "))
        self.request.sendall(answer.encode())


@pytest.fixture
def hyprland():
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    (folder / "hypr/signature").mkdir(parents=True)
    with socketserver.UnixStreamServer(str(folder / "hypr/signature/.socket.sock"), Hyprland) as server:
        server.done, server.speaks_lua, server.display = [], True, str(folder / "wayland-1")
        server.state = {
            "monitors": [monitor("2", focused=True), monitor("10", "special:open")],
            "workspaces": [{"name": name} for name in ("10", "special:open", "2", "1", "special:closed")],
            "activewindow": {"address": "0xa"},
            "clients": [client(10, "tiled", "2")],
            "cursorpos": {"x": -5, "y": 7},
            "locked": {"locked": False},
        }
        server.shell = HyprlandShell(find_socket(server.display, os.getpid()), None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
    shutil.rmtree(folder)


def test_the_socket_of_another_compositor_is_not_taken(hyprland):
    assert find_socket(hyprland.display, os.getppid()) is None


def test_places_order_and_workspaces(hyprland):
    hyprland.state["clients"] = [
        client(1, "scratch", "special:open"),
        client(2, "floating", "2", floating=True),
        client(3, "floating above", "2", floating=True),
        client(4, "put away", "special:closed"),
        client(5, "other tab", "2", hidden=True),
        client(6, "unmapped", "2", mapped=False),
        client(7, "beside", "10"),
        client(8, "elsewhere", "1", pid=-1),
        client(10, "tiled", "2"),
    ]
    found = {each.title: each for each in asyncio.run(hyprland.shell.windows())}
    shown = [title for title, each in found.items() if not each.minimized and each.space in (None, 1)]
    assert shown == ["scratch", "floating above", "floating", "tiled", "beside"]
    assert [(each.name, each.current) for each in asyncio.run(hyprland.shell.spaces())][1] == ("2", True)
    tiled, elsewhere = found["tiled"], found["elsewhere"]
    assert (tiled.bounds, tiled.app_name, tiled.focused) == (Rect(-100, 20, 600, 400), "mousepad", True)
    assert (elsewhere.space, elsewhere.pid, elsewhere.focused) == (0, 0, False)
    assert asyncio.run(hyprland.shell.pointer()) == Point(-5, 7)


def test_the_full_screen_covers_floating_windows_but_for_those_let_over_it(hyprland):
    hyprland.state["clients"] = [
        client(1, "over", "2", floating=True, allowedOverFullscreen=True),
        client(2, "full", "2", fullscreen=2),
        client(3, "under", "2", floating=True, allowedOverFullscreen=False),
    ]
    assert [each.title for each in asyncio.run(hyprland.shell.windows())] == ["over", "full", "under"]


@pytest.mark.parametrize(
    ("speaks_lua", "move", "close"),
    [
        (
            True,
            'hl.dsp.window.move({ x = 1, y = 2, window = "address:0xa" })',
            'hl.dsp.window.close({ window = "address:0xa" })',
        ),
        (False, "movewindowpixel exact 1 2,address:0xa", "closewindow address:0xa"),
    ],
)
def test_each_dispatcher_is_run_once_in_the_syntax_that_is_spoken(hyprland, speaks_lua, move, close):
    hyprland.speaks_lua = speaks_lua
    (window,) = asyncio.run(hyprland.shell.windows())
    asyncio.run(hyprland.shell.place(window, Rect(1, 2, 30, 40)))
    asyncio.run(hyprland.shell.arrange(window, Arrangement.CLOSE))
    assert hyprland.done[2:] == [move, close]


def test_a_lock_and_an_answer_that_is_no_json(hyprland):
    assert asyncio.run(hyprland.shell.obstacle()) is None
    hyprland.state["locked"] = {"locked": True}
    assert asyncio.run(hyprland.shell.obstacle()) == "the screen is locked"
    del hyprland.state["clients"]
    with pytest.raises(DeskhandError, match="cannot be read"):
        asyncio.run(hyprland.shell.windows())
