"""Reading what a session has copied, and reading and replacing the person's clipboard."""

import asyncio
from typing import Annotated

from PIL import Image, UnidentifiedImageError

from deskhand.backends.protocols import Disturbance, Selection, need
from deskhand.engine.act.clipboard import OwnContent, replacing_clipboard
from deskhand.engine.act.reply import conclude
from deskhand.engine.act.verdict import INTENDED, Evidence
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe import screenshots
from deskhand.engine.options import Route
from deskhand.model import failed, invalid, too_much
from deskhand.model.text import printable, quote
from deskhand.registry import About, Call, Kind, Result, Text, command

_MAX_PIXELS = 8192 * 8192


@command(Kind.READ, returns=("path", "text"), confidential=True)
async def clipboard_get(
    call: Call,
    path: Annotated[str | None, About("Where to save an image. Default: the session's folder.")] = None,
    *,
    shared: Annotated[bool, About("The person's clipboard, even if this session has copied something.")] = False,
) -> Result:
    """Get the text that this session copied, or else the person's clipboard. An image is saved as PNG."""
    saved, own = call.desktop.selections.get(Selection.CLIPBOARD), call.session.state(OwnContent)
    if saved:
        await saved.collect()
    if saved and not shared and own.has_copied:
        content = saved.board.decode(own[Selection.CLIPBOARD])
    else:
        await call.guard.confirm(Sensitive.CLIPBOARD_GET, "The clipboard holds what you copied last, in any app.")
        content = await need(call.backend.clipboard, "a clipboard").get()
    if not isinstance(content, Image.Image):
        return Result(
            {"text": content}, "the clipboard holds no text or image" if content is None else printable(content)
        )
    picture = await asyncio.to_thread(screenshots.encode, content, content.size, None, "png", None)
    file = await screenshots.save(call, picture, path)
    data = {"text": None, "path": str(file), "width": content.width, "height": content.height}
    return Result(data, f"{file}\nan image, {content.width}x{content.height}", [picture])


@command(Kind.INPUT, stdin="text", takes_paths=True)
async def clipboard_set(
    call: Call,
    text: Annotated[Text | None, About("`-` reads standard input.")] = None,
    *,
    image: Annotated[str | None, About("An image file, in place of text.")] = None,
) -> Result:
    """Put text or an image on the clipboard, in place of what the person had there."""
    if (text is None) == (image is None):
        raise invalid("give either text or --image", "clipboard-set TEXT, or clipboard-set --image PATH")
    content = text if text is not None else await asyncio.to_thread(_load, call, image or "")
    clipboard = need(call.backend.clipboard, "a clipboard")
    await call.guard.confirm(Sensitive.CLIPBOARD_SET, "What you copied last would be lost.")
    async with replacing_clipboard(call):
        await clipboard.set(content)
    call.sent.record(Route.BACKGROUND)
    found = await clipboard.get()
    same = (
        found == content if isinstance(content, str) else isinstance(found, Image.Image) and found.size == content.size
    )
    if not same:
        raise failed("another program took the clipboard at once", "Try again.")
    return await conclude(call, Evidence(INTENDED), [], {Disturbance.CLIPBOARD})


def _load(call: Call, path: str) -> Image.Image:
    try:
        with Image.open(call.path(path)) as image:
            if image.width * image.height > _MAX_PIXELS:
                raise Image.DecompressionBombError
            return image.convert("RGBA")
    except UnidentifiedImageError:
        raise invalid(f"{quote(path)} is not an image", "Give a PNG, JPEG, GIF, BMP or WebP file.") from None
    except Image.DecompressionBombError:
        raise too_much(f"an image has at most {_MAX_PIXELS:,} pixels", "Give a smaller image.") from None
