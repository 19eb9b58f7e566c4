"""Secrets, which an agent can have typed but cannot read."""

import getpass
import sys
from typing import Annotated

from deskhand import frames
from deskhand.guard import secrets
from deskhand.model import invalid, too_much
from deskhand.model.text import bare, quote, shorten
from deskhand.registry import About, Call, Kind, Place, Result, command

Name = Annotated[str, About("The name by which agents ask for it.")]


def _line(name: str, place: secrets.Place) -> str:
    return f"{name}: for {bare(place.app)}" + (f" at {bare(place.origin)}" if place.origin else "")


def _value(name: str) -> str:
    try:
        if sys.stdin.isatty():
            return getpass.getpass(f"Value of {name}: ")
        if len(given := sys.stdin.buffer.read(frames.LARGEST + 1)) > frames.LARGEST:
            raise too_much(f"the input is over {frames.LARGEST >> 20} MB", "Pipe in only the value.")
        return given.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")
    except (UnicodeDecodeError, EOFError):
        raise invalid("no UTF-8 text came on standard input", "Pipe the value in, or type it when asked.") from None


@command(Kind.ADMIN, "secret set", place=Place.CLIENT)
async def secret_set(
    call: Call,
    name: Name,
    *,
    origin: Annotated[str | None, About("In a browser, the site, as in https://example.com.")] = None,
) -> Result:
    """Store a secret in the system keyring, for the app that --app names.

    The value is asked for, or read from standard input. Agents use it with `type --secret NAME`.
    """
    app = (call.options.app or "").strip()
    if not app or app.startswith("pid:"):
        raise invalid("a secret is for one app, by its name", "Name it: secret set NAME --app APP")
    site = None if origin is None else secrets.origin_of(origin)
    if origin is not None and not site:
        raise invalid(f"{quote(shorten(origin, 100))} is not an origin", "Write it as: --origin https://example.com")
    secrets.put(name, _value(name), app, site)
    return Result({"name": name, "app": app, "origin": site}, _line(name, secrets.Place(app=app, origin=site)))


@command(Kind.ADMIN, "secret list", place=Place.CLIENT)
async def secret_list(call: Call) -> Result:
    """List the secrets' names, and where each may be typed."""
    places = secrets.index().read().secrets
    data = [{"name": name, "app": place.app, "origin": place.origin} for name, place in places.items()]
    return Result({"secrets": data}, "\n".join(_line(*each) for each in places.items()) or "no secrets")


@command(Kind.ADMIN, "secret remove", place=Place.CLIENT)
async def secret_remove(call: Call, name: Name) -> Result:
    """Delete a secret from the keyring."""
    secrets.remove(name)
    return Result({"removed": name}, f"removed {name}")
