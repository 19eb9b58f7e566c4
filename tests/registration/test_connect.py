import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.model.errors import DeskhandError
from deskhand.registration import jsonc
from deskhand.registration.clients import CLIENTS
from deskhand.registration.entry import register
from deskhand.registration.settings import Settings
from tests.support.desk import DESKHAND

# From each client's own documentation.
FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "grok": (".grok/config.toml", "mcp_servers"),
}
COMMENTED = """// Mine, for Zoë.
{
\t"url": "https://example.org/*not a comment*/", /* a } here */
\t"mcpServers": {
\t\t"other": {"command": "x", "args": ["a,]",],} // the last one
\t},
\t"size": 1.50,
}
"""
TOML = """# Mine, for Zoë.
model = 'm'   # aligned

[mcp_servers.other]
command = "x"

[profiles.deep]
size = 1.50
"""


@pytest.fixture
def connect(tmp_path):
    def run(*words, **environment):
        environment = {"HOME": str(tmp_path), "DESKHAND_HOME": os.environ["DESKHAND_HOME"]} | environment
        return subprocess.run([DESKHAND, "connect", *words], env=environment, capture_output=True, text=True)

    return run


def connected(path, client, content, desktop=None):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    settings = Settings.read(path)
    if register(settings, CLIENTS[client], desktop):
        settings.save()
    return path.read_bytes()


def only_gained(before, after):
    rest = iter(after)
    return all(each in rest for each in before)


@pytest.mark.parametrize("client", FILES)
def test_each_client_gets_an_entry_in_its_own_file_and_form(connect, tmp_path, client):
    name, table = FILES[client]
    assert connect(client, DISPLAY=":71").returncode == 0
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [tmp_path / name]
    entry = (tomllib if name.endswith(".toml") else json).loads((tmp_path / name).read_text())[table]["deskhand"]
    if client == "opencode":
        assert (entry["type"], entry["command"]) == ("local", [DESKHAND, "mcp"])
    else:
        assert (entry.get("type", "stdio"), entry["command"], entry["args"]) == ("stdio", DESKHAND, ["mcp"])
    assert entry["environment" if client == "opencode" else "env"]["DISPLAY"] == ":71"


@pytest.mark.parametrize(
    ("there", "written"), [([], "own"), (["own"], "own"), (["own", "usual"], "own"), (["usual"], "usual")]
)
def test_the_packaged_claude_app_gets_the_file_that_it_reads(connect, tmp_path, there, written):
    (package := tmp_path / "Local/Packages/Claude_pzs8sxrjxfjjc").mkdir(parents=True)
    usual = tmp_path / FILES["claude-desktop"][0]
    files = {"own": package / "LocalCache/Roaming/Claude" / usual.name, "usual": usual}
    for name in there:
        files[name].parent.mkdir(parents=True)
        files[name].write_text("{}")
    assert connect("claude-desktop", LOCALAPPDATA=str(tmp_path / "Local")).returncode == 0
    assert [name for name, file in files.items() if file.exists() and "deskhand" in file.read_text()] == [written]


def test_codex_keeps_its_own_timeout_and_gemini_s_user_hears_of_trusted_folders(connect):
    assert "tool_timeout_sec" not in tomllib.loads(connect("codex", "--print").stdout)["mcp_servers"]["deskhand"]
    assert "trusted" in connect("gemini").stdout


def test_the_manual_s_commands(connect, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/guides/connect.md").read_text()
    said = [connect(*words.split()).stdout for words in re.findall(r"^deskhand connect ([^#\n]+)", manual, re.M)]
    assert "mcp" in tomllib.loads(said[1])["mcp_servers"]["deskhand"]["args"]
    assert not (tmp_path / ".codex").exists()
    cursor = json.loads((tmp_path / ".cursor/mcp.json").read_text())
    assert cursor["mcpServers"]["deskhand"]["env"]["DESKHAND_DESKTOP"] == "default"
    written = (tmp_path / ".claude.json").stat()
    assert "already" in connect("Claude Code").stdout
    assert (tmp_path / ".claude.json").stat().st_ino == written.st_ino
    assert all(f"`~/{name}`" in manual for name, _ in FILES.values())


@pytest.mark.parametrize(("client", "name", "text"), [("gemini", "a.json", COMMENTED), ("codex", "a.toml", TOML)])
def test_all_else_stays_byte_for_byte_however_the_file_was_saved(tmp_path, client, name, text):
    path = tmp_path / name
    clean = connected(path, client, text)
    assert only_gained(text.encode(), clean)
    assert list(Settings.read(path).table(FILES[client][1])) == ["other", "deskhand"]
    assert connected(path, client, clean) == clean
    for saved in (
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: content.replace("ë".encode(), b"\xeb"),
    ):
        assert connected(path, client, saved(text.encode())) == saved(clean)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[("a.json", text) for text in ("", "// nothing yet", "{}", '{"a":1}', '{"mcpServers":{ // none\n}}')],
        ("a.json", '{"mcpServers": {"a": {}},\r\n"mcpServers": {"b": {}}\n}'),
        ("a.toml", 'mcp_servers = { other = { command = "x" } }\nlimit = nan'),
        ("a.toml", 'mcp_servers.other.command = "x"\nmodel = "m"\n[tui]\nx = 1'),
        ("a.toml", '[mcp_servers.a]\ncommand = "x"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "y"'),
        ("a.toml", "[mcp_servers]\n# none yet"),
    ],
)
def test_unusual_layouts(tmp_path, name, text):
    client = "codex" if name.endswith(".toml") else "gemini"
    assert only_gained(text.replace(" ", "").encode(), connected(tmp_path / name, client, text))
    assert Settings.read(tmp_path / name).table(FILES[client][1], "deskhand")["args"][-1] == "mcp"


