"""The compositor's windows, joined with what the relays know: the true app, its menus, and what is held back."""

import asyncio
import os
import zlib
from dataclasses import dataclass, replace
from typing import Any

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement, Undelivered, Windows
from deskhand.backends.wayland.relay.client import Relay, Relays
from deskhand.backends.wayland.relay.repaints import Repaints
from deskhand.folders import pause_file
from deskhand.model import Display, Point, Rect, Space, Window, WindowKind, failed
from deskhand.relay.listener import NAME
from deskhand.waiting import retry

# A pop-up no higher than this that asks for no grab is a tooltip.
_TOOLTIP_HEIGHT = 48
_SHOW_SECONDS = 5
_PAUSE_INTERVAL = 0.25


@dataclass(frozen=True, slots=True)
class Twin:
    """A window as its relay knows it."""

    relay: Relay
    window: Window
    facts: dict[str, Any]
    repaints: Repaints
    # The compositor's id for it, once the compositor shows it. Pop-ups have none.
    listed_as: str | None
    # The compositor's points for each of the app's.
    scale: int = 1
    # Whether the compositor shows it now, though it was held back at first.
    was_held: bool = False

    @property
    def number(self) -> int:
        return int(self.facts["number"])

    def inside(self, point: Point) -> tuple[int, float, float]:
        bounds = self.window.bounds
        return self.number, (point.x - bounds.x) / self.scale, (point.y - bounds.y) / self.scale


def _own_id(relay: Relay, facts: dict[str, Any]) -> str:
    return f"w-{zlib.crc32(b'%d %d' % (relay.pid, facts['number']))}"


def _as_app(window: Window, pid: int) -> Window:
    names = [program_name(pid) if name == NAME else name for name in (window.app_name, *window.aliases)]
    names = list(dict.fromkeys(filter(None, names))) or ["unknown"]
    return replace(window, pid=pid, app_name=names[0], aliases=tuple(names[1:]))


def _scale(window: Window, facts: dict[str, Any]) -> int:
    """A compositor that counts in a monitor's pixels has a window at a whole multiple of its own size."""
    width, height = facts["geometry"][2:]
    return next((n for n in (2, 3, 4) if window.bounds[2:] == (width * n, height * n)), 1)


def _surface(bounds: Rect, facts: dict[str, Any], scale: int) -> Rect:
    (left, top, _, _), (width, height) = facts["geometry"], facts["surface"]
    whole = Rect(bounds.x - left * scale, bounds.y - top * scale, width * scale, height * scale)
    return whole if width else bounds


