"""UI Automation's elements, with the properties that are fetched with each."""

import contextlib
from collections.abc import Iterator
from ctypes.wintypes import POINT
from typing import Any, TypeVar

from deskhand.backends.protocols import Undelivered
from deskhand.backends.windows.com import ComError, guid
from deskhand.backends.windows.uia import codes
from deskhand.backends.windows.uia.codes import Property
from deskhand.backends.windows.uia.interfaces import CUIAutomation8, IUIAutomation2, Pattern
from deskhand.model import Point, Rect

P = TypeVar("P", bound=Pattern)

_CONNECTION_MS, _TRANSACTION_MS = 2000, 8000
# A value is asked for only once its element is known to be no password. The rest are seldom wanted.
_ON_DEMAND = {
    *(Property.ValueValue, Property.RangeValueMinimum, Property.RangeValueMaximum, Property.SpreadsheetItemFormula),
    *(Property.ScrollHorizontalScrollPercent, Property.ScrollVerticalScrollPercent),
}


@contextlib.contextmanager
def optional() -> Iterator[None]:
    """Ignore a provider's refusal or a vanished element, but not a timeout."""
    try:
        yield
    except ComError as error:
        if error.code == codes.UIA_E_TIMEOUT:
            raise


class Client:
    def __init__(self) -> None:
        self._automation = automation = IUIAutomation2.create(CUIAutomation8)
        # By default, most patterns first bring their element's window to the front.
        for put, value in (
            (automation.put_AutoSetFocus, False),
            (automation.put_ConnectionTimeout, _CONNECTION_MS),
            (automation.put_TransactionTimeout, _TRANSACTION_MS),
        ):
            with optional():
                put(value)
        self.anything = automation.CreateTrueCondition()
        self.alone, self.subtree = self._request(codes.TreeScope_Element), self._request(codes.TreeScope_Subtree)

    def _request(self, scope: int) -> Any:
        request = self._automation.CreateCacheRequest()
        for each in set(Property) - _ON_DEMAND:
            with optional():  # an older Windows lacks the newer ones
                request.AddProperty(each)
        with optional():
            request.put_TreeScope(scope)
        return request

    def window(self, handle: int) -> "Element":
        return Element(self, self._automation.ElementFromHandle(handle)).refreshed()

    def at(self, point: Point) -> "Element | None":
        """In whichever window is on top there."""
        raw = self._automation.ElementFromPointBuildCache(POINT(*point), self.alone)
        return Element(self, raw) if raw else None

    def walker(self) -> Any:
        return self._automation.get_ControlViewWalker()


class Element:
    __slots__ = ("client", "raw", "whole")

    def __init__(self, client: Client, raw: Any, *, whole: bool = False) -> None:
        self.client = client
        self.raw = raw
        # Whether its whole subtree was fetched with it.
        self.whole = whole

    def __getitem__(self, which: Property) -> Any:
        """The cached value."""
        try:
            return self.raw.GetCachedPropertyValueEx(which, False)
        except ComError:
            return None

    def now(self, which: Property) -> Any:
        with optional():
            return self.raw.GetCurrentPropertyValueEx(which, False)
        return None

    @property
    def name(self) -> str:
        return self[Property.Name] or ""

    @property
    def runtime_id(self) -> str:
        """Empty if it has none."""
        return ".".join(map(str, self[Property.RuntimeId] or ()))

    @property
    def box(self) -> Rect | None:
        sides = self[Property.BoundingRectangle]
        usable = sides and len(sides) == 4 and all(abs(side) < 2**31 for side in sides) and min(sides[2:]) >= 1
        return Rect(*map(round, sides)) if usable else None

    @property
    def handle(self) -> int:
        """Zero unless it is a window itself."""
        return int(self[Property.NativeWindowHandle] or 0) & 0xFFFFFFFF

    def refreshed(self) -> "Element":
        return Element(self.client, self.raw.BuildUpdatedCache(self.client.alone))

    def fetch(self, raw: Any) -> "Element | None":
        """An element that one of this one's patterns gave."""
        with optional():
            return Element(self.client, raw).refreshed() if raw else None
        return None

    def fetch_all(self, array: Any) -> "list[Element]":
        return [found for raw in _listed(array) if (found := self.fetch(raw))]

    def with_subtree(self) -> "Element":
        """In one request, unless the provider refuses."""
        with optional():
            raw = self.raw.BuildUpdatedCache(self.client.subtree)
            raw.GetCachedChildren()
            return Element(self.client, raw, whole=True)
        return self

    def children(self) -> "list[Element]":
        client = self.client
        with optional():
            if self.whole:
                array = self.raw.GetCachedChildren()
            else:
                array = self.raw.FindAllBuildCache(codes.TreeScope_Children, client.anything, client.alone)
            return [Element(client, raw, whole=self.whole) for raw in _listed(array)]
        return []

    def one_by_one(self) -> "Iterator[Element]":
        """The children, for when there may be too many to ask for at once."""
        client, raw = self.client, None
        with optional():
            walker = client.walker()
            raw = walker.GetFirstChildElementBuildCache(self.raw, client.alone)
            while raw:
                yield Element(client, raw)
                raw = walker.GetNextSiblingElementBuildCache(raw, client.alone)
            return
        if not raw:
            with optional():
                array = self.raw.FindAll(codes.TreeScope_Children, client.anything)
                yield from filter(None, map(self.fetch, _listed(array)))

    def parent(self) -> "Element | None":
        with optional():
            raw = self.client.walker().GetParentElementBuildCache(self.raw, self.client.alone)
            return Element(self.client, raw) if raw else None
        return None

    def pattern(self, kind: type[P]) -> P | None:
        with optional():
            return kind.adopt(self.raw.GetCurrentPatternAs(kind.number, guid(kind.iid)))
        return None

    def need(self, kind: type[P]) -> P:
        if found := self.pattern(kind):
            return found
        raise Undelivered(f"it has no {kind.__name__.removeprefix('IUIAutomation').removesuffix('Pattern')} pattern")


def _listed(array: Any) -> list[Any]:
    """An empty array may be null."""
    return [array.GetElement(index) for index in range(array.get_Length())] if array else []
