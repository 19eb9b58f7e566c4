"""The official Python client, on a real `deskhand mcp`."""

import contextlib
import os
import re

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.desk import DESKHAND


def server(desk, *flags):
    return {
        "command": DESKHAND,
        "args": ["mcp", "--desktop", desk.name, *map(str, flags)],
        "env": {"DESKHAND_HOME": os.environ["DESKHAND_HOME"]},
        "cwd": str(desk.home),
    }


class Agent:
    """One chat. As a model does, it passes on the session that a reply has named."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client
        self.session = {}

    def tools(self):
        return self.portal.call(self.client.list_tools)

    def raw(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, self.session | arguments)
        if named := re.match(r'New session. Give session="(.+)"', getattr(result.content[-1], "text", "")):
            self.session = {"session": named[1]}
        return result

    def __call__(self, tool, **arguments):
        """The text of a call that succeeds."""
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text


@contextlib.contextmanager
def connected(parameters, **options):
    client = Client(StdioServerParameters(**parameters), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
