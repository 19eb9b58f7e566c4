"""Whether the person may be half-way through a word in an input method.

An input method serves one field at a time. It drops the word as soon as any app says that one of its fields has the
focus, and an app says so when it is sent a FocusIn. Only the person's app is told of the word, so it must be inferred.
"""

from xcffib import xproto

from deskhand.backends.common.input.seat import TYPING_REST_SECONDS
from deskhand.backends.linux.input_method import InputMethod
from deskhand.backends.x11.connection import Connection, data, reply

_PANELS = (b"ibus-ui-", b"fcitx")
# Where the candidates are not in a window of their own, only time says that the word is done.
_UNSEEN_SECONDS = 30
_SMALLEST_LIST = 12


class Composition:
    def __init__(self, x: Connection, input_method: InputMethod) -> None:
        self._x = x
        self.is_possible = input_method.composes

    async def is_likely(self, since_key: float) -> bool:
        if not await self.is_possible():
            return False
        x = self._x
        classes = {child: x.property(child, "WM_CLASS") for child in x.core.QueryTree(x.root).reply().children}
        panels = [child for child, cookie in classes.items() if data(cookie).lower().startswith(_PANELS)]
        return since_key < (TYPING_REST_SECONDS if panels else _UNSEEN_SECONDS) or any(map(self._shows, panels))

    def _shows(self, number: int) -> bool:
        facts, size = reply(self._x.core.GetWindowAttributes(number)), reply(self._x.core.GetGeometry(number))
        return bool(facts and size and facts.map_state == xproto.MapState.Viewable and size.height >= _SMALLEST_LIST)
