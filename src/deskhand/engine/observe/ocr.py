"""Running OCR on a window, and adding its text to the tree."""

from collections import Counter
from collections.abc import Sequence

from deskhand.backends.ocr import recognizer
from deskhand.backends.protocols import need
from deskhand.engine.call import Call
from deskhand.engine.observe.holes import is_hole
from deskhand.engine.ocr.damage import is_flat
from deskhand.engine.view import OcrResult, OcrText
from deskhand.engine.windows import require_screen
from deskhand.model import DeskhandError, Node, Rect, Role, State, Window
from deskhand.model.coverage import without_named
from deskhand.model.geometry import Projection
from deskhand.model.phrases import level, rows

_SMALLEST_CANVAS = 100, 40
# An area that fills this much of its window is its main content.
_LARGE = 0.2
_RECOGNIZED = frozenset({State.RECOGNIZED})


def as_prose(nodes: Sequence[Node]) -> str:
    lines = rows(nodes, lambda node: node.bounds or Rect(0, 0, 1, 1))
    return "\n".join(" | ".join(node.name for node in line) for line in lines)


def areas_without_tree(tree: Node, *, large: bool = False) -> list[Node]:
    """The elements whose content is missing from the tree. With no tree, that is the window."""
    if not tree.children:
        return [] if tree.omitted else [tree]
    least = _LARGE * tree.bounds.width * tree.bounds.height if tree.bounds else 0
    return [
        node
        for node in tree.walk()
        if (node.role is Role.CANVAS or State.OPAQUE in node.states) and not node.children and (box := node.bounds)
        if box.width >= _SMALLEST_CANVAS[0] and box.height >= _SMALLEST_CANVAS[1]
        if box.width * box.height >= least or (node.role is Role.CANVAS and not large) or is_hole(node)
    ]


async def recognize(
    call: Call, windows: Sequence[Window], tree: Node, within: Sequence[Rect] | None = None, *, force: bool = False
) -> OcrResult:
    """The text in a window and in the pop-ups after it, or only that within some areas of the window."""
    await require_screen(call)
    window, *popups = windows
    passwords = [node.bounds for node in tree.walk() if node.states & {State.PASSWORD, State.BLOCKED} and node.bounds]
    texts: list[OcrText] = []
    for source in [window, *reversed(popups)]:
        texts = [text for text in texts if not (text.node.bounds and text.node.bounds.overlap(source.bounds))]
        if source is window:
            texts += await _read(call, source, within or [source.bounds], passwords, force)
        elif within is None:
            texts += await _read(call, source, [source.bounds], [], force)
    return OcrResult({text.node.id: text for text in texts})


async def _read(
    call: Call, source: Window, areas: Sequence[Rect], hidden: Sequence[Rect], force: bool
) -> list[OcrText]:
    picture = await need(call.backend.pixels.capture, "screenshots").window(source)
    projection = Projection(source.bounds, Rect(0, 0, *picture.size))
    if hidden:  # an app may show a password, or its last letter
        picture = picture.copy()
        for box in hidden:
            picture.paste("gray", projection.rect_to_image(box).corners)
    wanted = [part for area in areas if (part := projection.rect_to_image(area).overlap(projection.image))]
    wanted = [box for box in wanted if not is_flat(picture.crop(box.corners))]
    if not wanted:
        return []
    cache = call.session.window_state(source).ocr_cache
    known = await cache.update(await recognizer(call.backend), picture, wanted, force=force)
    counts = Counter(each.phrase.text for each in known)
    shown = [each for each in known if any(box.holds(each.phrase.box.center) for box in wanted)]
    texts, boxes = [], [each.phrase.box for each in shown]
    for seen in (each for row in rows(shown, lambda each: each.phrase.box) for each in row):
        phrase, box = seen.phrase, seen.phrase.box
        # Each row of a list has the same Delete button, pixel for pixel. Only the rest of the row tells them apart.
        row = (
            sorted(each.phrase.text for each in known if level(each.phrase.box, box)) if counts[phrase.text] > 1 else []
        )
        node = Node(
            f"ocr-{seen.place}",
            Role.TEXT,
            call.guard.mask_ocr(phrase.text),
            states=_RECOGNIZED,
            bounds=projection.rect_to_screen(box),
            context=f"{seen.version} {hash(tuple(row))}",
        )
        texts.append(OcrText(node, phrase, source, picture, boxes))
    return texts


async def with_ocr_text(call: Call, window: Window, popups: Sequence[Window], tree: Node) -> tuple[Node, OcrResult]:
    """A tree with the text of its drawn areas below them."""
    areas = areas_without_tree(tree)

    boxes = {node.id: node.bounds for node in areas if node.bounds}
    try:
        ocr = await recognize(call, [window, *popups], tree, None if areas[0] is tree else list(boxes.values()))
    except DeskhandError as error:
        return tree, OcrResult(failure=error)
    if areas[0] is tree:
        return tree._replace(children=ocr.nodes), ocr
    # Controls may lie on a canvas.
    ocr = OcrResult({node.id: ocr.texts[node.id] for node in without_named(ocr.nodes, tree)})
    # Of canvases that lie on each other, the last is on top.
    owners = {
        node: name for name, box in boxes.items() for node in ocr.nodes if node.bounds and box.holds(node.bounds.center)
    }

    def grafted(node: Node) -> Node:
        if node.id in boxes:
            return node._replace(children=tuple(each for each in ocr.nodes if owners.get(each) == node.id))
        return node._replace(children=tuple(map(grafted, node.children))) if node.children else node

    return grafted(tree) if owners else tree, ocr


def without_ocr_text(node: Node) -> Node:
    kept = (without_ocr_text(child) for child in node.children if State.RECOGNIZED not in child.states)
    return node._replace(children=tuple(kept))
