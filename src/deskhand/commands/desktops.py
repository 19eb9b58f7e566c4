"""Private desktops: screens of the agent's own, which no person sees."""

from typing import Annotated, Any

from deskhand import desktops, places
from deskhand.desktops import homes
from deskhand.folders import run_folder
from deskhand.guard.takeover import Takeover
from deskhand.guard.ui_client import persons_ui
from deskhand.model.errors import no_display
from deskhand.model.text import quote
from deskhand.registry import About, Call, Kind, Place, Result, command
from deskhand.system.starting import start_module
from deskhand.waiting import retry

Name = Annotated[str | None, About("Default: that of --desktop, else `default`.")]


def _name(call: Call, name: str | None) -> str:
    return name or places.private_name(call.options.desktop) or places.DEFAULT_DESKTOP


def _facts(desktop: desktops.PrivateDesktop) -> dict[str, Any]:
    environment = desktop.environment
    plain = {"name": desktop.name, "size": desktop.size, "pid": desktop.pid}
    return plain | {"display": environment["DISPLAY"], "home": environment["HOME"], "environment": environment}


def _line(desktop: desktops.PrivateDesktop) -> str:
    return f"{desktop.name}: {desktop.size} on {desktop.environment['DISPLAY']}"


def _with_kept(data: dict[str, Any], text: str, kept: list[homes.Kept]) -> Result:
    facts = [{"desktop": each.desktop, "home": str(each.home)} for each in kept]
    return Result(data | {"kept": facts}, "\n".join([text, *(each.tell() for each in kept)]))


@command(Kind.ADMIN, "desktop start", place=Place.CLIENT, only_on="linux")
async def desktop_start(
    call: Call, name: Name = None, *, size: Annotated[str, About("WIDTHxHEIGHT.")] = desktops.DEFAULT_SIZE
) -> Result:
    """Start a private desktop, unless it runs already. Its apps get a HOME of their own.

    They cannot reach the hidden files and folders of your HOME, but can reach your other files and the network.
    """
    desktop = desktops.start(_name(call, name), size)
    text = f"{_line(desktop)}\nUse it with --desktop {desktop.name}"
    return _with_kept(_facts(desktop), text, homes.untold(desktop.name))


@command(Kind.ADMIN, "desktop stop", place=Place.CLIENT, only_on="linux")
async def desktop_stop(call: Call, name: Name = None) -> Result:
    """Stop a private desktop with all its apps, and say where the files saved in its HOME are kept."""
    desktop = desktops.find(name := _name(call, name))
    if desktop:
        if (takeover := Takeover(name)).on:
            raise takeover.refusal()
        desktops.stop(desktop)
    kept = homes.untold(name) or ([] if desktop else homes.kept(name)[-1:])
    text = f"stopped {name}" if desktop else f"{name} was not running"
    return _with_kept({"name": name, "stopped": bool(desktop)}, text, kept)


@command(Kind.ADMIN, "desktop view", place=Place.CLIENT, timeout=60_000, only_on="linux")
async def desktop_view(call: Call, name: Name = None) -> Result:
    """Open a live window on a private desktop, in which the person can take over and hand back."""
    name = desktops.require(_name(call, name)).name
    instead = f"Run it in a graphical session, or take a picture: deskhand screenshot --screen --desktop {name}"
    if not (ui := persons_ui()):
        raise no_display("there is no display to show the view on", instead)
    log = run_folder() / f"{places.host_key(name)}.view.log"
    process = start_module("deskhand.ui.view", [name], ui.environment, log)
    async for _ in retry("the live view"):
        if (opened := "shown" in log.read_text(errors="replace").split("\n")) or process.returncode == 0:
            return Result(
                {"name": name, "opened": opened}, f"the view of {name} {'is' if opened else 'was already'} open"
            )
        if process.returncode is not None:
            break
    process.kill()
    output = log.read_text(errors="replace").strip()[-300:]
    raise no_display(f"the view did not open: {quote(output)}", instead)


@command(Kind.ADMIN, "desktop list", place=Place.CLIENT, only_on="linux")
async def desktop_list(call: Call) -> Result:
    """List the private desktops that run, and the files kept from those that have ended."""
    running = desktops.running()
    text = "\n".join(map(_line, running)) or "no private desktop runs"
    return _with_kept({"desktops": [*map(_facts, running)]}, text, homes.kept())
