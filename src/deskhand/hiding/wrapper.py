"""Restricts this process, and then runs a program in it."""

import marshal
import os
import signal

from deskhand.hiding import landlock, namespace

_METHODS = {"namespace": namespace.restrict, "landlock": landlock.restrict}


def main(channel: int) -> None:
    """Reads its orders from a socket. That closes when the program starts, or is first told why it did not."""
    os.set_inheritable(channel, False)
    with open(channel, "rb", closefd=False) as stream:
        method, paths, argv, environment = marshal.loads(stream.read())
    stage = "hiding"
    try:
        _METHODS[method](*paths)
        stage = "program"
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which a program would inherit
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(argv[0], argv, environment)
    except Exception as error:
        os.write(channel, marshal.dumps((stage, str(error))))
        os._exit(1)
