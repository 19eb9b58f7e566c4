"""Reading text from pixels."""

from typing import Annotated

from deskhand.engine.coordinates import printed_bounds
from deskhand.engine.locate.ocr_text import ocr_window
from deskhand.engine.observe.read import heading, look, renderer, with_ocr
from deskhand.engine.observe.report import since_baseline
from deskhand.engine.windows import choose_window
from deskhand.model.render import MAX_CHARACTERS, Line
from deskhand.model.text import count
from deskhand.registry import About, Call, Kind, Result, command


@command(Kind.READ)
async def ocr(
    call: Call, *, force: Annotated[bool, About("Read all of it again, and not only what has changed.")] = False
) -> Result:
    """Read the text in a window's pixels, as lines with boxes and refs (@o3) that can be clicked.

    `snapshot` does this by itself where a window has no tree.
    """
    view = await look(call, await choose_window(call))
    window, nodes = view.window, (await ocr_window(call, view, force=force)).nodes
    if view.is_empty:  # this is all that a snapshot would show, so diffs start from here
        since_baseline(call, await with_ocr(call, await look(call, window)))
    render, place = renderer(call, window, bounds=True), printed_bounds(call, window)
    found = [
        {"ref": render.ref(node), "text": node.name, "bounds": place(node.bounds)._asdict()}
        for node in nodes
        if node.bounds
    ]
    shown, room = [heading(window)], MAX_CHARACTERS - 200
    for index, node in enumerate(nodes):
        shown.append(str(Line(1, render.line(node))))
        if (room := room - len(shown[-1]) - 1) < 0:
            shown[-1] = f"  ... {count(len(nodes) - index, 'more line')}: ocr --json"
            break
    text = "\n".join(shown) if nodes else f"{shown[0]}\n  ... no text was found"
    return Result({"window": window.id, "lines": found}, text)
