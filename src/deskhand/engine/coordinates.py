"""Converting between screen points and the pixels of a session's screenshots."""

from collections.abc import Callable

from deskhand.engine.call import Call
from deskhand.engine.windows import admitted, choose_window, top_windows, use
from deskhand.model import Code, DeskhandError, Point, Rect, Window, WindowKind, invalid
from deskhand.model.errors import not_on_this_platform
from deskhand.model.geometry import Projection, default_projection
from deskhand.model.text import quote


async def screen_area(call: Call) -> Rect:
    """The monitor that the call names, or all of them."""
    displays = await call.backend.windows.displays()
    wanted = call.options.display
    named = [each for number, each in enumerate(displays, 1) if wanted in (None, each.id, str(number))]
    if not named:
        known = ", ".join(display.id for display in displays)
        raise invalid(f"no display has the id {quote(wanted or '')}", f"Use one of: {known}")
    area = named[0].bounds
    for display in named[1:]:
        area = area.union(display.bounds)
    return area


def window_projection(call: Call, window: Window) -> Projection:
    kept = call.session.window_state(window).projection
    if kept is None:
        return default_projection(window.bounds if window.is_drawn else Rect(0, 0, 1, 1))
    return kept._replace(area=kept.area.moved(window.bounds.x, window.bounds.y))


async def screen_projection(call: Call) -> Projection:
    area, kept = await screen_area(call), call.session.screen.projection
    return (
        kept
        if kept and (call.options.display is None or kept.area.overlap(area) == kept.area)
        else default_projection(area)
    )


def printed_bounds(call: Call, window: Window) -> Callable[[Rect], Rect]:
    """Bounds are printed in the coordinates in which points are taken."""
    if call.options.coord == "image":
        return window_projection(call, window).rect_to_image
    require_placed([window])
    return lambda rect: rect


def targets_screen(call: Call) -> bool:
    named = call.options.app is not None or call.options.window is not None
    return not named and (
        call.options.screen or call.session.screen.is_latest_picture or call.session.last_window is None
    )


def points_mean_screen(call: Call) -> bool:
    """Whether a point means whichever window is on top there."""
    return targets_screen(call) and (
        call.options.screen or call.session.screen.is_latest_picture or call.options.coord == "screen"
    )


def framed(window: Window) -> Rect:
    """A window with the title bar and borders that the window manager gives it, which hide what lies under them."""
    return window.outlines[-1] if len(set(window.outlines)) > 1 else window.bounds


async def on_frame(call: Call, point: Point) -> bool:
    window, spot = await place(call, point)
    own = [each for each in await call.backend.windows.windows() if each.pid == window.pid]
    popups = [each for each in own if each.kind is WindowKind.POPUP]
    return framed(window).holds(spot) and not any(each.bounds.holds(spot) for each in (window, *popups))


def require_placed(windows: list[Window]) -> None:
    if not all(each.placed for each in windows):
        raise not_on_this_platform(
            "this desktop does not say where on the screen its windows are",
            "Act on a ref or a selector, or on a pixel of one window's own screenshot. See also: deskhand doctor",
        )


async def place(call: Call, point: Point, window: Window | None = None) -> tuple[Window, Point]:
    """The window that a point is meant for, and the point on the screen."""
    on_screen = points_mean_screen(call)
    if not on_screen:
        window = window or await choose_window(call)
    if (
        on_screen
        or call.options.coord == "screen"
        or not (call.backend.input.finds_windows or (window and window.is_tab))
    ):
        require_placed([window] if window else await top_windows(call))
    if call.options.coord == "image":
        projection = window_projection(call, window) if window and not on_screen else await screen_projection(call)
        if not projection.image.holds(point):
            message = f"{point} is outside the screenshot, which is {projection.image.width}x{projection.image.height}"
            raise invalid(message, "Take a screenshot, and give a pixel of it.")
        point = projection.to_screen(point)
    await check_display(call, Rect(*point, 1, 1))
    windows = await call.backend.windows.windows()
    if window is None:
        there = [each for each in await visible_windows(call, windows) if framed(each).holds(point)]
        if not there:
            raise DeskhandError(Code.WINDOW_NOT_FOUND, "no app's window is at that point", "See them: list-windows")
        hosts = [each for each in windows if each.pid == there[0].pid and each.kind is not WindowKind.POPUP]
        window = use(call, await admitted(call, hosts[0] if hosts and there[0].kind is WindowKind.POPUP else there[0]))
    return window, point


async def visible_windows(call: Call, windows: list[Window]) -> list[Window]:
    """Those that are not minimized or on a workspace that is out of sight. Each display may show one of its own."""
    spaces = await call.backend.windows.spaces() if any(each.space is not None for each in windows) else []
    current = {None, *(each.index for each in spaces if each.current)}
    return [each for each in windows if not each.minimized and each.space in current]


async def check_display(call: Call, area: Rect) -> None:
    if call.options.display is not None and (await screen_area(call)).overlap(area) != area:
        raise invalid(f"that lies outside display {call.options.display}", "See where each one is: displays")
