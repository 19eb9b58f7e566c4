"""Every example in the skill, the MCP tools and the pages on scripts, the library, MCP and many desktops."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import deskhand
from deskhand.fronts.mcp.tools import CORE
from tests.support.desk import DESKHAND, until
from tests.support.mcp import connected

DOCS = Path(__file__).parents[2] / "docs"
SKILL = Path(deskhand.__file__).with_name("SKILL.md")


@pytest.fixture
def environment(new_desk):
    desk = new_desk()
    path = f"{Path(DESKHAND).parent}:{os.environ['PATH']}"
    return os.environ | {"PATH": path, "DESKHAND_DESKTOP": desk.name, "DESKHAND_SESSION": "examples"}


@pytest.fixture
def run(environment, tmp_path):
    def run(*argv):
        done = subprocess.run(argv, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def examples(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def run_page(run, page):
    runners = {"sh": ["sh", "-ec"], "python": [DESKHAND, "run"]}
    return "".join(run(*runners[language], code) for language, code in examples(page))


def holds(file, text):
    return until(lambda: file.exists() and file.read_text() == text)


def test_the_page_on_scripts(run, tmp_path):
    assert "\nELEMENT_NOT_FOUND\n" in run_page(run, DOCS / "guides/scripts.md")
    assert holds(tmp_path / "notes.txt", "Hello, 世界! Again.")


def test_installing_the_skill_in_a_folder(run, tmp_path):
    run(DESKHAND, "skill", "--install", ".claude/skills")
    assert (tmp_path / ".claude/skills/deskhand/SKILL.md").read_text() == SKILL.read_text() == run(DESKHAND, "skill")


def test_the_readme_on_attaching_an_agent(run, environment, tmp_path):
    (attaching,) = [code for _, code in examples(DOCS.parent / "README.md") if "deskhand connect" in code]
    environment["HOME"] = str(tmp_path)
    for name in ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"):
        environment.pop(name, None)
    run("sh", "-ec", attaching)
    assert "deskhand" in json.loads((tmp_path / ".claude.json").read_text())["mcpServers"]
    assert (tmp_path / ".agents/skills/deskhand/SKILL.md").exists()


def test_the_example_policy_is_valid(run, tmp_path):
    (policy,) = [code for language, code in examples(DOCS / "guides/policy.md") if language == "toml"]
    (tmp_path / "policy.toml").write_text(policy)
    assert "Thunderbird" in run("env", f"DESKHAND_HOME={tmp_path}", DESKHAND, "config")


def test_the_skill(run, tmp_path):
    run_page(run, SKILL)
    assert holds(tmp_path / "shopping.txt", "Milk\nBread\nEggs")
    _, front_matter, body = SKILL.read_text().split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front_matter.splitlines())
    assert fields["name"] == "deskhand" and len(fields["description"]) <= 1024 and len(body) < 10_000


@pytest.mark.slow
def test_the_page_on_the_library(run, tmp_path):
    files = []
    for number, (_, code) in enumerate(examples(DOCS / "guides/library.md")):
        files.append(file := tmp_path / f"example_{number}.py")
        file.write_text(code)
        run(sys.executable, *["-m", "pytest"] * ("def test_" in code), file)
    assert holds(tmp_path / "library.txt", "From Python") and holds(tmp_path / "awaited.txt", "one, two, three")
    run(DESKHAND, "run", "-f", next(file for file in files if "deskhand.script" in file.read_text()))
    assert holds(tmp_path / "awaited.txt", "one, two, three, three")

    (wrong := tmp_path / "wrong.py").write_text("import deskhand\ndeskhand.Desktop().app('a').click('b', count='c')\n")
    # The project's own settings and cache, so that only the examples are new to mypy.
    checked = subprocess.run([sys.executable, "-m", "mypy", *files, wrong], cwd=DOCS.parent, capture_output=True)
    (fault,) = [line for line in checked.stdout.decode().splitlines() if ": error: " in line]
    assert "wrong.py:2" in fault and '"count"' in fault


@pytest.mark.slow
def test_the_page_on_many_desktops(tmp_path):
    (code,) = [code for language, code in examples(DOCS / "guides/desktops.md") if language == "python"]
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True, timeout=300)
    for word, line in zip(["one", "two"], said.splitlines(), strict=True):
        given, value, trace = line.split(" ", 2)
        assert given == value == (tmp_path / f"{word}.txt").read_text() == word
        assert (tmp_path / trace).is_file()


def test_the_page_on_mcp_and_the_example_in_the_run_tool(environment, tmp_path):
    ((_, entry),) = examples(DOCS / "reference/mcp.md")
    with connected(json.loads(entry)["mcpServers"]["deskhand"] | {"env": environment, "cwd": tmp_path}) as agent:
        assert "Mousepad: " in agent("look")
        agent("run", code=CORE[0].description.split("\n\n")[1])
    assert holds(tmp_path / "notes.txt", "Hello")
