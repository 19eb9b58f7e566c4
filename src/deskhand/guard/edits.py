"""The changes that the person makes, from the CLI, the panel or a prompt. Each says what it would loosen."""

import codecs
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import tomlkit

from deskhand.guard import decisions, storage
from deskhand.guard.apps import key
from deskhand.guard.decisions import Decisions, KnownCaller, Standing
from deskhand.guard.pause import Pause
from deskhand.guard.policy import Approval, decoded, parse
from deskhand.guard.rules import allowing, own_path, reconcile
from deskhand.model import invalid
from deskhand.model.text import quote, shorten

_NEW_FILE = b"# deskhand's policy. Test it with: deskhand policy check\nversion = 1\n"
_LONGEST_NAME = 200

Edit = Callable[[tomlkit.TOMLDocument], None]


class Change(NamedTuple):
    # In words. Where there are any, the change needs the person's yes.
    loosens: list[str]
    apply: Callable[[], None]


def _edited(edit: Edit) -> tuple[bytes, list[str]]:
    """The policy file after an edit, with its comments, line ends and BOM, and how that widens it."""
    path = own_path()
    old = storage.content_of(path) or _NEW_FILE
    before = parse(path, old)
    document = tomlkit.parse(decoded(path, old).replace("\r\n", "\n"))
    edit(document)
    text = document.as_string().replace("\n", "\r\n" if b"\r\n" in old else "\n")
    new = text.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8")
    return new, reconcile(before, parse(path, new), lambda _: False)[1]


def _of_policy(edit: Edit, also: Sequence[str] = (), note: Callable[[Decisions], None] = lambda _: None) -> Change:
    loosens = list(dict.fromkeys([*also, *_edited(edit)[1]]))

    def apply() -> None:
        with storage.editing():
            content = _edited(edit)[0]
            with decisions.store().edit() as record:
                record.agree(loosens)
                record.edited = time.time(), parse(own_path(), content)
                note(record)
            storage.write(own_path(), content)

    return Change(loosens, apply)


def _listing(names: Sequence[str], onto: str | None) -> Edit:
    """Put apps on one list, or on none, and take them off the other."""
    for name in names:
        if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME or name.startswith("pid:"):
            raise invalid(f"{quote(shorten(name, 60))} cannot name an app in a policy", "See the names: list-apps")
    wanted = {key(name): name.strip() for name in names}

    def edit(document: tomlkit.TOMLDocument) -> None:
        for side in ("allow", "deny"):
            listed = document.setdefault(side, tomlkit.array()) if side == onto else document.get(side, [])
            if side == onto:
                listed.extend([name for each, name in wanted.items() if each not in map(key, listed)])
            else:
                for index in reversed([index for index, name in enumerate(listed) if key(name) in wanted]):
                    del listed[index]

    return edit


def allow(names: Sequence[str], *, for_all: bool = True) -> Change:
    """`for_all` also lifts the Deny that any caller was given for these apps."""
    keys = set(map(key, names))

    def note(record: Decisions) -> None:
        for known in record.callers.values() if for_all else ():
            known.denied_apps = [name for name in known.denied_apps if key(name) not in keys]

    # Asked even if the file has the name already: it may have been written there without the person's yes.
    return _of_policy(_listing(names, "allow"), [*map(allowing, names)], note)


def _withheld(*widenings: str) -> list[str]:
    """Those that are in the file already, but not in force."""
    return [what for what in widenings if what in decisions.store().read().withheld]


def _revoking(names: Sequence[str]) -> Callable[[Decisions], None]:
    def note(record: Decisions) -> None:
        for name in names:
            record.revoked[key(name)] = time.time()
            record.agreed.pop(allowing(name), None)

    return note


def deny(names: Sequence[str]) -> Change:
    return _of_policy(_listing(names, "deny"), note=_revoking(names))


def revoke(names: Sequence[str]) -> Change:
    return _of_policy(
        _listing(names, None), _withheld(*(f"stop denying {key(name)}" for name in names)), note=_revoking(names)
    )


def approval(mode: Approval) -> Change:
    return _of_policy(lambda document: document.update(approval=str(mode)), _withheld(f"set approval to {mode}"))


def standing(known: KnownCaller, new: Standing | None) -> Change:
    """Allow or refuse a caller, or with None forget it."""

    def apply() -> None:
        with decisions.store().edit() as record:
            if new is None:
                record.callers.pop(known.id, None)
            else:
                record.callers.setdefault(known.id, known).standing = new

    what = f"let {known.name} use the desktop" if new else f"forget the answers about {known.name}"
    return Change([] if new is Standing.REFUSED else [what], apply)


def lift_denial(known: KnownCaller, app: str) -> Change:
    def apply() -> None:
        with decisions.store().edit() as record:
            if now := record.callers.get(known.id):
                now.denied_apps = [name for name in now.denied_apps if name != app]

    return Change([f"let {known.name} ask for {app} again"], apply)


def resume() -> Change:
    pause = Pause()
    return Change(["let agents send input again"] * pause.on, pause.end)
