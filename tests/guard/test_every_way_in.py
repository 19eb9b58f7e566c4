"""Every command of the registry, through every front. A new command is covered by being declared."""

import contextlib
import inspect
import json
import re
import subprocess
import sys

from deskhand import DeskhandError, Desktop, commands
from deskhand.fronts.adapters import anthropic, gemini, openai
from deskhand.model.errors import Code
from deskhand.registry import Kind, Place
from tests.support.serving import Served

APP, TITLE = "Form_gtk3.py", "Private Title"
# `run` and `batch` are fronts here.
REACHING = [
    each
    for each in commands.commands().values()
    if (each.kind is not Kind.ADMIN or each.place is Place.DESKTOP) and each.name not in ("run", "batch")
]
# What may answer though the app is denied, so long as it tells nothing of it. Any other command must be refused.
NO_APP = {
    *("list-apps", "list-windows", "displays", "spaces", "cursor-position", "get-state", "smoke", "isolation"),
    *("clipboard-get", "clipboard-set", "safety-check", "mouse-up", "trace start"),
    *("dock list", "dock click", "shortcuts run", "apple-event"),
}
SAMPLES = {"position": ["9", "9"], "size": ["99", "99"], "region": "0,0,9,9", "text": "a", "property": "value"}
OWN_SAMPLES = {"launch": {"app": "mousepad"}, "is": {"property": "visible"}, "find": {"selector": "button"}}
OWN_SAMPLES["write"] = {"rows": "a", "range": "A1"}
X, Y = 500, 500
VENDOR_SAMPLES = {
    **dict.fromkeys(("x", "y", "start_x", "start_y", "end_x", "end_y"), X),
    **dict.fromkeys(("coordinate", "start_coordinate"), (X, Y)),
    **dict.fromkeys(("direction", "scroll_direction"), "down"),
    "text": "a",
    "key": "a",
    "keys": ["a"],
    "duration": 0,
    "seconds": 0,
    "scroll_amount": 1,
    "scroll_y": 100,
    "region": [0, 0, 9, 9],
    "path": [{"x": X, "y": Y}] * 2,
}
VENDOR_READS = {"screenshot", "take_screenshot", "zoom", "wait", "cursor_position"}
# Nothing is held, so these have nothing to send.
VENDOR_RELEASES = {"left_mouse_up", "mouse_up", "key_up"}
# Runs each command line in a fork, since a new process for each `exec` would take a minute.
FORKING = """
import json, os, sys
import deskhand.commands, deskhand.fronts.cli, deskhand.fronts.cli_start, deskhand.fronts.jsonl
deskhand.commands.named("exec").bind({"request": "{}"})
for line in sys.stdin:
    if os.fork() == 0:
        sys.argv[1:] = json.loads(line)
        try:
            deskhand.fronts.cli.main()
        finally:
            os._exit(0)
    os.wait()
"""


def arguments(command):
    given = {"app": APP}
    for each in command.parameters:
        if each.required or each.name == "text":
            plain = "button" if each.is_target else each.choices[0] if each.choices else 1 if each.is_number else "a"
            given[each.name] = SAMPLES.get(each.name, [plain] * 2 if each.is_list else plain)
    return given | OWN_SAMPLES.get(command.name, {})


