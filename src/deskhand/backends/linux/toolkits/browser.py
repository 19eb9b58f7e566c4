"""What Chromium 156 and Firefox ESR 153 have in common. The trait `web` turns on the general handling of pages."""

from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Role


class Browser(Toolkit):
    lag, tree_lag = 0.6, 3
    web = bulk = queues_keys = True
    edits = False  # Chromium has no EditableText. Firefox reports success and does nothing
    quiet_focus = tuple(Role)

    def read_choice(self, combo: Item, batch: Batch) -> None:
        def on_list(combo: Item, reply: Any) -> None:
            if path := calls.path_of(reply):
                batch.read_selected(combo, path)

        batch.add(calls.child(combo.path, 0), combo, on_list)

    async def menu_for(self, element: Element, kind: int, name: str | None) -> Element | None:
        if codes.role(kind) is Role.COMBOBOX:
            first = await element.first_child()
            return first if first and await first.role() is Role.MENU else None
        return element if codes.role(kind) is Role.MENU and not await element.page() else None
