"""Whatever reads standard input gives up on input that never ends."""

import subprocess

import pytest

LINES, BLANKS, NO_LINES = ("yes",), ("yes", ""), ("cat", "/dev/zero")


@pytest.mark.parametrize(
    ("source", "command", "limit"),
    [
        *((LINES, command, "64 MB") for command in ("exec -", "run -", "type -", "batch", "secret set a --app b")),
        *((source, command, "1,000 lines") for source in (LINES, BLANKS) for command in ("serve", "mcp")),
        *((NO_LINES, command, "64 MB") for command in ("serve", "mcp")),
    ],
)
def test_endless_input_is_refused(desk, source, command, limit):
    with subprocess.Popen(source, stdout=subprocess.PIPE) as endless:
        done = desk.raw(*command.split(), stdin=endless.stdout, timeout=30)
    said = (done.stdout + done.stderr).decode()[-400:]
    assert done.returncode == 1 and "LIMIT_EXCEEDED" in said and limit in said, said
