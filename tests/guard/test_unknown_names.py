"""`policy check` says which names match no app."""

import json
import os
import subprocess

from tests.support.desk import DESKHAND


def test_a_name_that_matches_no_app_is_noted(form, tmp_path):
    running = form().launched["window"]["app_name"]
    (tmp_path / "policy.toml").write_text(f'allow = ["Mousepad", "{running}"]\ndeny = ["mouspad"]\n')

    def check(*words):
        environment = os.environ | {"DESKHAND_HOME": str(tmp_path)}
        return subprocess.check_output([DESKHAND, "policy", "check", *words], env=environment, text=True)

    (note,) = [line for line in check().splitlines() if line.startswith("note: ")]
    assert note.endswith("policy.toml: deny: no installed or running app is named mouspad; did you mean mousepad?")
    assert "note: no installed or running app is named Gedti" in check("Gedti")
    assert json.loads(check("Gedti", "--json"))["data"]["unknown_apps"] == ["mouspad", "Gedti"]
    assert json.loads(check(running, "--json"))["data"]["unknown_apps"] == ["mouspad"]
