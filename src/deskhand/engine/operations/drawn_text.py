"""Selecting words on a canvas, where only OCR finds them: a click before the first, and a shift-click after the last.

A drag would move the text if it began in what is selected already. Arrow keys could reach into a word, but in a
drawing they move what the click has selected.
"""

from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.checks import before_click, before_drop
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import Found, ReadBack
from deskhand.engine.observe.ocr import recognize
from deskhand.engine.view import OcrText, View
from deskhand.model import Modifier, Node, Point, unsupported
from deskhand.model.text import quote, shorten

USE_FIND = "Use the app's own Find or Replace dialog, which selects them."
_UNCHECKED = ReadBack(Found.UNKNOWN, "the app only draws this text, so only a screenshot shows what is selected")


@dataclass(frozen=True, slots=True)
class _Edge:
    line: OcrText
    point: Point


@dataclass(frozen=True, slots=True)
class DrawnText:
    """The part of a canvas's text that shows."""

    text: str
    # By their offsets in the text, the places where a word begins or ends.
    edges: dict[int, _Edge]

    @classmethod
    async def read(cls, scene: Scene, canvas: Node) -> "DrawnText":
        ocr = await recognize(scene.call, [scene.window], scene.view.whole, [canvas.bounds or scene.window.bounds])
        text, edges = "", {}
        for line in ocr.texts.values():
            if line.node.name != line.phrase.text:  # a secret in it was masked
                continue
            middle, place = line.phrase.box.center.y, line.projection.to_screen
            for word, box in line.phrase.words:
                edges[len(text)] = _Edge(line, place(Point(box.x, middle)))
                edges[len(text) + len(word)] = _Edge(line, place(Point(box.right, middle)))
                text += f"{word} "
        return cls(text, edges)

    async def select(self, scene: Scene, start: int, end: int) -> Delivery:
        if start not in self.edges or end not in self.edges:
            left = max((at for at in self.edges if at <= start), default=0)
            right = min((at for at in self.edges if at >= end), default=len(self.text))
            whole = quote(shorten(self.text[left:right], 100))
            message = f"the app only draws this text, so only whole words can be selected in it, such as {whole}"
            raise unsupported(message, f'{USE_FIND} For a word without its punctuation: double-click ~"WORD"')
        first, last = self.edges[start], self.edges[end]
        for edge in (last, first):
            scene = replace(scene, element=replace(scene.element, point=edge.point, text=edge.line))
            before_drop(scene, edge.point)
            await before_click(scene)

        async def by_input(sender: Sender) -> None:
            await sender.click(first.point)
            if end > start:
                await sender.settle()
                async with sender.holding((Modifier.SHIFT,)):
                    await sender.click(last.point)

        async def check(after: View) -> ReadBack:
            return _UNCHECKED

        set_pending_focus(scene, None)
        return (await deliver(scene, Step(InputKind.CLICK, by_input, needs_pixels=False))).expecting(check)
