"""The real host in this process, with no socket and nobody to ask."""

import asyncio
import os
import plistlib

import pytest

from deskhand.engine.result import Result
from deskhand.guard.rules import own_path
from deskhand.host.callers import agent_of
from deskhand.host.origin import ClientOrigin
from deskhand.host.server import Server
from deskhand.model.errors import DeskhandError


class Host:
    def __init__(self, folder):
        self.folder, self.runner = folder, asyncio.Runner()
        self.policy("")
        self.server = Server(None)
        self.link = ClientOrigin(self.server.context(agent_of(os.getpid())), folder)

    def policy(self, more):
        own_path().parent.mkdir(parents=True, exist_ok=True)
        own_path().write_text(f'approval = "allow-all"\n{more}\n')

    def answer(self, command, /, **arguments):
        return self.runner.run(self.link.perform(command, arguments))

    def result(self, command, /, **arguments):
        if not isinstance(answer := self.answer(command, **arguments), Result):
            raise answer
        return answer

    def __call__(self, command, /, **arguments):
        return self.result(command, **arguments).data

    def fails(self, code, command, /, **arguments):
        with pytest.raises(DeskhandError) as caught:
            self(command, **arguments)
        assert caught.value.code == code, caught.value
        return caught.value

    def install(self, name, identifier):
        bundle = self.folder / "Applications" / f"{name}.app"
        (bundle / "Contents").mkdir(parents=True)
        (bundle / "Contents/Info.plist").write_bytes(plistlib.dumps({"CFBundleIdentifier": identifier}))
        return bundle

    def close(self):
        if desktop := self.server._desktop:
            self.runner.run(desktop.backend.close())
        self.runner.close()