class _App:
    """What is remembered of one relay's windows, by their numbers."""

    def __init__(self, relay: Relay) -> None:
        self.relay = relay
        self._paired: dict[int, str] = {}
        # Those that were held back keep their id, and their place until the compositor gives them one.
        self._held: dict[int, Point] = {}
        self._repaints: dict[int, Repaints] = {}

    def _pair(self, listed: list[Window], tops: list[dict[str, Any]]) -> None:
        ids, numbers = {each.id for each in listed}, {each["number"] for each in tops}
        paired = {number: name for number, name in self._paired.items() if name in ids and number in numbers}
        # A window that has closed may be listed for a moment longer, and must not pass for a new one.
        closed = {number: name for number, name in self._paired.items() if name in ids and number not in numbers}

        def differences(facts: dict[str, Any], window: Window) -> tuple[bool, bool, bool]:
            size = tuple(side * _scale(window, facts) for side in facts["geometry"][2:])
            return facts["title"] != window.title, size != window.bounds[2:], facts["is_active"] != window.focused

        # Windows that cannot be told apart are paired in the order of creation.
        for cost, number, _, name in sorted(
            (differences(facts, window), facts["number"], len(window.id), window.id)
            for facts in tops
            for window in listed
            if facts["number"] not in paired and not facts["is_unseen"]
        ):
            if not all(cost[:2]) and number not in paired and name not in {*paired.values(), *closed.values()}:
                paired[number] = name
        self._paired = closed | paired

    def twins(self, listed: list[Window], monitors: list[Rect]) -> dict[int, Twin]:
        """`listed` has the compositor's windows of this app, less pop-ups."""
        relay, by_id = self.relay, {each.id: each for each in listed}
        tops = [each for each in relay.state["windows"] if not each["place"]]
        self._pair(listed, tops)
        numbers = [each["number"] for each in relay.state["windows"]]
        self._repaints = {number: self._repaints.get(number) or Repaints() for number in numbers}
        found: dict[int, Twin] = {}
        for facts in tops:
            if window := by_id.get(self._paired.get(facts["number"], "")):
                scale, name = _scale(window, facts), _own_id(relay, facts) if facts["number"] in self._held else None
                outlines = _surface(window.bounds, facts, scale), *(window.outlines[1:] or [window.bounds])
                own = replace(window, id=name or window.id, outlines=outlines)
                repaints = self._repaints[facts["number"]]
                found[facts["number"]] = Twin(relay, own, facts, repaints, window.id, scale, was_held=bool(name))
        for facts in relay.state["windows"] if found else ():
            number, parent = facts["number"], found.get(facts["parent"])
            if facts["place"]:
                is_tooltip = not facts["takes_pointer"] or facts["geometry"][3] <= _TOOLTIP_HEIGHT
                if parent and (facts["is_menu"] or not is_tooltip):
                    found[number] = self._popup(facts, parent)
            elif number not in found and (facts["is_unseen"] or number in self._held):
                found[number] = self._held_back(facts, parent or next(iter(found.values())), monitors)
            if parent and not facts["place"] and (twin := found.get(number)):
                found[number] = replace(twin, window=replace(twin.window, owner=parent.window.id))
        return found

    def _derived(self, facts: dict[str, Any], beside: Twin, corner: Point, **fields: Any) -> Twin:
        bounds = Rect(*corner, *(max(1, side * beside.scale) for side in facts["geometry"][2:]))
        window = replace(
            beside.window,
            id=_own_id(self.relay, facts),
            title=facts["title"],
            aliases=tuple(dict.fromkeys(filter(None, [*beside.window.aliases, facts["app_id"]]))),
            bounds=bounds,
            outlines=(_surface(bounds, facts, beside.scale), bounds),
            focused=False,
            maximized=False,
            modal=facts["is_modal"],
            **fields,
        )
        return Twin(self.relay, window, facts, self._repaints[facts["number"]], None, beside.scale)

    def _popup(self, facts: dict[str, Any], parent: Twin) -> Twin:
        above, (x, y) = parent.window, (side * parent.scale for side in facts["place"])
        owner = above.owner if above.kind is WindowKind.POPUP else above.id
        corner = Point(above.bounds.x + x, above.bounds.y + y)
        return self._derived(facts, parent, corner, kind=WindowKind.POPUP, owner=owner)

    def _held_back(self, facts: dict[str, Any], beside: Twin, monitors: list[Rect]) -> Twin:
        """It has no place, so it is taken to lie where a compositor would put it."""
        if facts["number"] not in self._held:
            middle, (width, height) = beside.window.bounds.center, (n * beside.scale for n in facts["geometry"][2:])
            room = _monitor_of(beside.window, monitors)
            x, y = min(middle.x - width // 2, room.right - width), min(middle.y - height // 2, room.bottom - height)
            self._held[facts["number"]] = Point(max(room.x, x), max(room.y, y))
        kind = WindowKind.DIALOG if facts["parent"] else WindowKind.NORMAL
        return self._derived(facts, beside, self._held[facts["number"]], kind=kind, owner=None, minimized=False)


def _monitor_of(window: Window, monitors: list[Rect]) -> Rect:
    return next((each for each in monitors if each.holds(window.bounds.center)), (*monitors, window.bounds)[0])


class RelayedWindows:
    def __init__(self, shell: Windows, relays: Relays) -> None:
        self.relays = relays
        self._shell = shell
        self._apps: dict[Relay, _App] = {}
        self._monitors: list[Rect] = []
        # By id, as of the latest list. Pop-ups come first, and then the rest from the front.
        self.twins: dict[str, Twin] = {}
        # The apps that an action was aimed at, and that have not been handed back since.
        self._in_use: set[Relay] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def displays(self) -> list[Display]:
        return await self._shell.displays()

    async def spaces(self) -> list[Space]:
        return await self._shell.spaces()

    async def windows(self) -> list[Window]:
        listed = await self._shell.windows()
        relays = self.relays.among({each.pid for each in listed})
        await asyncio.gather(*(each.refresh() for each in relays))
        self._apps = {each: self._apps.get(each) or _App(each) for each in relays}
        if not relays:
            self.twins = {}
            return listed
        twins: list[Twin] = []
        for relay, app in self._apps.items():
            own = [
                _as_app(each, relay.app) for each in listed if each.pid == relay.pid and each.kind != WindowKind.POPUP
            ]
            twins += app.twins(own, self._monitors).values()
        shown = {each.listed_as: each.window for each in twins if each.listed_as}
        added = sorted((each for each in twins if not each.listed_as), key=lambda each: -each.number)
        steered, apps = {each.relay.pid for each in twins}, {each.pid: each.app for each in relays}
        rest = [
            shown.get(each.id) or (_as_app(each, apps[each.pid]) if each.pid in apps else each)
            for each in listed
            if each.pid not in steered or each.kind is not WindowKind.POPUP
        ]
        joined = [*(each.window for each in added), *rest]
        joined.sort(key=lambda each: each.kind not in (WindowKind.POPUP, WindowKind.SHELL))
        by_id = {each.window.id: each for each in twins}
        self.twins = {each.id: by_id[each.id] for each in joined if each.id in by_id}
        return joined

    def twin(self, window: Window) -> Twin | None:
        found = self.twins.get(window.id)
        return found if found and not found.relay.is_lost else None

    def of_relay(self, relay: Relay) -> list[Twin]:
        return [each for each in self.twins.values() if each.relay is relay]

    def is_unseen(self, window: Window) -> bool:
        """Whether the compositor does not show it."""
        return bool((twin := self.twin(window)) and twin.facts["is_unseen"])

    def is_harmless_menu(self, window: Window) -> bool:
        """Whether it is a pop-up that leaves the person their keyboard."""
        return bool((twin := self.twin(window)) and twin.facts["place"] and not twin.facts["has_grab"])

    def as_listed(self, window: Window) -> Window:
        """With the id that the compositor knows."""
        twin = self.twins.get(window.id)
        return replace(window, id=twin.listed_as) if twin and twin.listed_as else window

    def with_relays(self, pids: set[int]) -> set[int]:
        return pids | {relay for relay, app in self.relays.apps().items() if app in pids} if pids else pids

    async def before_action(self, window: Window) -> None:
        if twin := self.twin(window):
            self._monitors = [each.bounds for each in await self._shell.displays()]
            rooms = []
            for each in self.of_relay(twin.relay):
                room = _monitor_of(each.window, self._monitors).moved(-each.window.bounds.x, -each.window.bounds.y)
                rooms.append([each.number, *(side // each.scale for side in room)])
            self._in_use.add(twin.relay)
            twin.relay.tell("act", rooms=rooms)
            if not self._watcher or self._watcher.done():
                self._watcher = asyncio.create_task(self._hand_back_at_pause())

    async def _hand_back_at_pause(self) -> None:
        while any(not each.is_lost for each in self._in_use) and not os.path.lexists(pause_file()):
            await asyncio.sleep(_PAUSE_INTERVAL)
        await self.release_unused(set())

    async def release_unused(self, in_use: set[str]) -> None:
        unused = self._in_use - {twin.relay for name, twin in self.twins.items() if name in in_use}
        self._in_use -= unused
        for relay in unused:
            relay.tell("hand_back")

    async def _shown(self, window: Window) -> Window:
        """Only the compositor can focus or move a window, so it must have it."""
        if (twin := self.twin(window)) and not twin.listed_as:
            twin.relay.tell("show", window=twin.number)
            async for _ in retry("the window to show", 0, at_least=_SHOW_SECONDS):
                await self.windows()
                if not (twin := self.twin(window)) or twin.listed_as:
                    break
            if not twin or not twin.listed_as:
                raise failed(f"window {window.id} did not come up", "See what is open: list-windows")
            window = twin.window
        return self.as_listed(window)

    async def activate(self, window: Window) -> None:
        await self._shell.activate(await self._shown(window))

    async def place(self, window: Window, bounds: Rect) -> None:
        await self._shell.place(await self._shown(window), bounds)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        if how is Arrangement.CLOSE and (twin := self.twin(window)):
            await self.before_action(window)  # it may ask whether to save
            if not twin.listed_as:
                twin.relay.tell("close", window=twin.number)
                return
        await self._shell.arrange(await self._shown(window), how)

    def require(self, window: Window) -> Twin:
        if not (twin := self.twin(window)):
            raise Undelivered("the app does not run through deskhand's relay")
        return twin
