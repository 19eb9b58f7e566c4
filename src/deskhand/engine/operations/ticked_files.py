"""An app's own file dialog in which files are ticked. It takes no typed path, so its folders are walked."""

import re
from dataclasses import replace
from pathlib import Path

from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import Step, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.plan import Scene
from deskhand.engine.locate.targets import rows_out_of_view
from deskhand.engine.operations.pointer import Click, activation
from deskhand.engine.view import Element, View
from deskhand.model import DeskhandError, Node, Role, State, failed, selector, unsupported
from deskhand.model.dialogs import FileDialog
from deskhand.model.text import quote
from deskhand.waiting import retry

_LISTING_SECONDS = 5
_UP = re.compile(r"\b(?:up|parent)\b", re.IGNORECASE)


def has_ticks(scene: Scene) -> bool:
    is_own = not scene.window.is_file_chooser and not FileDialog(scene.window, scene.view.tree).saves
    return is_own and bool(_boxes(scene.view))


async def tick(scene: Scene, file: Path) -> Step:
    """Go to a file's folder and tick it. Returns the step that accepts the dialog."""
    folder = _folder(scene.view)
    up = next((each for each in scene.view.tree.walk() if each.role is Role.BUTTON and _UP.search(each.name)), None)
    if not folder or not up:
        message = "this dialog takes no path, but has a checkbox for each file; nothing was sent"
        raise unsupported(message, _by_hand(file))
    if not file.exists():
        raise failed(f"{quote(str(file))} does not exist", "Choose a file that does.")
    view = scene.view
    while folder not in file.parents and folder != folder.parent:
        await _press(scene, Element(view, up))
        folder = folder.parent
        view = await _showing(scene, folder, file)
    for name in file.parent.relative_to(folder).parts:
        await Click(count=2)(await aim(replace(scene, element=await _listed(scene, name, file))))
        folder /= name
        await _showing(scene, folder, file)
    box = await _listed(scene, file.name, file)
    if State.CHECKED not in box.node.states:
        await _press(scene, box)
    async for _ in retry("the file to be ticked", _LISTING_SECONDS):
        if not (now := await read_again(scene)):
            break
        ticked = [box.name for box in _boxes(now) if State.CHECKED in box.states]
        buttons = [*filter(FileDialog(now.window, now.tree).is_accepted_by, now.tree.walk())]
        if ticked == [file.name] and _folder(now) == folder and buttons and State.DISABLED not in buttons[-1].states:
            at_button = await aim(replace(scene, element=Element(now, buttons[-1])))
            return activation(at_button, at_button.node)
    raise _gave_up(f"{quote(file.name)} did not become the only file that is checked", file)


async def _press(scene: Scene, element: Element) -> None:
    scene = await aim(replace(scene, element=element))
    await (await deliver(scene, replace(activation(scene, scene.node), is_preparation=True))).settle()


async def _showing(scene: Scene, folder: Path, file: Path) -> View:
    async for _ in retry("the folder to show", _LISTING_SECONDS):
        if (view := await read_again(scene)) and _folder(view) == folder:
            return view
    raise _gave_up(f"it did not go to {quote(str(folder))}", file)


async def _listed(scene: Scene, name: str, file: Path) -> Element:
    async for _ in retry("the folder's files", _LISTING_SECONDS):
        if view := await read_again(scene):
            rows = [Element(view, box) for box in _boxes(view) if box.name == name]
            rows = rows or await rows_out_of_view(scene.call, view, selector.Step(Role.CHECKBOX, name))
            if found := next((each for each in rows if each.node.name == name), None):
                return found
    raise _gave_up(f"its list did not show {quote(name)}", file)


def _folder(view: View) -> Path | None:
    shown = (Path(each.value or "") for each in view.tree.walk() if each.role is Role.TEXTFIELD)
    return next(filter(Path.is_absolute, shown), None)


def _boxes(view: View) -> list[Node]:
    rows = [row for each in view.tree.walk() if each.grid for row in each.children if row.role is Role.ROW]
    return [row.children[0] for row in rows if row.children and row.children[0].role is Role.CHECKBOX]


def _by_hand(file: Path) -> str:
    return f"Go to {quote(str(file.parent))} in it, check {quote(file.name)}, and press its button."


def _gave_up(why: str, file: Path) -> DeskhandError:
    return failed(f"the dialog was not completed: {why}", _by_hand(file))
