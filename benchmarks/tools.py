"""The tools that are compared, each as an MCP server on the benchmark's desktop."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from tests.support.desk import DESKHAND, SYSTEM_PYTHON

HERE = Path(__file__).parent
PEERS = Path(os.environ.get("BENCH_PEERS") or HERE.parent / ".venv/peers")
_NO_REPORTING = {"DO_NOT_TRACK": "1", "CUA_DRIVER_RS_TELEMETRY_ENABLED": "false", "CUA_DRIVER_RS_UPDATE_CHECK": "false"}


class Server:
    """A bare MCP client, so that next to no time is spent on this side."""

    def __init__(self, argv, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process, self._id = subprocess.Popen(argv, env=environment, text=True, **pipes), 0
        me = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me})
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def _ask(self, method, parameters):
        self._id += 1
        self._send({"id": self._id, "method": method, "params": parameters})
        while (answer := json.loads(self.process.stdout.readline())).get("id") != self._id:
            pass
        return answer["result"]

    def call(self, tool, *, may_fail=False, **arguments):
        """The seconds that a call took, its text, and all of its result."""
        began = time.perf_counter()
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        seconds = time.perf_counter() - began
        text = "\n".join(part["text"] for part in result["content"] if part["type"] == "text")
        if result.get("isError") and not may_fail:
            sys.exit(f"{tool} failed: {text}")
        return seconds, text, result

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def deskhand(desk, *options):
    if desk.private:
        return Server([DESKHAND, "--desktop", desk.name, "mcp", *options], os.environ)
    return Server([DESKHAND, "mcp", *options], desk.environment)


def cua_driver(desk):
    return Server([PEERS / "bin/cua-driver", "mcp", "--direct", "--no-overlay"], desk.environment | _NO_REPORTING)


def xa11y(desk):
    return Server([PEERS / "bin/xa11y", "mcp"], desk.environment | _NO_REPORTING)


class PlainWalk:
    def __init__(self, desk):
        argv = [SYSTEM_PYTHON, HERE / "plain_walk.py"]
        self.process = subprocess.Popen(
            argv, env=desk.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def call(self, pid):
        print(pid, file=self.process.stdin, flush=True)
        seconds, nodes = self.process.stdout.readline().split()
        return float(seconds), int(nodes)

    close = Server.close
