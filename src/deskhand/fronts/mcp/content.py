"""A command's answer as a tool's result. It is plain content: some clients drop that beside structured content."""

import base64
import io

import mcp_types as types
from PIL import Image

from deskhand.engine.observe.screenshots import encode
from deskhand.engine.result import Picture, Result
from deskhand.registry.replies import with_log

# Claude Desktop refuses a result of over 1 MB, and base64 adds a third.
_ROOM = 660_000


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=text.encode(errors="backslashreplace").decode())


def _compressed(picture: Picture, room: int) -> Picture:
    """Never made smaller in pixels, since those are what points count."""
    for quality in (70, 40, 15, 5):
        if len(picture.content) > room:
            with Image.open(io.BytesIO(picture.content)) as image:
                picture = encode(image.convert("RGB"), image.size, None, "jpeg", quality)
    return picture


def content(answer: Result) -> types.CallToolResult:
    pictures = answer.pictures
    if sum(len(each.content) for each in pictures) > _ROOM:
        pictures = [_compressed(each, _ROOM // len(pictures)) for each in pictures]
    notes = [f"note: {answer.data['notice']}"] if answer.data.get("notice") else []
    while sum(len(each.content) for each in pictures) > _ROOM:
        pictures, notes = pictures[1:], [*notes, "note: a picture was too large to send; give a smaller max_width"]
    images = [
        types.ImageContent(data=base64.b64encode(each.content).decode(), mime_type=each.media_type) for each in pictures
    ]
    text = answer.text
    if "base64" in answer.data:
        text = with_log("the picture follows", answer.data["log"]) if "log" in answer.data else "the picture follows"
    return types.CallToolResult(content=[_text("\n".join([*notes, text])), *images], is_error=bool(answer.failure))
