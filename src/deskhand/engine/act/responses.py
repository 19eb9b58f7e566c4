"""Finding, in the views after an action, a change that can be tied to it."""

import time

from deskhand.engine.act.clipboard import clipboard_use
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.observe.read import renderer
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.stillness import Attribution, Seen
from deskhand.engine.view import View
from deskhand.model import Node, Role, State
from deskhand.model.changes import Change, element_of, parts_at
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS, FIELDS, INTERACTIVE
from deskhand.waiting import note

# How long to watch before saying that nothing changed. The tree's lag is added.
WATCH_SECONDS = 1.0
STILL_PART = "a part that was still has changed"
_PROMPT_SECONDS = 0.03


class Responses:
    def __init__(self, delivery: Delivery) -> None:
        self._delivery, self._scene = delivery, delivery.scene
        self._history = self._scene.call.session.window_state(self._scene.window).history
        self._has_read, self._read_before = False, self._history.read_at
        self.attribution = Attribution(self._history.stillness, WATCH_SECONDS + self._scene.traits.lag / 2)

    async def find(self, after: View) -> str:
        before, history, attribution = self._scene.view, self._history, self.attribution
        if await windows_changed(self._scene):
            return "a window opened or closed"
        if after.window.is_tab and (response := await self._in_page(after)):
            return response
        if [each.id for each in before.popups] != [each.id for each in after.popups]:
            return "a menu opened or closed"
        if await caret_line(self._delivery):
            return "the caret or the selection changed"
        if not clipboard_use().has_pasted and await self._scene.focus_watch.copied():
            return "the app copied to the clipboard"
        new = history.advance(after)
        if any(self._is_target(change) and not history.stillness.moves(change.parts) for change, _ in new):
            return "the target changed"
        attribution.drop_gone(history.has)
        prompt = bool(new) and await self._is_prompt()
        at_once, self._has_read = prompt or not self._has_read, True
        candidates = []
        for change, seen in new:
            has_expired = change.was and not change.now and self._may_have_expired(change.was, seen, at_once)
            is_aside = not (change.was and change.now) and (
                _only_had_focus(change) or self._only_scrolled(change, after)
            )
            if has_expired or is_aside:
                history.stillness.changed_in_action(seen)
            else:
                candidates.append(seen)
        if not attribution.is_proved(candidates, self._scene.call.deadline.left, prompt=prompt):
            return ""
        parts = (after.whole.path_to(element_of(part))[-1:] for part in sorted(attribution.proof))
        note(f"the part that was still: {', '.join(dict.fromkeys(node.role for path in parts for node in path))}")
        return STILL_PART

    async def _in_page(self, after: View) -> str:
        """A page knows which changes its listeners made as they handled the input."""
        moves = self._history.stillness.moves
        changes = (each for each in after.changes_since(self._scene.view) if not moves(each.parts))
        changed = [node for each in changes if (node := each.now or each.was)]
        happened = await self._scene.call.desktop.tabs.happened(after.window, changed)
        if happened.blocked:
            return "it led to a blocked address"
        return happened.response or ("the page changed as it handled the input" if happened.restyled else "")

    def still_shows(self, view: View) -> bool:
        """A read that the app overtook can show a change that never was. If so, it is dropped as a proof."""
        proof = {near for part in self.attribution.proof for near in parts_at(view.whole, element_of(part))}
        if not proof or any(change.parts & proof for change in view.changes_since(self._scene.view)):
            return True
        self.attribution.drop_proof()
        return False

    def _may_have_expired(self, gone: Node, seen: Seen, at_once: bool) -> bool:
        """A notice goes by itself, and so does what a browser shows beside the page for a hovered link."""
        whole, target = self._scene.view.whole, self._scene.node
        around_target, around = whole.path_to(target.id), whole.path_to(gone.id)
        if any(node.id == gone.id for node in around_target):
            return False
        if _in_document(around_target) and self._scene.traits.web and around and not _in_document(around):
            return True
        # A notice has buttons and links at most, and is no row of a list.
        is_input = gone.role in INTERACTIVE - {Role.BUTTON, Role.LINK}
        is_notice = not is_input and not any(node.role in COLLECTIONS for node in around)
        return is_notice and seen.is_newcomer and not at_once

    def _only_scrolled(self, change: Change, after: View) -> bool:
        """The target's pane shifts when the target takes the focus, or is still gliding from when it was aimed at."""
        before, target = self._scene.view, self._scene.node
        if not (now := after.same(target)) or not now.bounds or now.bounds == target.bounds:
            return False
        containers = set(map(element_of, change.parts))
        was, now_around = (
            [(node.id, len(node.children) + node.omitted) for node in view.whole.path_to(target.id) if node.omitted]
            for view in (before, after)
        )
        return was == now_around and any(name in containers for name, _ in was)

    async def _is_prompt(self) -> bool:
        """A read takes a while, so the app's events are the better clock."""
        scene, sent_at = self._scene, self.attribution.began
        if self._has_read and time.monotonic() - sent_at > scene.traits.lag / 2:
            return False
        if scene.window.is_tab:
            return (await scene.call.desktop.tabs.happened(scene.window)).prompt
        # What changed between the last read and the input shows in this read too.
        times = [when for when, _ in scene.call.backend.extras.change_events(scene.window, self._read_before)]
        earliest, latest = max(self._delivery.since, sent_at - _PROMPT_SECONDS), sent_at + scene.traits.lag / 5
        return any(earliest < each < latest for each in times) if times else not self._has_read

    def _is_target(self, change: Change) -> bool:
        """Its state, or a value that input sets. Its name may be a countdown, and so is judged like any other part."""
        view, was, now = self._scene.view, change.was, change.now
        target = self._scene.node if self._scene.node is not view.tree else view.focused()
        if not (target and was and now and now.id == target.id):
            return False
        takes_input = State.EDITABLE in now.states or now.role in (Role.SLIDER, Role.INCREMENTOR, Role.COMBOBOX)
        return bool((was.states ^ now.states) - {State.FOCUSED}) or (takes_input and was.value != now.value)


