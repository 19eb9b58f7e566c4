"""The real host in this process, acting on the faked form."""

import asyncio
import os
from pathlib import Path

from deskhand.backends.protocols import Reach
from deskhand.host.callers import agent_of
from deskhand.host.origin import ClientOrigin
from deskhand.host.server import Server
from deskhand.model.errors import DeskhandError
from tests.support.forms import Log
from tests.windows.form_window import faked_form


class App(Log):
    def __init__(self, path, stack, **behaviour):
        super().__init__(path)
        self.form, self.provider = stack.enter_context(faked_form(path, **behaviour))
        self.model, self.run = self.form.model, stack.enter_context(asyncio.Runner()).run
        setting = Server(None).context(agent_of(os.getpid()))
        self.link = ClientOrigin(
            setting, Path(), {"window": "Form fake", "session": path.parent.name, "timeout": 30_000}
        )
        self.backend = self.run(setting.desktop()).backend
        stack.callback(lambda: self.run(self.backend.close()))

    def answer(self, command, **arguments):
        return self.run(self.link.perform(command, arguments))

    def __call__(self, command, **arguments):
        if isinstance(answer := self.answer(command, **arguments), DeskhandError):
            raise answer
        return answer.data | {"text": answer.text}

    def quietly(self, command, **arguments):
        data = self(command, **arguments)
        assert (data["route"], data["disturbed"]) == ("accessibility", [])
        return data["effect"]

    def window(self):
        (window,) = [each for each in self.run(self.backend.windows.windows()) if each.title == "Form fake"]
        return window

    def read(self):
        return self.run(self.backend.accessibility.trees.read(self.window(), [], Reach()))
