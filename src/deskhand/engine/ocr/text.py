"""Text that OCR found in a window, as elements."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL.Image import Image

from deskhand.model import DeskhandError, Node, Projection, Rect, Window
from deskhand.model.phrases import Phrase


class OcrText(NamedTuple):
    node: Node
    # In pixels of the picture, which is of the window or of one of its pop-ups.
    phrase: Phrase
    source: Window
    picture: Image
    # Where all the text in the picture lies.
    boxes: Sequence[Rect]

    @property
    def projection(self) -> Projection:
        return Projection(self.source.bounds, Rect(0, 0, *self.picture.size))


@dataclass(frozen=True, slots=True)
class OcrResult:
    # By the element's id, in reading order.
    texts: dict[str, OcrText] = field(default_factory=dict)
    # Why the pixels could not be read.
    failure: DeskhandError | None = None

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(text.node for text in self.texts.values())
