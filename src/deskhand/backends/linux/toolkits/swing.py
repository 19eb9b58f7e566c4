"""Swing and AWT, as seen in OpenJDK 17 with java-atk-wrapper 0.40, which puts their tree on the bus."""

import contextlib
import glob
import os
import pwd
from collections.abc import Sequence

from deskhand.backends.atspi.codes import ENABLED, FOCUSED, SELECTED, Kind
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.model import Node, Rect, Role

_WRAPPER = "org.GNOME.Accessibility.AtkWrapper"
_JARS = ("/usr/share/java/java-atk-wrapper.jar", "/usr/lib*/java-atk-wrapper/java-atk-wrapper.jar")
_LIBRARIES = ("/usr/lib/*/jni/libatk-wrapper.so", "/usr/lib*/java-atk-wrapper/libatk-wrapper.so")


def _first(patterns: tuple[str, ...]) -> str | None:
    return next((path for pattern in patterns for path in sorted(glob.glob(pattern))), None)


def _home_option(environment: dict[str, str]) -> str:
    """Java takes the home folder from the account, and not from HOME. On a private desktop it could write nothing."""
    home = environment.get("HOME", "")
    with contextlib.suppress(KeyError):
        if home and home != pwd.getpwuid(os.getuid()).pw_dir and '"' not in home:
            return f'-Duser.home="{home}"'
    return ""


def _by_place(item: Item, node_id: str, children: Sequence[Node]) -> list[Node]:
    places = {path: index for index, path in enumerate(item.paths or ())}
    rows = []
    for child, node in zip(item.children, children, strict=True):
        own = f"{node_id}~{places[child.path]}" if child.path in places else node.id
        below = tuple(_by_place(child, own, node.children)) if node.role is Role.TREEITEM else node.children
        rows.append(node._replace(id=own, children=below))
    return rows


class Swing(Toolkit):
    name, bus_name = "Swing", "J2SE-access-bridge"
    library = rb"/libawt_xawt\.so"
    bridge = rb"/libatk-wrapper"
    how_to_enable = f"with -Djavax.accessibility.assistive_technologies={_WRAPPER}. Both need libatk-wrapper-java-jni"
    background = tuple(InputKind)
    sets_numbers = announces_children = False
    placed_by_content = shares_headers = scrolls_in_pixels = utf16 = True
    fatal_switch = rb"AtkWrapper|atk-wrapper|Assistive Technology"

    def launch_environment(self, environment: dict[str, str], *, sandboxed: bool) -> None:
        """Most Java apps start from a script, so the options go by a variable that every JVM reads.

        The paths are for an app that brings a runtime of its own. A JVM ends if it cannot load the wrapper.
        """
        jar, library, given = _first(_JARS), _first(_LIBRARIES), environment.get("JAVA_TOOL_OPTIONS", "")
        if jar and library and not sandboxed and "assistive_technologies" not in given:
            paths = f"-Xbootclasspath/a:{jar} -Dsun.boot.library.path={os.path.dirname(library)}"
            switch = f"-Djavax.accessibility.assistive_technologies={_WRAPPER}"
            environment["JAVA_TOOL_OPTIONS"] = f"{given} {paths} {switch}".strip()
        if not sandboxed and "-Duser.home=" not in given and (home := _home_option(environment)):
            environment["JAVA_TOOL_OPTIONS"] = f"{environment.get('JAVA_TOOL_OPTIONS', '')} {home}".strip()

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """A tree's row has the role of whatever draws it, and holds the rows below it."""
        if parent.role in (Role.TREE, Role.TREEITEM):
            item.role = Role.TREEITEM
        return box

    def fix_item(self, item: Item) -> None:
        parent = item.parent
        if item.role is Role.TABLIST:
            item.name = ""  # it is named after its current tab
        if item.role is Role.TABLIST or (item.role is Role.TAB and not item.has(SELECTED)):
            item.flags = (item.flags or 0) & ~FOCUSED  # all its tabs have the focus when one has
        if item.kind == Kind.LABEL and parent and parent.role is Role.LIST:
            item.role = Role.LISTITEM
        if item.role in (Role.TREEITEM, Role.LISTITEM) and not item.name:
            # The app draws it, and nothing then says that it is enabled.
            item.opaque, item.flags = True, (item.flags or 0) | ((parent and parent.flags) or 0) & ENABLED

    def list_children(self, item: Item, node_id: str, children: list[Node]) -> list[Node]:
        """A row gets a new element for each request, so it goes by its place."""
        return _by_place(item, node_id, children)

    async def text_to_insert(self, field: Element, text: str) -> str:
        if max(text, default="") > "\uffff":
            raise Undelivered("the wrapper garbles a character beyond U+FFFF")
        return text

    async def choose(self, combo: Element | None, option: Element) -> None:
        if not combo:
            raise Undelivered("a row of Swing's has no element that lasts")
        await super().choose(combo, option)
