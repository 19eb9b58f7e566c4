"""What is on the desktop."""

from collections.abc import Awaitable
from typing import Annotated, Any

from deskhand.commands.observe import snapshot
from deskhand.engine.coordinates import screen_area, screen_projection, targets_screen, window_projection
from deskhand.engine.observe.read import heading
from deskhand.engine.windows import (
    admitted,
    app_windows,
    choose_window,
    notices,
    tabs_of,
    top_windows,
    use,
    window_data,
    windows_of,
)
from deskhand.model import Code, DeskhandError, Window, WindowKind
from deskhand.model.text import bare, count, quote
from deskhand.registry import About, Call, Kind, Result, command


def _line(window: Window) -> str:
    where = f"at {window.bounds.x},{window.bounds.y} " * (window.is_drawn and window.placed)
    where += f"of {bare(window.app_name)} pid:{window.pid}"
    return f"{heading(window)} {where}" + " (focused)" * window.focused


@command(Kind.READ, returns=("apps",))
async def list_apps(
    call: Call,
    *,
    installed: Annotated[bool, About("Those that can be launched, in place of those that run.")] = False,
    all: Annotated[bool, About("Also the desktop's own parts, such as panels.")] = False,
) -> Result:
    """List the apps that have a window."""
    if installed:
        entries = await call.backend.apps.installed()
        text = "\n".join(f"{bare(entry.name)}: {bare(entry.id)}" for entry in entries)
        return Result({"apps": [{"name": entry.name, "id": entry.id} for entry in entries]}, text or "no apps")
    by_pid: dict[int, list[Window]] = {}
    for window in await top_windows(call):
        if all or window.kind is not WindowKind.SHELL:
            by_pid.setdefault(window.app_pid, []).append(window)
    apps: list[dict[str, Any]] = [
        {"name": own[-1].app_name, "pid": pid, "windows": len(own), "focused": any(each.focused for each in own)}
        for pid, own in by_pid.items()
    ]
    lines = [
        f"{bare(app['name'])} pid:{app['pid']}, {count(app['windows'], 'window')}" + " (focused)" * app["focused"]
        for app in apps
    ]
    return Result({"apps": apps}, "\n".join(lines) or "no app has a window")


@command(Kind.READ, returns=("windows",))
async def list_windows(call: Call) -> Result:
    """List windows, front first, then notifications, tray icons and tabs: all, or those of --app or --display."""
    app = call.options.app
    windows = [*await (top_windows(call) if app is None else windows_of(call, app)), *await notices(call, app)]
    windows = windows if windows or app is None else await app_windows(call)
    await call.desktop.tabs.attach(each.pid for each in windows)
    windows += [tab for tab in await tabs_of(call) if app is None or any(tab.pid == each.pid for each in windows)]
    area = await screen_area(call) if call.options.display else None
    windows = [
        each
        for each in windows
        if each.kind is not WindowKind.SHELL and (not area or not each.placed or area.overlap(each.bounds))
    ]
    facts = [window_data(each) | {"allowed": await call.guard.shows(each)} for each in windows]
    lines = [_line(each) + " (not allowed)" * (not fact["allowed"]) for each, fact in zip(windows, facts, strict=True)]
    return Result({"windows": facts}, "\n".join(lines) or "no windows")


@command(Kind.READ, returns=("displays",))
async def displays(call: Call) -> Result:
    """List the monitors, with their places and scales."""
    found = await call.backend.windows.displays()
    data = [
        {"id": each.id, "bounds": each.bounds._asdict(), "scale": each.scale, "primary": each.primary} for each in found
    ]
    lines = [
        f"{bare(each.id)}: {each.bounds.width}x{each.bounds.height} at {each.bounds.x},{each.bounds.y}, "
        f"scale {each.scale:g}" + " (primary)" * each.primary
        for each in found
    ]
    return Result({"displays": data}, "\n".join(lines))


@command(Kind.READ, returns=("spaces",))
async def spaces(call: Call) -> Result:
    """List the workspaces, each with its windows."""
    windows = [window for window in await top_windows(call) if window.kind is not WindowKind.SHELL]
    data, lines = [], []
    for space in await call.backend.windows.spaces():
        own = [window for window in windows if window.space in (None, space.index)]
        data.append(
            {"index": space.index, "name": space.name, "current": space.current, "windows": [*map(window_data, own)]}
        )
        lines += [
            f"space {space.index} {quote(space.name)}" + " (current)" * space.current,
            *(f"  {_line(each)}" for each in own),
        ]
    return Result({"spaces": data}, "\n".join(lines))


@command(Kind.READ)
async def cursor_position(call: Call) -> Result:
    """Say where the person's pointer is, in pixels of the screen's screenshot. With --screen: the session's."""
    on_screen = point = (call.options.screen and call.session.screen.pointer) or await call.backend.input.seat.pointer()
    if call.options.coord == "image":
        named = call.options.screen and not targets_screen(call)
        projection = window_projection(call, await choose_window(call)) if named else await screen_projection(call)
        point = projection.to_image(on_screen)
    return Result(point._asdict() | {"screen": on_screen._asdict()}, str(point))


@command(Kind.READ)
async def get_state(call: Call) -> Result:
    """Give the displays, workspaces, windows and pointer, and the front window's tree, in one call.

    A part that fails is null, and `notes` says why.
    """

    async def front() -> Result:
        if call.options.app is None and call.options.window is None:
            windows = [
                each for each in await top_windows(call) if each.kind is not WindowKind.SHELL and not each.minimized
            ]
            if not windows:
                raise DeskhandError(Code.WINDOW_NOT_FOUND, "no window is open", "Start an app: launch APP")
            use(call, await admitted(call, windows[0]))
        return await snapshot(call)

    data: dict[str, Any] = {"notes": {}}
    text = []

    async def add(name: str, part: Awaitable[Result], *, shown: bool = True) -> None:
        try:
            result = await part
        except DeskhandError as error:
            data[name], data["notes"][name] = None, f"{error.code}: {error.message}"
            text.append(f"{name}: {data['notes'][name]}")
            return
        data[name] = result.data.get(name, result.data)
        text.extend([f"{name}:\n{result.text}"] * shown)

    await add("displays", displays(call))
    await add("spaces", spaces(call))
    await add("windows", list_windows(call), shown=False)  # the text has them under their workspaces
    await add("cursor", cursor_position(call))
    await add("tree", front())
    return Result(data, "\n".join(text))