def test_an_old_entry_is_brought_up_to_date_and_keeps_its_owner_s_additions(tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":71")
    old = """{"mcpServers": {"deskhand": {
      "command": "uvx", // how I start it
      "args": ["deskhand", "mcp", "--tools", "all"],
      "env": {"DISPLAY": ":5", "LANG": "de", /* mine */ "WAYLAND_DISPLAY": "gone"},
      "trust": true
    }}}"""
    new = connected(tmp_path / "a.json", "gemini", old).decode()
    entry = json.loads(new.replace("// how I start it", "", 1).replace("/* mine */", "", 1))["mcpServers"]["deskhand"]
    assert "// how I start it" in new and "/* mine */" in new
    assert Path(entry["command"]).is_file() and entry["args"][-3:] == ["mcp", "--tools", "all"] and entry["trust"]
    assert entry["env"] == {"DISPLAY": ":71", "LANG": "de", "DESKHAND_HOME": os.environ["DESKHAND_HOME"]}


def test_what_the_next_login_changes_is_not_written_down(tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":71")
    monkeypatch.setenv("XAUTHORITY", str(tmp_path / "xauth_Xy12"))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/dbus-Xy12")
    for client, (name, _) in FILES.items():
        written = connected(tmp_path / Path(name).name, client, "")
        assert b"XAUTHORITY" in written and (b"Xy12" in written) == (client == "claude-desktop")


def test_a_policy_file_goes_into_the_entry(connect, tmp_path):
    for name in ("first.toml", "second.toml"):
        (tmp_path / name).touch()
        connect("cursor", "--policy", f"~/{name}")
    assert connect("cursor", "--policy", "~/missing.toml").returncode == 1
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["deskhand"]
    assert entry["args"] == ["mcp", "--policy", str(tmp_path / "second.toml")]


def test_opencode_s_newer_layout_is_followed(connect, tmp_path):
    path = tmp_path / "opencode/opencode.jsonc"
    path.parent.mkdir()
    path.write_text('{"mcp": {"servers": {}}}')
    connect("opencode", XDG_CONFIG_HOME=str(tmp_path))
    assert list(json.loads(path.read_text())["mcp"]["servers"]) == ["deskhand"]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.json", b'{\n// c\n"a": 1\n"b": 2}', "line 4"),
        ("a.json", b"[]", "top level"),
        ("a.json", b'{"mcpServers": []}', "mcpServers"),
        ("a.json", "{}".encode("utf-16"), "UTF-8"),
        ("a.json", b"[" * 100_000, "recursion"),
        ("a.toml", b"a = 1\nb = \n", "line 2"),
        ("a.toml", "a =\xa01".encode(), "NO-BREAK SPACE"),
        ("a.json", b"```json\n{}\n```", "Markdown fence"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_left_alone(tmp_path, name, content, why):
    with pytest.raises(DeskhandError, match=why):
        connected(tmp_path / name, "codex" if name.endswith(".toml") else "gemini", content)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]


def test_errors_reach_the_command_line_as_messages(connect, tmp_path):
    (tmp_path / ".claude.json").write_text("{oops")
    broken, unknown = connect("claude-code"), connect("emacs")
    assert (broken.returncode, unknown.returncode) == (1, 2)
    assert broken.stderr.startswith(f"IO_ERROR: {tmp_path}/.claude.json") and "'opencode'" in unknown.stderr


def test_a_link_stays_a_link_and_the_mode_stays(tmp_path):
    real, link = tmp_path / "real", tmp_path / "a.json"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    connected(link, "cursor", "{}")
    assert link.is_symlink() and b"deskhand" in real.read_bytes() and real.stat().st_mode & 0o777 == 0o640


NAMES = st.sampled_from(["a", "b", '/*"', "//,}"])
VALUES = st.recursive(
    st.integers() | NAMES, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=8
)
GAPS = st.sampled_from(["", " ", "\n  ", ' // ",}\n', "/* {, */"])


@given(st.dictionaries(NAMES, VALUES), st.lists(NAMES, min_size=1, max_size=3), st.none() | VALUES, GAPS)
def test_any_member_of_any_document_can_be_set_or_removed(document, path, value, gap):
    text = json.dumps(document, indent=0).replace("\n", gap)
    table = document
    for name in path[:-1]:
        if not isinstance(table.get(name), dict):
            table = {} if value is None else table
            table[name] = {}
        table = table[name]
    table.pop(path[-1], None)
    table |= {} if value is None else {path[-1]: value}
    assert jsonc.loads(jsonc.put(text, tuple(path), value)) == document


def test_trace_stays_in_the_entry_until_it_is_turned_off(connect, tmp_path):
    def arguments(*flags):
        assert connect("cursor", *flags).returncode == 0
        return json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["deskhand"]["args"]

    assert arguments("--trace") == arguments("--trace") == arguments() == ["mcp", "--trace"]
    assert arguments("--no-trace") == ["mcp"]
    assert "Give one of them" in connect("cursor", "--trace", "--no-trace").stderr
