"""Screenshots: taken, sized for a model, and remembered so that their pixels can be clicked."""

import asyncio
import io
import time
from pathlib import Path

from PIL import Image, ImageChops

from deskhand.backends.protocols.pixels import density, in_pixels
from deskhand.engine.call import Call
from deskhand.engine.files import admit_writing
from deskhand.engine.observe.conceal import covers, paint
from deskhand.engine.result import Picture, Result
from deskhand.engine.windows import require_screen
from deskhand.model import DeskhandError, Rect, Window, WindowKind
from deskhand.model.geometry import Projection, default_projection

LARGEST_DEFAULT = 1_000_000
_KEPT = 200
_CARET = 4, 64


async def capture_window(
    call: Call, window: Window, *, to_show: bool = True, sharp: bool = False
) -> tuple[Image.Image, Rect]:
    """A window with its open menus, which may reach past its edges. Only a picture `to_show` is made safe to."""
    capture = call.backend.pixels.source(sharp=sharp)
    await call.guard.admit(window)
    own = await capture.window(window)
    if window.is_tab:  # whose size is known only now
        area = Rect(0, 0, *own.size)
        return paint(own, area, await covers(call, window) if to_show else ()), area
    if to_show:
        own = paint(own, window.bounds, await covers(call, window))
    everything = await call.backend.windows.windows()
    # A menu with no known place shows only as far as the window's own picture has it.
    popups = [each for each in everything if each.kind is WindowKind.POPUP and each.pid == window.pid and each.placed]
    area = window.bounds
    for popup in popups:
        area = area.union(popup.bounds)
    if not popups:
        return own, area
    image = Image.new("RGB", in_pixels(own, area, area)[2:], "gray")
    image.info = own.info
    for each, pixels in [(window, own), *[(popup, await capture.window(popup)) for popup in reversed(popups)]]:
        box = in_pixels(image, area, each.bounds)
        # A menu may lie on a monitor of another scale.
        image.paste(pixels if density(pixels) == density(image) else pixels.resize(box[2:]), box[:2])
    return image, area


async def try_capture(call: Call, window: Window) -> Image.Image | None:
    """A window's pixels, to compare with later ones. None if they cannot be had cheaply."""
    is_cheap = call.backend.pixels.is_cheap() and not window.is_tab
    try:
        return (await capture_window(call, window, to_show=False))[0] if is_cheap else None
    except DeskhandError:
        return None


def differ(before: Image.Image | None, after: Image.Image | None, ignored: Rect | None = None) -> bool:
    """Whether two pictures differ by more than a caret."""
    if before is None or after is None or before.size != after.size:
        return before is not after
    difference = ImageChops.difference(before, after)
    if ignored:
        difference.paste(0, ignored.corners)
    box = difference.getbbox()
    return box is not None and (box[2] - box[0] > _CARET[0] or box[3] - box[1] > _CARET[1])


def fitted(area: Rect, max_width: int | None, canvas: tuple[int, int] | None, full: float = 1) -> Projection:
    """`full` is the scale at which no pixel is lost."""
    if canvas:
        scale = min(canvas[0] / area.width, canvas[1] / area.height)
    elif max_width is None:
        return default_projection(area)
    else:
        scale = min(full, max_width / area.width) if max_width else full
    return Projection(area, Rect(0, 0, max(1, round(area.width * scale)), max(1, round(area.height * scale))))


def encode(
    image: Image.Image, size: tuple[int, int], canvas: tuple[int, int] | None, kind: str | None, quality: int | None
) -> Picture:
    """With no format asked for: PNG, or JPEG where that would pass the size that every vendor takes."""
    if image.size != size:
        image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2.0)
    if canvas:
        image = image.crop((0, 0, *canvas))
    tries = [(kind, quality or 80)] if kind else [("png", 0), ("jpeg", quality or 80), ("jpeg", 50), ("jpeg", 25)]
    for name, level in tries:
        buffer = io.BytesIO()
        image.save(buffer, name, quality=level, compress_level=2)
        if buffer.tell() < LARGEST_DEFAULT:
            break
    return Picture(buffer.getvalue(), f"image/{name}")


def remember(call: Call, window: Window | None, projection: Projection) -> None:
    call.session.screen.is_latest_picture = window is None
    if window is None:
        call.session.screen.projection = projection
    else:
        relative = projection.area.moved(-window.bounds.x, -window.bounds.y)
        call.session.window_state(window).projection = projection._replace(area=relative)


async def save(call: Call, picture: Picture, path: str | None) -> Path:
    if path is not None:
        goal = call.path(path)
        await admit_writing(call, goal)
    else:
        folder = call.session.folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(folder.glob("picture-*"))[:-_KEPT]:
            old.unlink()
        goal = folder / f"picture-{time.time_ns() // 1000}.{picture.media_type.partition('/')[2]}"
    goal.write_bytes(picture.content)
    return goal


async def attach_screenshot(call: Call, window: Window, result: Result) -> None:
    """Add the default picture of a window to a result. What was done stands even if there is no picture."""
    try:
        await require_screen(call)
        image, area = await capture_window(call, window)
        projection = default_projection(area)
        picture = await asyncio.to_thread(encode, image, projection.image[2:], None, None, None)
        result.data["screenshot"] = str(await save(call, picture, None))
    except (DeskhandError, OSError) as error:
        result.data["screenshot"] = None
        result.text += f"\nno screenshot: {error.message if isinstance(error, DeskhandError) else error}"
        return
    remember(call, window, projection)
    result.text += f"\nscreenshot: {result.data['screenshot']}"
    result.pictures.append(picture)