def _only_had_focus(change: Change) -> bool:
    """What is out of view may be in the tree just for as long as it has the focus."""
    gone = change.was
    return bool(gone and State.OFFSCREEN in gone.states and any(State.FOCUSED in each.states for each in gone.walk()))


def _in_document(path: list[Node]) -> bool:
    return any(node.role is Role.DOCUMENT for node in path)


async def caret_line(delivery: Delivery) -> list[str]:
    """Only while the text is the same, since a log moves its own caret as it grows."""
    if not delivery.caret:
        return []
    scene, (node, was) = delivery.scene, delivery.caret
    now = await scene.accessibility.texts.text(node)
    if not now or now == was or now.text != was.text:
        return []
    where = f"caret at {now.start}" if now.start == now.end else f"selection {now.start}-{now.end}"
    return [f"~ {renderer(scene.call, scene.window).ref(node)} {describe(node)}: {where}"]


async def editor_note(scene: Scene, after: View) -> str:
    """The editor that a table or a list lays over a cell is not in the tree. The cell may keep the focus."""
    editors, habits = scene.accessibility.editors, scene.traits.habits
    if not editors or scene.traits.web or after.withheld:
        return ""
    if habits.edits_at_second_click and not after.focused():
        tables = [node for node in after.tree.walk() if node.grid and not node.grid.addressed]
    elif habits.editors_store_when_left and not ((focused := after.focused()) and focused.role in FIELDS):
        tables = [node for node in after.tree.walk() if node.role in COLLECTIONS]
    else:
        return ""
    editor = await editors.focused(tables[0]) if tables else None
    if not editor or not editor.bounds or editor.value is None or State.PASSWORD in editor.states:
        return ""
    cells = (cell for table in tables for cell in table.walk() if cell.bounds and not cell.children)
    cell = next((each for each in cells if each.bounds and each.bounds.holds(editor.bounds.center)), None)
    # A blank cell may hold a control for good.
    if not cell or (habits.editors_store_when_left and not cell.name):
        return ""
    ref = renderer(scene.call, scene.window).ref(cell)
    return f"an editor is open on {ref} {describe(cell)}: use set-value on that, or type and press Return"


async def windows_changed(scene: Scene) -> bool:
    now = await sibling_windows(scene.call, scene.window)
    return {window.id for window in now} != {window.id for window in scene.app_windows}
