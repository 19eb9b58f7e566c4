"""Entering text in a field of many lines, where a newline and a tab are text.

Their keys may do something else: Return sends a chat message or indents, shift+Return runs a notebook's cell, and Tab
leaves the field. A paste sets off none of that. It also serves for a long text, since a page takes 3 ms for each key.
"""

from deskhand.engine.act.clipboard import clipboard_use
from deskhand.engine.act.deliver import Sender
from deskhand.engine.observe.read import read_window
from deskhand.model import Chord, Modifier, Node, Role, State, failed
from deskhand.model.render import describe
from deskhand.waiting import note, retry

_PASTE_SECONDS = 2.5
_LONG = 400
_STOPGAP = "x"
_NEW_LINE = Chord("Return", (Modifier.SHIFT,))


def has_lines(node: Node) -> bool:
    return node.role is Role.TEXTFIELD and State.MULTILINE in node.states


def needs_more_than_keys(node: Node, text: str) -> bool:
    """A code editor also closes brackets and completes words as they are typed."""
    return has_lines(node) and bool({"\n", "\r", "\t"} & set(text) or (text and State.DRAWN in node.states))


def is_worth_pasting(sender: Sender, node: Node, text: str) -> bool:
    is_plain = not {"\n", "\r", "\t"} & set(text) and State.PASSWORD not in node.states
    return len(text) >= _LONG and is_plain and node.role is Role.TEXTFIELD and sender.scene.traits.web


async def write_lines(sender: Sender, node: Node, text: str) -> None:
    """The field must have the focus."""
    if sender.scene.traits.web:
        text = await _begin_by_key(sender, node, text)
    if not (text := await _paste_lines(sender, node, text)):
        return
    if "\t" in text:
        message = f"{describe(node)} takes no paste, and the Tab key would leave it"
        raise failed(message, "Give the text without tabs.")
    for index, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n")):
        await sender.press([_NEW_LINE] * bool(index))
        await sender.hands.write(line)


async def write_entry(sender: Sender, text: str) -> None:
    """In a sheet, which lays out the whole entry again at each key. The first one opens the cell's editor."""
    if len(text) >= _LONG and await clipboard_use().lend_text(text[1:]):
        await sender.hands.write(text[0])
        await sender.settle()
        await sender.press("mod+v")
        await sender.settle()
    else:
        await sender.hands.write(text)


async def _begin_by_key(sender: Sender, node: Node, text: str) -> str:
    """A page's tree misplaces the caret in a field that a paste has filled from nothing. Returns the rest to enter."""
    texts = sender.scene.accessibility.texts
    before = await texts.text(node)
    if not before or before.end - before.start < len(before.text) or not text[0].isalnum():
        return text
    await sender.hands.write(text[0])
    async for _ in retry("the first character", 0, at_least=_PASTE_SECONDS):
        if await texts.text(node) != before:
            break
    return text[1:]


async def _paste_lines(sender: Sender, node: Node, text: str) -> str:
    """Returns the rest to enter, if the field takes no paste.

    Where a paste's last newline would be doubled, it is pasted with a character behind it, which is then deleted.
    """
    texts, words = sender.scene.accessibility.texts, text.rstrip("\r\n")
    before = await texts.text(node) if words != text else None
    if not before or not before.doubles_last_newline:
        return "" if await paste(sender, node, text) else text
    if words and not await paste(sender, node, words):
        return text
    ending, before = text[len(words) :], await texts.text(node)
    # An editor that keeps its field empty would not show whether that character has arrived.
    if not before or not before.text:
        return "" if await paste(sender, node, ending) else ending
    if not await paste(sender, node, ending + _STOPGAP):
        return ending
    async for _ in retry("the last line", 0, at_least=_PASTE_SECONDS):
        if (now := await texts.text(node)) and now != before and now.text[: now.start].endswith("\n" + _STOPGAP):
            await sender.press("BackSpace")
            break
    return ""


async def paste(sender: Sender, node: Node, text: str) -> bool:
    """False if it did nothing at all."""
    scene, texts = sender.scene, sender.scene.accessibility.texts
    if not await clipboard_use().lend_text(text):
        return False
    before, tree = await texts.text(node), (await read_window(scene.call, scene.window)).tree
    await sender.press("mod+v")
    await sender.settle()
    if not before and State.DRAWN in node.states:
        async for _ in retry("the paste", 0, at_least=_PASTE_SECONDS):
            if (await read_window(scene.call, scene.window)).tree != tree:
                break
    if not before:
        return True
    # The page fetches the text in its own time, and the clipboard must hold it until then.
    async for _ in retry("the paste", 0, at_least=_PASTE_SECONDS):
        if await texts.text(node) != before:
            return True
    # An editor may show the text elsewhere than in its field, and a chat may make an attachment of it.
    # White space need not show anywhere.
    if (text.isspace() and not before.text) or (await read_window(scene.call, scene.window)).tree != tree:
        return True
    note("the field takes no paste")
    return False