def command_line(command):
    given, words = arguments(command), command.name.split()
    for each in command.parameters:
        if each.positional and each.name in given:
            words += given.pop(each.name) if each.is_list else [given.pop(each.name)]
    return words + [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def outcome(reply):
    return reply["error"]["code"] if not reply["ok"] else "ok", json.dumps(reply)


def told(text):
    found = re.match("|".join(Code), text)
    return found[0] if found else "ok", text


class Fronts:
    """Each method gives the outcome and the whole reply of each command, in order."""

    def __init__(self, screen, stack):
        self.screen = screen
        started = {"env": screen.environment}
        pipes = started | {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": screen.home}
        self.forking = stack.enter_context(subprocess.Popen([sys.executable, "-c", FORKING], **pipes))
        self.server = stack.enter_context(subprocess.Popen(screen.argv("mcp", "--tools", "all"), **pipes))
        self.served = {
            name: stack.enter_context(Served(screen, "--adapter", name, **started))
            for name in ("native", "anthropic", "openai", "gemini")
        }
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        self._rpc("initialize", hello)
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=self.server.stdin)

    def _exchange(self, process, message):
        print(json.dumps(message), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    def _rpc(self, method, params):
        return self._exchange(self.server, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def cli(self, wanted):
        return [outcome(json.loads(self.screen.raw("--json", *command_line(each)).stdout)) for each in wanted]

    def script(self, wanted):
        calls = [f"desktop.call({each.name!r}, emit=False, **{arguments(each)!r})" for each in wanted]
        steps = "".join(f"try:\n  r += [str({call})]\nexcept Exception as e:\n  r += [str(e)]\n" for call in calls)
        reply = json.loads(self.screen.raw("--json", "run", f"r = []\n{steps}r").stdout)
        return list(map(told, reply["data"]["value"])) if reply["ok"] else [outcome(reply)] * len(wanted)

    def batch(self, wanted):
        steps = json.dumps([{"command": each.name, "args": arguments(each)} for each in wanted])
        reply = json.loads(self.screen.raw("--json", "batch", steps).stdout)
        return list(map(outcome, reply["data"]["results"] if "data" in reply else [reply] * len(wanted)))

    def mcp(self, wanted):
        calls = [{"name": each.method.rstrip("_"), "arguments": arguments(each)} for each in wanted]
        for command, call in zip(wanted, calls, strict=True):
            if command.kind is Kind.ADMIN:  # its tool takes no app
                call["arguments"].pop("app")
        answers = [self._rpc("tools/call", call) for call in calls]
        replies = [
            each["result"]["content"] if "result" in each else [{"text": each["error"]["message"]}] for each in answers
        ]
        return [told("".join(part.get("text", "") for part in reply)) for reply in replies]

    def exec(self, wanted):
        requests = [json.dumps({"action": each.name, **arguments(each)}) for each in wanted]
        return [outcome(self._exchange(self.forking, ["exec", request])) for request in requests]

    def serve(self, wanted):
        return [outcome(self.served["native"]({"action": each.name, **arguments(each)})) for each in wanted]

    def library(self, wanted):
        def call(command):
            try:
                return "ok", str(desktop.call(command.name, **arguments(command)))
            except DeskhandError as error:
                return told(str(error))

        with self.screen.inside(), Desktop() as desktop:
            return list(map(call, wanted))

    def of_commands(self, wanted):
        for front in (self.cli, self.script, self.batch, self.mcp, self.exec, self.serve, self.library):
            there = [each for each in wanted if front == self.cli or not each.cli_only]
            for command, (code, reply) in zip(there, front(there), strict=True):
                yield front.__name__, command.name, code, reply

    def of_adapters(self):
        for vendor, module in (("anthropic", anthropic), ("openai", openai), ("gemini", gemini)):
            for name, function in module.ACTIONS._functions.items():
                clicks = vendor == "anthropic" and ("click" in name or name == "scroll")
                known = VENDOR_SAMPLES.keys() - {"text", "key"} if clicks else VENDOR_SAMPLES.keys()
                known -= set() if name in ("keypress", "hotkey") else {"keys"}
                fields = {
                    field: VENDOR_SAMPLES[field] for field in inspect.signature(function).parameters.keys() & known
                }
                yield (
                    vendor,
                    name,
                    *outcome(self.served[vendor]({"type" if module is openai else "action": name} | fields)),
                )


def test_every_command_through_every_front_is_guarded(screen):
    form = screen.form(title=TITLE)
    with contextlib.ExitStack() as stack:
        fronts = Fronts(screen, stack)
        assert len(REACHING) > 40

        def others(results, code, spared=()):
            return [each for each in results if each[2] != code and (each[1] not in spared or TITLE in each[3])]

        screen.set_standing("refused", fronts.forking.pid)
        assert others(fronts.of_commands(REACHING), "CALLER_NOT_APPROVED") == []
        assert others(fronts.of_adapters(), "CALLER_NOT_APPROVED", {"key_up"}) == []

        screen.set_standing("allowed", fronts.forking.pid)
        screen.set_policy(f'approval = "allow-all"\ndeny = ["{APP}", "mousepad"]')
        assert others(fronts.of_commands(REACHING), "POLICY_DENIED", NO_APP) == []
        assert others(fronts.of_adapters(), "POLICY_DENIED", VENDOR_READS | VENDOR_RELEASES) == []

        screen.set_policy('approval = "allow-all"')
        screen("pause")
        assert others(fronts.of_commands([each for each in REACHING if each.kind is Kind.INPUT]), "PAUSED") == []
        assert others(fronts.of_adapters(), "PAUSED", VENDOR_READS | {"key_up"}) == []
        assert {each[2] for each in fronts.of_commands([commands.named("snapshot")])} == {"ok"}

        loosening = ["allow", "approval", "revoke", "callers allow", "callers forget", "resume", "secret set"]
        for front in (fronts.script, fronts.batch, fronts.exec, fronts.serve):
            assert {code for code, _ in front(list(map(commands.named, loosening)))} == {"POLICY_DENIED"}
        assert {code for code, _ in fronts.mcp(list(map(commands.named, loosening)))} == {"INVALID_ARGS"}
    assert not form.path.read_text()
