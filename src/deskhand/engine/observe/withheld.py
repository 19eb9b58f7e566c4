"""Withholding a window's content while it is a hidden file or a password manager that the session was not allowed.

Any read leaves that content out, so no diff, picture or trace shows it. A call that means the window asks first.
"""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

import psutil

from deskhand.engine.call import Call
from deskhand.engine.files import admit_hidden, file_in_address, needs_yes
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.shown_files import hidden_files_in
from deskhand.engine.own import Own
from deskhand.model import DeskhandError, Node, Role, State, Window, WindowKind
from deskhand.model.errors import copy_error
from deskhand.model.passwords import password_manager_at
from deskhand.model.roles import COLLECTIONS

# A file, or a password manager by the start of its address.
Content = Path | str
_WAYS_OUT = "You may leave it: press mod+w or alt+Left, or click another tab."


class _PagesByWindow(dict[str, dict[tuple[str, str], Content | None]]):
    """A session's state. By each page's id and title, what it is, so that its address is asked for once."""


class _WithheldByWindow(dict[str, tuple[Content, ...]]):
    """A session's state."""


def content_at(url: str) -> Content | None:
    return file_in_address(url) or password_manager_at(url)


def is_withheld(call: Call, content: Content | None) -> bool:
    if isinstance(content, Path):
        return needs_yes(call, content)
    return content is not None and content not in call.session.state(Own).password_managers


async def admit_content(call: Call, contents: Iterable[Content | None]) -> None:
    for content in contents:
        if isinstance(content, Path):
            await admit_hidden(call, [content], again=False)
        elif content and is_withheld(call, content):
            detail = f"It could read, change and delete the passwords at {content}."
            await call.guard.confirm(Sensitive.PASSWORD_MANAGER, detail)
            call.session.state(Own).password_managers.add(content)


async def admit_withheld(call: Call, window: Window, withheld: Iterable[Content]) -> None:
    try:
        await admit_content(call, withheld)
    except DeskhandError as error:
        message = f"{error.message}. Window {window.id} shows it"
        raise copy_error(error, message=message, suggestion=f"{error.suggestion} {_WAYS_OUT}") from None


async def withheld_in(call: Call, window: Window, tree: Node) -> tuple[Content, ...]:
    if window.kind not in (WindowKind.NORMAL, WindowKind.TAB):
        return ()
    found: Iterable[Content]
    if (await call.backend.apps.traits(window)).web:
        # A page chooses its own title, so that counts only where there is no address to go by.
        pages = await _pages(call, window, tree)
        found = filter(None, pages) if pages else await hidden_files_in(call, window, tree, by_name=False)
    else:
        found = await hidden_files_in(call, window, tree, by_name=True)
    withheld = tuple(each for each in dict.fromkeys(found) if is_withheld(call, each))
    call.session.state(_WithheldByWindow)[window.id] = withheld
    return withheld


def last_withheld(call: Call, window: Window) -> tuple[Content, ...]:
    """What the latest read or picture of a window left out."""
    return call.session.state(_WithheldByWindow).get(window.id, ())


async def _pages(call: Call, window: Window, tree: Node) -> list[Content | None]:
    nodes = call.session.window_state(window).cached(
        "pages", tree, lambda: [n for n in tree.walk() if n.role is Role.DOCUMENT and State.OFFSCREEN not in n.states]
    )
    by_window, now = call.session.state(_PagesByWindow), dict[tuple[str, str], Content | None]()
    known = by_window.get(window.id, {})
    for node in nodes:
        if (key := (node.id, node.name)) in known:
            now[key] = known[key]
        # A page that has only begun to load has no address yet, or that of a blank one.
        elif (url := await call.backend.accessibility.pages.address(node)) and (node.children or url != "about:blank"):
            content = content_at(url)
            now[key] = None if isinstance(content, Path) and _is_part_of_app(window, content) else content
    by_window[window.id] = now
    return list(now.values())


def _is_part_of_app(window: Window, file: Path) -> bool:
    """An app that is made of web pages may be installed in a hidden folder."""
    with contextlib.suppress(psutil.Error, OSError):
        folder = Path(psutil.Process(window.pid).exe()).parent
        return Path(os.path.realpath(file)).is_relative_to(folder / "resources")
    return False


def without_content(node: Node) -> Node:
    """Only the app's own controls. A text keeps its element, by which its document is known."""
    if node.role in COLLECTIONS:  # as a list, its rows could still be fetched
        return Node(node.id, Role.GROUP, bounds=node.bounds)
    if node.role is Role.DOCUMENT or (node.role is Role.TEXTFIELD and State.MULTILINE in node.states):
        return node._replace(value=None, cut=0, children=(), omitted=0)
    return node._replace(children=tuple(map(without_content, node.children)))
