"""One client's calls on their way to `dispatch`, with its default options and its confinement."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from deskhand import commands
from deskhand.engine.call import ORIGIN, Call
from deskhand.engine.desktop import Desktop
from deskhand.engine.result import Result
from deskhand.host import confinement
from deskhand.host.dispatch import HostContext, Request, as_deskhand_error, dispatch
from deskhand.model import Code, DeskhandError, invalid
from deskhand.registry import Command, Place
from deskhand.registry.help import unknown
from deskhand.registry.parameters import chosen


@dataclasses.dataclass(frozen=True, slots=True)
class ClientOrigin:
    context: HostContext
    folder: Path
    # Shared options, for the calls that do not give their own.
    defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    confined: bool = False
    files: Path | None = None
    takes_text_only: bool = False
    listener: Callable[[str], None] | None = None
    # The command that is running.
    command: Command | None = None

    def path(self, call: Call, given: str) -> Path:
        if not self.confined:
            return call.folder / Path(given).expanduser()
        if self.command and self.command.paths_for_app:
            return confinement.path_for_app(call.folder, given)
        return confinement.path_for_deskhand(call.session.folder, self.files, given)

    def address(self, call: Call, url: str) -> str:
        if self.confined and url != "about:blank":
            confinement.file_or_address(call.folder, url)
        return url

    def opens(self, file: Path) -> bool:
        return self.files is not None and file.is_relative_to(self.files.resolve())

    def progress(self, message: str) -> None:
        if self.listener:
            self.listener(message)

    def within(self, call: Call) -> "ClientOrigin":
        options = {
            name: value
            for name, value in chosen(call.options).items()
            if name not in ("timeout", "screenshot", "expect")
        }
        return dataclasses.replace(self, defaults=options, takes_text_only=False)

    def confine(self, files: Path | None) -> "ClientOrigin":
        if self.confined:
            return self
        if files and not files.is_dir():
            raise DeskhandError(Code.IO_ERROR, f"{files} is not a folder", "Give --files a folder that exists.")
        return dataclasses.replace(self, confined=True, files=files, folder=files or self.folder)

    def request(self, name: str, arguments: Mapping[str, Any]) -> Request:
        command = commands.named(name)
        if not command:
            raise unknown(name)
        if self.command and not command.can_be_step:
            raise invalid(f"{command.name} cannot be a step of {self.command.name}", "Send it as a call of its own.")
        if not (self.command and command.name in self.command.may_run):
            confinement.admit(command, arguments, confined=self.confined)
        shared = {each.name: self.defaults[each.name] for each in command.options if each.name in self.defaults}
        if command.place is not Place.DESKTOP:  # it would otherwise go by the host's environment
            shared["desktop"] = self.context.host.facts()["desktop"]
        given = {name: value for name, value in arguments.items() if value is not None}
        return Request(command, *command.bind(shared | given), self.folder)

    async def perform(
        self, name: str, arguments: Mapping[str, Any], *, text_only: bool = False
    ) -> Result | DeskhandError:
        try:
            request = self.request(name, arguments)
        except Exception as error:
            return as_deskhand_error(error)
        return await (dataclasses.replace(self, takes_text_only=True) if text_only else self).send(request)

    async def send(self, request: Request) -> Result | DeskhandError:
        context = dataclasses.replace(self.context, desktop=self._confined_desktop) if self.confined else self.context
        token = ORIGIN.set(dataclasses.replace(self, command=request.command))
        try:
            return await dispatch(request, context)
        finally:
            ORIGIN.reset(token)

    async def _confined_desktop(self) -> Desktop:
        return confinement.installed_only(await self.context.desktop())
