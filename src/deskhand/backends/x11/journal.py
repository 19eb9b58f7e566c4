"""Journals that are kept on the root window, and so last just as long as the X server."""

from xcffib import xproto

from deskhand.backends.common.input.journal import Journal
from deskhand.backends.x11.connection import Connection, data


def open_journal(x: Connection, name: str) -> Journal:
    name = f"_DESKHAND_{name}"

    def save(content: bytes) -> None:
        if content:
            x.set_property(x.root, x.atom(name), xproto.Atom.STRING, content)
        else:
            x.core.DeleteProperty(x.root, x.atom(name))
        x.flush_soon()

    return Journal(data(x.property(x.root, name)), save)
