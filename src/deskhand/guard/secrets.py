"""Secrets by name. The system keyring holds each value together with the place where it may be typed."""

import asyncio
import contextlib
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pydantic

from deskhand.guard.storage import Record, Store
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.phrases import reveals
from deskhand.model.text import printable, quote, shorten

_SERVICE = "deskhand"
MASK = "[secret]"
# Masking a shorter one would blot out ordinary text.
_SHORTEST, _LONGEST = 4, 1024
_USUAL_PORTS = {("http", 80), ("https", 443)}
_UNLOCK_SECONDS, _LOAD_SECONDS = 45, 3

Answer = TypeVar("Answer")


class Place(pydantic.BaseModel):
    app: str
    origin: str | None = None
    stored: float = 0


class Secret(Record, Place):
    value: str = pydantic.Field(repr=False)


class Index(Record):
    """For listing only, which keyrings cannot do. Checks use the keyring's copy."""

    secrets: dict[str, Place] = pydantic.Field(default_factory=dict)


def index() -> Store[Index]:
    return Store("secrets.json", Index)


def origin_of(url: str) -> str | None:
    try:
        parts = urlsplit(url.strip())
        port = "" if parts.port is None or (parts.scheme, parts.port) in _USUAL_PORTS else f":{parts.port}"
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        return None
    # Such pages as data: and about: have no origin: anyone can make one.
    return f"{parts.scheme}://{host}{port}" if parts.scheme and (host or parts.scheme == "file") else None


def _keyring(method: str, *arguments: str) -> Any:
    import keyring  # slow, and seldom needed

    try:
        return getattr(keyring, method)(_SERVICE, *arguments)
    except Exception as error:  # each of its back ends has errors of its own
        raise DeskhandError(
            Code.PERM_DENIED,
            f"the system keyring is missing or locked ({type(error).__name__})",
            "Ask the person to unlock it. On Linux it is a Secret Service, such as gnome-keyring, on the session bus.",
        ) from None


def put(name: str, value: str, app: str, origin: str | None) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        message = f"{quote(shorten(name, 70))} cannot name a secret"
        raise invalid(message, "Use up to 64 letters, digits, _, -, . and @.")
    if not _SHORTEST <= len(value) <= _LONGEST or not value.isprintable():
        raise invalid(f"a secret is one line of {_SHORTEST} to {_LONGEST} characters", "Give it again.")
    place = Place(app=app, origin=origin, stored=time.time())
    with index().edit() as record:
        _keyring("set_password", name, Secret(**place.model_dump(), value=value).model_dump_json())
        record.secrets[name] = place


def remove(name: str) -> None:
    with index().edit() as record:
        if _keyring("get_password", name) is not None:
            _keyring("delete_password", name)
        elif name not in record.secrets:
            raise _unknown(name)
        record.secrets.pop(name, None)


def _unknown(name: str) -> DeskhandError:
    return invalid(f"no secret is named {quote(shorten(name, 70))}", "See the names: deskhand secret list")


async def _in_thread(work: Callable[[], Answer], seconds: float) -> Answer:
    """A locked keyring waits for the person. On the loop's own pool, that would keep the host from ending."""
    outcome: Future[Answer] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wait_for(asyncio.wrap_future(outcome), seconds)


class Vault:
    """A host's view of the secrets: fetches one to type, and keeps them all out of replies."""

    def __init__(self) -> None:
        self._index = index()
        self._loaded: Index | None = None
        self._loading = asyncio.Lock()
        self._forms: list[str] = []

    def _load(self, name: str) -> Secret:
        try:
            secret = Secret.model_validate_json(_keyring("get_password", name) or "")
        except pydantic.ValidationError:
            raise _unknown(name) from None
        self.hide(secret.value)
        return secret

    def hide(self, value: str) -> None:
        """Mask a value from now on, in each form in which deskhand prints text."""
        if len(value) >= _SHORTEST:
            self._forms = sorted({*self._forms, value, quote(value)[1:-1], printable(value)}, key=len, reverse=True)

    async def fetch(self, name: str) -> Secret:
        try:
            return await _in_thread(lambda: self._load(name), _UNLOCK_SECONDS)
        except TimeoutError:
            raise DeskhandError(Code.PERM_DENIED, "the keyring stayed locked", "Ask the person to unlock it.") from None

    async def load_secrets(self) -> None:
        """Load every secret in order to mask it. An app may still show one that an earlier host typed."""

        def load_all() -> None:
            for name in listed.secrets:
                try:
                    self._load(name)
                except DeskhandError as error:
                    if error.code is Code.PERM_DENIED:
                        return

        listed = self._index.read()
        if listed.secrets and listed is not self._loaded:
            async with self._loading:
                if listed is not self._loaded:
                    with contextlib.suppress(TimeoutError):
                        await _in_thread(load_all, _LOAD_SECONDS)
                    self._loaded = listed

    def mask_ocr(self, recognized: str) -> str:
        return MASK if any(reveals(recognized, form) for form in self._forms) else recognized

    def masked(self, value: Any) -> Any:
        if not self._forms:
            return value
        if isinstance(value, str):
            for form in self._forms:
                value = value.replace(form, MASK)
        elif isinstance(value, dict):
            return {name: each if name == "base64" else self.masked(each) for name, each in value.items()}
        elif isinstance(value, list | tuple):
            return [self.masked(each) for each in value]
        return value
