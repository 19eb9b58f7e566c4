"""A call's log reaches its caller through every front."""

import json
import re

import pytest

from deskhand import DeskhandError, Desktop
from tests.support.mcp import connected, server
from tests.support.serving import Served

WAITED = r"\d+ ms: waited \d+ ms for "
# Long enough for a second try on a busy machine.
MISSING = {"target": "Missing", "timeout": 1500}
CLICK = "desktop.click('Missing', timeout=1500{})"


def has_wait(log):
    return any(re.search(WAITED, line) for line in log)


def test_every_error_has_it(desk, form):
    form()("snapshot")

    def error(*words):
        return json.loads(desk.raw("--json", *words).stdout)["error"]

    assert has_wait(error("click", "Missing", "--timeout", 1500)["log"])
    assert error("no-such-command")["log"] == []
    assert has_wait(line for line in error("run", CLICK.format(""))["log"] if line.startswith("click: "))
    (step,) = desk.data("batch", json.dumps([{"command": "click", "args": MISSING}]))["results"]
    assert has_wait(step["error"]["log"])
    with Served(desk) as served:
        assert has_wait(served({"action": "click", **MISSING})["error"]["log"])
    with Desktop(desk.name, session=desk.session) as desktop, pytest.raises(DeskhandError) as raised:
        desktop.click(**MISSING)
    assert has_wait(raised.value.log) and "waited" not in str(raised.value).partition("\n")[2]


def test_only_verbose_prints_it(desk, form):
    form()("snapshot")
    steps = json.dumps([{"command": "click", "args": MISSING}])
    for words in (["click", "Missing", "--timeout", 1500], ["run", CLICK.format("")], ["batch", steps]):
        quiet, loud = (desk.raw(*words, *flags) for flags in ([], ["--verbose"]))
        assert b"log:" not in quiet.stdout + quiet.stderr
        assert len(re.findall(WAITED, (loud.stdout + loud.stderr).decode())) == 1
    quiet = ("wait", "--text", "Press")
    assert "log" not in desk(*quiet) and desk(*quiet, "--verbose")["log"] == []
    assert desk.text(*quiet, "--verbose").endswith("\nlog: empty\n")


def test_a_scripts_step_can_be_verbose_over_mcp(desk, form):
    form()("snapshot")
    with connected(server(desk)) as agent:

        def run(code):
            return agent.raw("run", code=code, session=desk.session).content[0].text

        assert re.search(WAITED, run(CLICK.format(", verbose=True")))
        assert re.search(r"line 1: check .*: confirmed\nlog:", run("desktop.check('Paid', verbose=True)\npass"))
        assert "log:" not in run("desktop.uncheck('Paid')") + run(CLICK.format(""))
