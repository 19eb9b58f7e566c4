"""Menus, by the path that a person would follow."""

from typing import Annotated

from pydantic import Field

from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.operations import menus
from deskhand.model.options import parse_path
from deskhand.registry import About, Call, Kind, Result, Target, command


@command(Kind.INPUT, element_as="context")
async def menu(
    call: Call,
    path: Annotated[str | None, About('As in "File > Save As", or "Save As". Quote a name that holds a `>`.')] = None,
    *,
    context: Annotated[Target | None, About("Use this element's context menu.")] = None,
    depth: Annotated[int, Field(ge=1, le=10), About("How many levels to list.")] = 2,
) -> Result:
    """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
    names = parse_path(path) if path is not None else []
    if context is None:
        return await menus.use_menu_bar(call, names, depth)
    return await perform(call, Plan(context, menus.ChooseItem(names, depth, from_context=True)))
