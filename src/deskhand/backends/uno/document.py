"""The document in one of the app's windows, and what Calc and Writer share."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Format
from deskhand.backends.uno.bridge import Bridge, Call
from deskhand.backends.uno.wire import Reference
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.text import fold, quote, shorten

ENGLISH = ("en", "US", "")
_AUTOMATIC = -1
_NORMAL_WEIGHT = 100
_CHARACTERS = ("CharFontName", "CharHeight", "CharWeight", "CharPosture", "CharUnderline", "CharColor")
_LISTED = 30


class Names(NamedTuple):
    """What accessibility calls a table, its document and its window."""

    window: str
    document: str
    # None for the document as a whole.
    table: str | None
    # A sheet's table goes when the window turns to another sheet.
    is_gone: bool = False


class Document:
    def __init__(self, bridge: Bridge, names: Names) -> None:
        self.bridge = bridge
        call, many = bridge.call, bridge.many
        listed = call(call(bridge.services(), "createInstance", "com.sun.star.frame.Desktop"), "getFrames")
        frames = many([(listed, "getByIndex", index) for index in range(call(listed, "getCount"))])
        titles = many([(frame, "getTitle") for frame in frames])
        frames = [frame for frame, title in zip(frames, titles, strict=True) if fold(title) == fold(names.window)]
        views = list(filter(None, many([(frame, "getController") for frame in frames])))
        found = [pair for pair in zip(views, many([(view, "getModel") for view in views]), strict=True) if pair[1]]
        if len(found) > 1:  # files of one name in two folders. Calc names its document after the whole address
            found = [pair for pair in found if f"{unquote(call(pair[1], 'getURL'))} " in unquote(names.document)]
        if len(found) != 1:
            raise Undelivered("LibreOffice's API cannot tell this window from the others")
        self.view: Reference = found[0][0]
        self.model: Reference = found[0][1]

    def named(self, container: Reference, name: str, what: str) -> Reference:
        names = self.bridge.call(container, "getElementNames")
        alike = [each for each in names if each == name] or [each for each in names if fold(each) == fold(name)]
        if len(alike) != 1:
            message = f"the document has no {what} named {quote(shorten(name, 100))}"
            raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, f"It has: {listed_names(names)}")
        return Reference(*self.bridge.call(container, "getByName", alike[0]))

    def edit(self, calls: Sequence[Call]) -> None:
        """As one step of Undo. All is sent at once, so a host that is killed does not leave the step open."""
        begin, end = self._brackets()
        self.bridge.many([*begin, *calls, *end])

    @contextlib.contextmanager
    def editing(self) -> Iterator[None]:
        """The same, for calls that depend on the replies to earlier ones."""
        begin, end = self._brackets()
        self.bridge.many(begin)
        try:
            yield
        finally:
            self.bridge.many(end)

    def _brackets(self) -> tuple[list[Call], list[Call]]:
        undo = self.bridge.call(self.model, "getUndoManager")
        begin = [(undo, "enterUndoContext", "Input"), (self.model, "lockControllers")]
        return begin, [(self.model, "unlockControllers"), (undo, "leaveUndoContext")]

    def command(self, name: str, **arguments: str) -> None:
        """Run one of the commands that menus and keys run, in this window."""
        call = self.bridge.call
        helper = call(self.bridge.services(), "createInstance", "com.sun.star.frame.DispatchHelper")
        self.bridge.offer([(frame := call(self.view, "getFrame"), "frame.XDispatchProvider")])
        values = [(key, 0, value, 0) for key, value in arguments.items()]
        call(helper, "executeDispatch", frame, f".uno:{name}", "", 0, values)

    def require_editable(self) -> None:
        if self.bridge.call(self.model, "isReadonly"):
            raise failed("the document is read-only; nothing was written", "Turn on Edit > Edit Mode, or save a copy.")

    def properties(self, target: Reference, *names: str) -> list[Any]:
        return self.bridge.many([(target, "getPropertyValue", name) for name in names])

    def character_format(self, target: Reference) -> Format:
        font, size, weight, posture, underline, color = self.properties(target, *_CHARACTERS)
        found = {"font": font, "size": size and round(size, 1), "color": color_name(color)}
        found |= {"weight": "bold" if (weight or 0) > _NORMAL_WEIGHT else "normal"}
        return found | {"italic": bool(posture), "underline": bool(underline)}

    def format_key(self, code: str, locale: tuple[str, str, str] = ENGLISH) -> int:
        call = self.bridge.call
        formats = call(self.model, "getNumberFormats")
        key = call(formats, "queryKey", code, locale, False)
        return int(key if key >= 0 else call(formats, "addNew", code, locale))

    def number_format(self, key: int) -> str:
        call = self.bridge.call
        return str(self.properties(call(call(self.model, "getNumberFormats"), "getByKey", key), "FormatString")[0])


def color_name(color: int | None, otherwise: str = "automatic") -> str:
    return otherwise if color in (None, _AUTOMATIC) else f"#{(color or 0) & 0xFFFFFF:06x}"


def listed_names(names: list[str]) -> str:
    return ", ".join(map(quote, names[:_LISTED])) + ", ..." * (len(names) > _LISTED) or "none"
