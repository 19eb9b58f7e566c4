"""Reading, combining and editing policies. No desktop is needed."""

import asyncio
import json
import os
import pty
import subprocess
import sys

import pytest

from deskhand.guard import audit, confirm_cmd, decisions, edits, rules
from deskhand.guard.apps import App
from deskhand.guard.policy import Approval, Policy, parse
from deskhand.guard.rules import Verdict
from deskhand.model.errors import DeskhandError
from tests.support.desk import DESKHAND

POLICY = '# mine\napproval = "allowlist"  # strict\nallow = [\n  "Mousepad",  # notes\n]\ndeny = ["Thunderbird"]\n'


def verdicts(found, *names):
    return [found.judge(App.of(name))[0] for name in names]


def in_force(home, administrators="", named=None):
    (home / "admin.toml").write_text(administrators)
    (home / "named.toml").write_text(named or "")
    files = rules.Files(home / "admin.toml")
    return files.rules(files.own.read(), None if named is None else home / "named.toml")


@pytest.mark.parametrize(
    "content",
    [
        POLICY.encode(),
        POLICY.encode("utf-8-sig"),
        POLICY.replace("\n", "\r\n").encode("utf-8-sig"),
        POLICY.replace("Mousepad", "MOUSEPAD").replace("Thunderbird", "thunderbird").encode(),
        POLICY.replace("Mousepad", " /usr/bin/mousepad").replace("Thunderbird", "thunderbird.desktop").encode(),
    ],
)
def test_a_policy_means_the_same_however_it_was_saved(home, content):
    (home / "policy.toml").write_bytes(content)
    assert verdicts(in_force(home), "Mousepad", "galculator") == [Verdict.ALLOW, Verdict.REFUSE]
    assert "deny list" in in_force(home).judge(App.of("Thunderbird"))[1]


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        (b'allow = ["a",\n "b"]\n\nalow = [\n"c"]', 4, "no such key"),
        (b'allow = []\r\n[browser]\r\ndeny = ["a"]\r\n', 3, "browser.deny"),
        (b'# one\napproval = "sometimes"', 2, "allow-all"),
        (b'\n\ndeny = "Thunderbird"', 3, "must be a list"),
        (b"deny = []\ndeny = []\n", 2, "overwrite"),
        (b'allow = []\ndeny = ["open\n', 2, "character"),
        (b'allow = []\ndeny = ["open",', 2, "Invalid"),
        (b'\nstop_key = "Escpae"', 2, "one key"),
        ('\napproval =\xa0"ask"'.encode(), 2, "NO-BREAK SPACE"),
        ("deny = [“Zoë”]".encode(), 1, "LEFT DOUBLE QUOTATION MARK"),
        (b"```toml\ndeny = []\n```", 1, "Markdown fence"),
        (rb'deny = ["C:\tools\new.exe"]', 1, "single quotes"),
        (rb'deny = ["C:\Users\me.exe"]', 1, "single quotes"),
        (rb'deny = ["C:\Apps\mail.exe"]', 1, "single quotes"),
        (rb'confirm_cmd = ["C:\bin\ticket.exe"]', 1, "single quotes"),
        (b"version = 2", 1, "version 1"),
        (POLICY.encode("utf-16"), 1, "UTF-8"),
    ],
)
def test_a_fault_names_its_line(home, content, line, said):
    with pytest.raises(DeskhandError) as caught:
        parse(home / "policy.toml", content)
    assert caught.value.code == "POLICY_DENIED"
    assert f"line {line}:" in caught.value.message and said in caught.value.message


def test_further_files_only_tighten(home):
    (home / "policy.toml").write_text('allow = ["a", "b"]\ndeny = ["c"]')
    names, wide = ("a", "b", "c", "d", "xterm"), 'approval = "allow-all"\nallow = ["a", "b", "c", "d", "xterm"]'
    own = [Verdict.ALLOW, Verdict.ALLOW, Verdict.REFUSE, Verdict.ASK, Verdict.REFUSE]
    assert verdicts(in_force(home), *names) == own
    assert verdicts(in_force(home, wide, wide), *names) == own
    assert in_force(home, wide, wide).approval is Approval.ASK
    assert verdicts(in_force(home, 'deny = ["A"]'), "a", "b") == [Verdict.REFUSE, Verdict.ALLOW]
    narrow = in_force(home, named='approval = "allowlist"\nallow = ["b"]')
    assert verdicts(narrow, "a", "b", "d") == [Verdict.REFUSE, Verdict.ALLOW, Verdict.REFUSE]
    with pytest.raises(DeskhandError, match=r"line 2: .*cannot name a confirm_cmd"):
        in_force(home, named='\nconfirm_cmd = ["true"]')


