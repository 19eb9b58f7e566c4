"""What a client and a host say to each other: frames of a kind, a length and a payload.

The thin CLI imports this on every call, so it imports nothing.
"""

HEADER = 5
LARGEST = 64 << 20
# While a call runs, the host says this often that it is alive. After so many seconds without, the client gives up.
BEAT_SECONDS, SILENCE_SECONDS = 1, 10

# From the client. A command line's fields are joined by NUL: build, folder, session, format, then the arguments.
COMMAND_LINE = b"A"
INPUT = b"I"
# From the host.
WANT_INPUT = b"W"
STDOUT = b"O"
STDERR = b"E"
EXIT = b"X"
ALIVE = b"L"
# The client is to run the command in its own process.
RUN_LOCALLY = b"Y"
# The host is of another build, and has left so that a new one can start.
OUTDATED = b"R"

# A lasting connection. Each payload is a JSON object, and `host/connections/rpc.py` has their fields.
HELLO = b"H"
CALL = b"C"
CANCEL = b"Z"
# From the host.
READY = b"K"
PROGRESS = b"P"
REPLY = b"D"


def pack(kind: bytes, payload: bytes = b"") -> bytes:
    return kind + len(payload).to_bytes(4, "big") + payload


def unpack(header: bytes) -> tuple[bytes, int]:
    return header[:1], int.from_bytes(header[1:], "big")
