"""Windows and workspaces, by Hyprland's socket. Written from its wiki and its source, and never run against it."""

import glob
import json
import os
from collections.abc import Awaitable, Callable
from typing import Any

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.wlroots.shells import app_names, connected, served_by
from deskhand.model import Display, Point, Rect, Space, Window, failed
from deskhand.model.errors import not_on_this_platform

Client = dict[str, Any]


def find_socket(display_path: str, pid: int) -> str | None:
    """Each instance has a folder beside the Wayland socket."""
    return served_by(pid, glob.glob(os.path.join(glob.escape(os.path.dirname(display_path)), "hypr/*/.socket.sock")))


class HyprlandShell:
    lists_popups = False

    def __init__(self, path: str, displays: Callable[[], Awaitable[list[Display]]]) -> None:
        self._path = path
        self._displays = displays

    async def displays(self) -> list[Display]:
        return await self._displays()

    async def _request(self, words: str) -> str:
        async with connected(self._path, words.encode()) as reader:
            return (await reader.read()).decode(errors="replace")

    async def _ask(self, what: str) -> Any:
        answer = await self._request(f"j/{what}")
        try:
            return json.loads(answer, strict=False)
        except ValueError:
            raise failed(f"Hyprland's answer about {what} cannot be read", "See: deskhand doctor") from None

    async def _dispatch(self, window: Window, lua: str, older: str) -> None:
        """From 0.55 a dispatcher is Lua, unless the configuration is not. What is refused shows in the next list."""
        address = f"address:{int(window.id.removeprefix('w-')):#x}"
        answer = await self._request("/dispatch hl.dsp." + lua.replace("WINDOW", f'window = "{address}"'))
        if answer.startswith("Invalid dispatcher"):
            await self._request("/dispatch " + older.replace("WINDOW", address))

    async def windows(self) -> list[Window]:
        monitors, active = await self._ask("monitors"), (await self._ask("activewindow")).get("address")
        spaces = {space.name: space.index for space in await self._spaces(monitors)}
        specials = {each["specialWorkspace"]["name"] for each in monitors}
        # Each monitor shows a workspace, but only one can be the current one.
        beside = specials | {each["activeWorkspace"]["name"] for each in monitors if not each["focused"]}
        clients = [each for each in await self._ask("clients") if each["mapped"]]
        full = {each["workspace"]["name"] for each in clients if each["fullscreen"]}

        def layer(client: Client) -> tuple[bool, ...]:
            """Within a layer, a later window of Hyprland's list lies on top."""
            space, floats = client["workspace"]["name"], client["floating"]
            over_full = floats and space in full and client.get("allowedOverFullscreen", client["address"] == active)
            return client["pinned"], space in specials, over_full, bool(client["fullscreen"]), floats

        found = []
        for client in sorted(clients, key=layer)[::-1]:
            name, *aliases = app_names(client["class"], program_name(max(0, client["pid"])))
            space = client["workspace"]["name"]
            window = Window(
                id=f"w-{int(client['address'], 16)}",
                title=client["title"],
                app_name=name,
                pid=max(0, client["pid"]),
                bounds=Rect(*client["at"], *(max(1, side) for side in client["size"])),
                aliases=tuple(aliases),
                focused=client["address"] == active,
                # A tab of a group that is not the current one, or a window of a scratchpad that is closed.
                minimized=client["hidden"] or not client.get("visible", True) or space not in {*spaces, *beside},
                maximized=bool(client["fullscreen"]),
                space=None if client["pinned"] or space in beside else spaces.get(space),
            )
            found.append(window)
        return found

    async def _spaces(self, monitors: list[Any]) -> list[Space]:
        current = next((each["activeWorkspace"]["name"] for each in monitors if each["focused"]), None)
        names = [each["name"] for each in await self._ask("workspaces") if not each["name"].startswith("special")]
        names.sort(key=lambda name: (len(name), name))
        return [Space(index, name, name == current) for index, name in enumerate(names)]

    async def spaces(self) -> list[Space]:
        return await self._spaces(await self._ask("monitors"))

    def x11_id(self, window: Window) -> None:
        """It does not say, so an X app is treated as a Wayland app."""

    async def pointer(self) -> Point:
        found = await self._ask("cursorpos")
        return Point(int(found["x"]), int(found["y"]))

    async def activate(self, window: Window) -> None:
        await self._dispatch(window, "focus({ WINDOW })", "focuswindow WINDOW")
        await self._dispatch(window, 'window.alter_zorder({ mode = "top", WINDOW })', "alterzorder top,WINDOW")

    async def place(self, window: Window, bounds: Rect) -> None:
        # A tiled window has no place of its own. A floating one is resized round its centre, so the move comes last.
        x, y, width, height = bounds
        await self._dispatch(window, 'window.float({ action = "enable", WINDOW })', "setfloating WINDOW")
        for verb, across, down in (("resize", width, height), ("move", x, y)):
            lua = f"window.{verb}({{ x = {across}, y = {down}, WINDOW }})"
            await self._dispatch(window, lua, f"{verb}windowpixel exact {across} {down},WINDOW")

    async def arrange(self, window: Window, how: Arrangement) -> None:
        if how is not Arrangement.CLOSE:
            raise not_on_this_platform(f"a window cannot be {how}d on Hyprland", "Use window move and window resize.")
        await self._dispatch(window, "window.close({ WINDOW })", "closewindow WINDOW")

    async def obstacle(self) -> str | None:
        if not any(each["dpmsStatus"] for each in await self._ask("monitors")):
            return "the screen is asleep"
        return "the screen is locked" if (await self._ask("locked"))["locked"] else None