def test_every_kind_of_widening_is_held_back_while_tightening_holds():
    old = Policy(allow=["a"], deny=["b"], confirm_cmd=["judge"], browser={"blocked_urls": ["example.com"]})
    new = Policy(approval="allow-all", allow=["c"], deny=["d"], confirm_cmd=["true"], stop_key="")
    kept, held = rules.reconcile(old, new, lambda _: False)
    assert kept == old.model_copy(update={"allow": (), "deny": ("d", "b")})
    assert len(held) == 6
    assert rules.reconcile(old, new, lambda _: True) == (new, [])


@pytest.mark.parametrize("name", ["XTerm", "gnome-terminal-server", "KeePassXC", "pinentry-gtk-2", "krunner"])
def test_blocked_apps_stay_blocked_under_allow_all_until_named(home, name):
    (home / "policy.toml").write_text('approval = "allow-all"')
    assert verdicts(in_force(home), name, "Mousepad") == [Verdict.REFUSE, Verdict.ALLOW]
    edits.allow([name.lower()]).apply()
    assert verdicts(in_force(home), name) == [Verdict.ALLOW]


def test_edits_keep_comments_line_ends_and_links(home):
    real = home / "dotfiles.toml"
    real.write_bytes((POLICY + "\n[browser]\nblocked_urls = []\n").replace("\n", "\r\n").encode("utf-8-sig"))
    (home / "policy.toml").symlink_to(real)
    edits.allow(["thunderbird", 'odd "name"', "MOUSEPAD"]).apply()
    edits.approval(Approval.ASK).apply()
    saved = real.read_bytes()
    assert saved.startswith(b"\xef\xbb\xbf# mine\r\n") and b"# strict" in saved and b"# notes" in saved
    assert saved.count(b"\n") == saved.count(b"\r\n")
    now = parse(real, saved)
    assert (now.approval, now.allow, now.deny) == ("ask", ("Mousepad", "thunderbird", 'odd "name"'), ())


def test_a_new_key_does_not_land_in_the_last_table(home):
    (home / "policy.toml").write_text('[browser]\nblocked_urls = ["example.com"]')
    edits.deny(["a"]).apply()
    assert in_force(home).own.deny == ("a",)
    assert [in_force(home).blocks(url) for url in ("https://A.example.com./x", "notexample.com")] == [True, False]


def test_a_store_from_a_newer_version_is_left_alone(home):
    store = decisions.store()
    store.path.write_text('{"version": 2}')
    with pytest.raises(DeskhandError, match="newer"):
        edits.deny(["a"]).apply()
    assert store.path.read_text() == '{"version": 2}'


def test_with_no_display_only_a_terminal_loosens(home):
    def run(*words, typed=None):
        ours, theirs = pty.openpty()
        os.write(ours, typed or b"")
        done = subprocess.run(
            [DESKHAND, *words], stdin=theirs if typed else subprocess.DEVNULL, capture_output=True, text=True
        )
        os.close(ours)
        os.close(theirs)
        return done.stdout + done.stderr

    assert "CONFIRM_REQUIRED: could not ask" in run("allow", "xterm")
    assert "CONFIRM_DENIED" in run("allow", "xterm", typed=b"\n")
    assert not (home / "policy.toml").exists()
    assert "allowed: xterm" in run("allow", "xterm", typed=b"y\n")
    assert json.loads(run("policy", "check", "XTerm", "--json"))["data"]["verdict"] == "allow"
    assert {path.stat().st_mode & 0o777 for path in [home / "policy.toml", *(home / "state").iterdir()]} == {0o600}


def test_a_confirm_cmd_that_hangs_or_is_missing_is_a_no():
    for argv, said in (([sys.executable, "-c", "import time; time.sleep(99)"], "no answer"), (["/none"], "not be run")):
        with pytest.raises(DeskhandError, match=said):
            asyncio.run(confirm_cmd.require_yes(argv, {}, 0.2))


def test_the_log_rotates_and_is_read_across_files(home, monkeypatch):
    monkeypatch.setattr(audit, "LARGEST", 1000)
    for number in range(100):
        audit.AuditLog().add({"caller": "a", "command": str(number), "outcome": "ok"})
    assert [entry["command"] for entry in audit.AuditLog().last(25)] == [str(number) for number in range(75, 100)]
    assert len(list((home / "state").glob("log*"))) <= 4
