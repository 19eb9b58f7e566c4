"""Writing cells through a formula bar, in an app that has neither an API nor a tree for them, such as Gnumeric.

The name box goes to a cell. The field beside it then shows what the cell holds, in the form that would enter it.
"""

import contextlib
import math
import re
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import Found, ReadBack, wrong
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Role, State, failed, too_much
from deskhand.model.cells import Place, address, around, parse_address
from deskhand.model.entries import Entry, Formula, Quantity, as_date, as_text
from deskhand.model.text import fold, quote, shorten

_MAX_CELLS = 500
_SECONDS_PER_CELL = 5.0
_DATE = re.compile(r"[0-9]{1,4}([/.-])[0-9]{1,2}\1[0-9]{1,4}")
_ACTIVATE = "activate"


@dataclass(frozen=True, slots=True)
class FormulaBar:
    scene: Scene
    name_box: Node
    line: Node
    tabs: list[Node]

    @classmethod
    def find(cls, scene: Scene) -> "FormulaBar | None":
        """A toolbar with two nameless fields, of which the first holds an address, in a window with tabs."""
        nodes = list(scene.view.tree.walk())
        tabs = [node for node in nodes if node.role is Role.TAB]
        for bar in (node for node in nodes if node.role is Role.TOOLBAR and tabs):
            fields = [node for node in bar.walk() if node.role is Role.TEXTFIELD and not node.name]
            if len(fields) == 2 and parse_address((fields[0].value or "").partition(":")[0]):
                return cls(scene, fields[0], fields[1], tabs)
        return None

    async def write(self, entries: dict[Place, Entry], sheet: str | None) -> Delivery:
        if len(entries) > _MAX_CELLS:
            raise too_much(f"this app takes at most {_MAX_CELLS:,} cells in one call", "Write them in parts.")
        tab = next((each for each in self.tabs if sheet and fold(each.name) == fold(sheet)), None)
        if sheet and not tab:
            names = ", ".join(quote(each.name) for each in self.tabs)
            message = f"the document has no sheet named {quote(shorten(sheet, 100))}"
            raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, f"It has: {names}")
        if self._is_editing():
            raise failed("a cell is being edited; nothing was sent", "End that first: press Return, or Escape")
        found = ReadBack(Found.UNKNOWN)

        async def by_input(sender: Sender) -> None:
            nonlocal found
            if _ACTIVATE not in await self.scene.accessibility.controls.actions(self.name_box):
                raise Undelivered("its name box cannot be operated")
            if tab:
                await self._enter(self.name_box, f"{_sheet_name(tab)}!{address(*min(entries))}")
            found = await self._fill(sender, entries)
            if found.found is not Found.WRONG:
                showing = next((f"{_sheet_name(each)}!" for each in self.tabs if State.SELECTED in each.states), "")
                await self._enter(self.name_box, f"{showing * bool(tab)}{self.name_box.value}")

        async def check(after: View) -> ReadBack:
            return found

        step = Step(InputKind.KEYS, by_input, needs_pixels=False)
        return (await deliver(self.scene, step)).expecting(check)

    def _is_editing(self) -> bool:
        """The button that cancels an edit is enabled only during one. It comes first after the name box."""
        *_, bar = (each for each in self.scene.view.tree.path_to(self.line.id) if each.role is Role.TOOLBAR)
        buttons = [node for node in bar.walk() if node.role is Role.BUTTON]
        return bool(buttons) and State.DISABLED not in buttons[0].states

    async def _fill(self, sender: Sender, entries: dict[Place, Entry]) -> ReadBack:
        """It stops at the first cell that does not take its entry."""
        call, doubts = self.scene.call, []
        for done, (place, entry) in enumerate(entries.items()):
            name = address(*place)
            rest = ". Writing stopped there" * (done + 1 < len(entries))
            await call.guard.wait_until_clear()
            call.deadline.reserve(_SECONDS_PER_CELL)
            if (date := as_date(entry)) and await self._has_dates(place):
                entry = date
            if await self._go(place) is None:
                if entry == "":
                    continue
                return wrong(f"{name} cannot be reached, and may be covered by a merged cell{rest}")
            typed = await self._put(sender, place, entry)
            if await self._is_asking():
                return wrong(f"the app has a message about {name}{rest}")
            held = await self._go(place) or ""
            if not _is_same(held, typed, entry):
                if isinstance(entry, str):
                    return wrong(f"{name} holds {quote(shorten(held, 100))}{rest}")
                doubts.append(f"{name} holds {quote(shorten(held, 100))}")
        if doubts:
            return ReadBack(Found.UNKNOWN, shorten("; ".join(doubts), 500))
        return ReadBack(Found.INTENDED, "", {"range": str(around(list(entries))), "cells": len(entries)})

    async def _put(self, sender: Sender, place: Place, entry: Entry) -> str:
        """Returns what the field should then show.

        An apostrophe makes the rest text, and shows again only before what could be a number or a formula. But a cell
        that is formatted as text takes it for a part of the text, and only a trial tells the two apart.
        """
        text = as_text(entry)
        if not text or not isinstance(entry, str):
            await self._edit(sender, text)
            return text
        await self._edit(sender, f"'{text}")
        if await self._is_asking() or await self._go(place) != f"'{text}":
            return text
        await self._edit(sender, "'x")
        if not await self._is_asking():
            text = text if await self._go(place) == "'x" else f"'{text}"
            await self._edit(sender, text)
        return text

    async def _has_dates(self, place: Place) -> bool:
        row, column = place
        return any([_DATE.fullmatch(await self._go((each, column)) or "") for each in (row, max(0, row - 1))])

    async def _is_asking(self) -> bool:
        known = {each.id for each in self.scene.app_windows}
        return any(each.id not in known for each in await sibling_windows(self.scene.call, self.scene.window))

    async def _go(self, place: Place) -> str | None:
        """What a cell holds. None if the cursor has gone elsewhere."""
        # Without a move, the field would go on showing what was put there, whether or not the cell took it.
        await self._enter(self.name_box, address(place[0] + 1, place[1] + 1))
        await self._enter(self.name_box, address(*place))
        is_there = parse_address((await self._text(self.name_box)).partition(":")[0]) == place
        return await self._text(self.line) if is_there else None

    async def _edit(self, sender: Sender, text: str) -> None:
        await sender.press("F2")  # until then, the field only shows the cell
        await sender.settle()
        await self.scene.accessibility.texts.replace_text(self.line, 0, -1, text)
        await sender.press("Return")
        await sender.settle()

    async def _enter(self, field: Node, text: str) -> None:
        await self.scene.accessibility.texts.replace_text(field, 0, -1, text)
        await self.scene.accessibility.controls.perform(field, _ACTIVATE)

    async def _text(self, field: Node) -> str:
        state = await self.scene.accessibility.texts.text(field)
        return state.text if state else ""


def _sheet_name(tab: Node) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", tab.name) + "'"


def _is_same(held: str, typed: str, entry: Entry) -> bool:
    if isinstance(entry, Formula):
        return entry.is_like(Formula(held))
    if isinstance(entry, Quantity) and _DATE.fullmatch(held):  # in the order of the app's language
        return sorted(map(int, re.split("[/.-]", held))) == sorted(map(int, typed.split("-")))
    with contextlib.suppress(ValueError):
        if isinstance(entry, float):
            return math.isclose(
                float(held.removesuffix("%")) / (100 if held.endswith("%") else 1), entry, rel_tol=1e-14
            )
    return held == typed
