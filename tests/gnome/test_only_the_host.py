"""The extension serves deskhand's host, and no other program on the bus."""

import json
import stat

import pytest

NAME = "org.deskhand.Shell1"


@pytest.mark.parametrize("knows_key", [False, True])
def test_another_program_cannot_list_move_or_close_windows(desk, form, knows_key):
    app = form()
    before = desk.window(app.pid)
    (file,) = (desk.folder / "run").glob("deskhand-shell-*.key")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    given = {"id": before["id"], "frame": [9, 9, 300, 300], "how": "close"}
    given |= {"key": file.read_text()} if knows_key else {}
    for method in ("state", "place", "arrange", "formats"):
        with pytest.raises(AssertionError, match="only deskhand's host"):
            desk.call(NAME, "/org/deskhand/Shell", NAME, "Call", "ssay", method, json.dumps(given), b"")
    assert desk.window(app.pid) == before
    desk("stop")  # a new host is served as well
    app("window", "move", 40, 60)
    assert desk.window(app.pid)["bounds"][:2] == (40, 60)


def test_a_program_that_only_looks_like_a_host_is_refused(desk, tmp_path):
    with open(tmp_path / "screen-00000000.alive", "w"), pytest.raises(AssertionError, match="only deskhand's host"):
        desk.call(NAME, "/org/deskhand/Shell", NAME, "Call", "ssay", "state", '{"key": ""}', b"")
