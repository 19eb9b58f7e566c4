"""Starting and ending apps."""

from typing import Annotated

from deskhand.engine import apps
from deskhand.engine.windows import admitted, app_windows, choose_window, notices, windows_of
from deskhand.model import WindowKind, invalid
from deskhand.registry import About, Call, Kind, Result, command


@command(Kind.INPUT, timeout=30_000, takes_paths=True, unconfined_flags=("env",))
async def launch(
    call: Call,
    app: Annotated[str, About("An installed app's name or id, or a program.")],
    args: Annotated[list[str], About("Its arguments. Put `--` before any that starts with a dash.")] = [],  # noqa: B006
    *,
    wait: Annotated[bool, About("Wait for its window, and show it.")] = True,
    activate: Annotated[bool, About("Let it take the focus.")] = False,
    env: Annotated[list[str], About("A variable to set for it, as NAME=VALUE. Not over MCP, `serve` or scripts.")] = [],  # noqa: B006
    cdp: Annotated[bool, About("For a browser: an empty, temporary profile, in which each tab is a window.")] = False,
) -> Result:
    """Start an app with accessibility on, without taking the focus. The default timeout is 30,000 ms."""
    return await apps.launch(call, app, args, env=env, wait=wait, activate=activate, cdp=cdp)


@command(Kind.INPUT, aliases=("quit",), must_confirm=True)
async def close_app(
    call: Call,
    app: Annotated[str | None, About("Default: the app that this session used last.")] = None,
    *,
    force: Annotated[bool, About("End its process. Unsaved work is lost.")] = False,
) -> Result:
    """Ask an app to close its windows. If it asks a question instead, that is returned."""
    if app is None and call.options.window is None and call.session.last_window is None:
        raise invalid("no app was named, and this session has used none", "Name one: close-app APP")
    call.avoids_tabs, named = True, call.options.app
    left = await notices(call, named) if named and not await windows_of(call, named) else []
    is_windowless = any(each.kind is WindowKind.MENUBAR for each in left)
    first = await choose_window(call) if call.options.window or is_windowless else (await app_windows(call))[0]
    return await apps.close(call, await admitted(call, first), force=force)
