"""Asking before an app saves a document of the person's over its own file."""

import asyncio
import os
from pathlib import Path

from deskhand.engine.call import Call
from deskhand.engine.documents.lookup import documents_of
from deskhand.engine.files import admit_writing
from deskhand.engine.guard import Sensitive
from deskhand.engine.on_disk import home_of, possible_files, title_parts
from deskhand.engine.own import Own
from deskhand.engine.view import View
from deskhand.model import WindowKind
from deskhand.model.documents import Document
from deskhand.model.text import quote, shorten


async def theirs_to_save(call: Call, view: View, *, all_tabs: bool = False) -> list[Document]:
    """The documents that Save would write and that need a yes. In a browser, it only ever saves a copy."""
    window, own = view.window, call.session.state(Own)
    if window.kind is not WindowKind.NORMAL or not call.guard.would_ask(Sensitive.OVERWRITE_FILE):
        return []
    if (await call.backend.apps.traits(window)).web:
        return []
    documents = await documents_of(call, view)
    return [
        each
        for each in (documents.all if all_tabs else [documents.showing])
        if not own.opened(window, each) and not own.files.named_in(each.title or each.label)
    ]


async def admit_saving(call: Call, view: View, *, all_tabs: bool = False) -> None:
    """A document that has no file yet asks nothing here, since its Save dialog follows."""
    for document in await theirs_to_save(call, view, all_tabs=all_tabs):
        files = await asyncio.to_thread(possible_files, view.window, [], call.folder) if document.title else []
        # The title may give the whole path, and so rule out other files of that name.
        parts = title_parts(document.title, home_of(view.window))
        named = {Path(os.path.realpath(part)) for part in parts if os.path.isabs(part)}
        files = [file for file in files if file in named] or files
        if len(files) == 1:
            await admit_writing(call, files[0])
        elif files or document.file_names:
            name = quote(shorten(document.title or document.label, 300))
            detail = f"It would save {name} over its file. The agent has neither opened nor made that document."
            await call.guard.confirm(Sensitive.OVERWRITE_FILE, detail)
