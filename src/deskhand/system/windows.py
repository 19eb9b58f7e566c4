"""Windows."""

import asyncio
import contextlib
import ctypes
import os
import signal
import subprocess
import time
from asyncio.windows_utils import PipeHandle
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR
from pathlib import Path
from typing import Any

import psutil

from deskhand.system import authenticode, thin_windows, tokens
from deskhand.system.facts import Accept, Showcase, Signature
from deskhand.system.win32 import Library, must

LAUNCHERS = frozenset({"cmd", "powershell", "conhost", "py", "pyw", "winpty", "winpty-agent", "shim", "forfiles"})
BLOCKED = {
    "a terminal": "powershell_ise wt openconsole mintty conemu* cmder putty* wsl bash git-bash mobaxterm*",
    "a run dialog": """run-dialog searchhost searchapp searchui startmenuexperiencehost taskmgr powertoys.powerlauncher
        microsoft.cmdpal.ui flow.launcher""",
    "a password manager": "roboform* keeper* microsoft.credentialmanager",
    "an authentication dialog": "consent credentialuibroker logonui lockapp microsoft.aad.brokerplugin credwiz",
    "a screen-sharing dialog": "quickassist msra teamviewer* anydesk rustdesk",
    "the system's settings": """systemsettings* windows.immersivecontrolpanel* control control-panel mmc regedit
        regedt32 msconfig sechealthui useraccountcontrolsettings systemproperties* netplwiz
        rundll32 optionalfeatures""",
}
SHOWCASE = Showcase("notepad", calculator="calc")

_kernel, _security = Library("kernel32"), Library("advapi32")
CreateNamedPipe = _kernel("CreateNamedPipeW", HANDLE, LPCWSTR, *[DWORD] * 6, c_void_p)
GetNamedPipeClientProcessId = _kernel("GetNamedPipeClientProcessId", BOOL, HANDLE, c_void_p)
CreateDirectory = _kernel("CreateDirectoryW", BOOL, LPCWSTR, c_void_p)
ParseDescriptor = _security(
    "ConvertStringSecurityDescriptorToSecurityDescriptorW", BOOL, LPCWSTR, DWORD, c_void_p, c_void_p
)

PIPE_ACCESS_DUPLEX, FILE_FLAG_OVERLAPPED = 0x3, 0x40000000
PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES = 0x8, 255
SDDL_REVISION_1 = 1
_BUFFER = 1 << 16
_REPLACE_SECONDS = 2
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class SECURITY_ATTRIBUTES(ctypes.Structure):
    _fields_ = (("nLength", DWORD), ("lpSecurityDescriptor", c_void_p), ("bInheritHandle", BOOL))


@contextlib.contextmanager
def _owner_only(inheritance: str = "", label: str = "") -> Iterator[SECURITY_ATTRIBUTES]:
    me, descriptor = tokens.user(), c_void_p()
    must(ParseDescriptor(f"O:{me}D:P(A;{inheritance};FA;;;{me}){label}", SDDL_REVISION_1, byref(descriptor), None))
    try:
        yield SECURITY_ATTRIBUTES(ctypes.sizeof(SECURITY_ATTRIBUTES), descriptor, False)
    finally:
        tokens.LocalFree(descriptor)


def _streams(pipe: PipeHandle) -> Streams:
    """asyncio has no public way to adopt a pipe, and those that it makes itself are open to others."""
    loop: Any = asyncio.get_running_loop()
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    return reader, asyncio.StreamWriter(loop._make_duplex_pipe_transport(pipe, protocol), protocol, reader, loop)


class Listener:
    def __init__(self, address: str, accept: Accept) -> None:
        self._address = address
        self._accept = accept
        self._serving: set[asyncio.Task[None]] = set()
        self._waiting = self._instance()
        self._task = asyncio.create_task(self._run())

    def _instance(self) -> PipeHandle:
        # Without the label, any program of this user's could have an elevated host act for it.
        label = "S:(ML;;NWNR;;;HI)" if tokens.integrity() >= tokens.SECURITY_MANDATORY_HIGH_RID else ""
        with _owner_only(label=label) as attributes:
            handle = CreateNamedPipe(
                self._address,
                PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED,
                PIPE_REJECT_REMOTE_CLIENTS,
                *(PIPE_UNLIMITED_INSTANCES, _BUFFER, _BUFFER, 0, byref(attributes)),
            )
            must(handle != HANDLE(-1).value)
        pipe = PipeHandle(handle)
        if tokens.owner(handle) != tokens.user():  # every instance has the owner and the rights of the first
            pipe.close()
            raise PermissionError(f"{self._address} belongs to another user")
        return pipe

    async def _run(self) -> None:
        loop: Any = asyncio.get_running_loop()
        while True:
            with contextlib.suppress(OSError):  # the client has left already, which its first read will show
                await loop._proactor.accept_pipe(self._waiting)
            # The next instance comes first, so that the name never vanishes.
            pipe, self._waiting = self._waiting, self._instance()
            task = asyncio.create_task(self._accept(*_streams(pipe)))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)

    def withdraw(self) -> None:
        """Stop new clients from finding it."""
        self._task.cancel()
        self._waiting.close()

    close = withdraw


async def listen(address: str, accept: Accept) -> Listener:
    return Listener(address, accept)


async def connect(address: str) -> Streams:
    return _streams(PipeHandle(await asyncio.to_thread(thin_windows.open_pipe, address)))


def client_pid(client: asyncio.StreamWriter) -> int | None:
    """As the kernel knows it. The pipe admits no other user."""
    pid = DWORD()
    return pid.value if GetNamedPipeClientProcessId(client.get_extra_info("pipe").handle, byref(pid)) else None


def signature(pid: int, path: str) -> Signature | None:
    if not (signer := authenticode.signer(path)):
        return None
    product, original = authenticode.described(path, "ProductName", "OriginalFilename")
    return Signature(signer, f"{product}/{original or os.path.basename(path)}".lower())


def make_private(folder: Path) -> None:
    """Make a folder, if there is none, that is closed to other users. What is put in it inherits that."""
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _owner_only("OICI") as attributes:
            must(CreateDirectory(str(folder), byref(attributes)) or folder.is_dir())


def replace(draft: str | Path, path: Path) -> None:
    """Windows refuses for as long as another process is reading either file."""
    limit = time.monotonic() + _REPLACE_SECONDS
    while time.monotonic() < limit:
        with contextlib.suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.005)
    return os.replace(draft, path)


def on_termination(stop: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))


def detach(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its console, and shows no console of its own."""
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return subprocess.Popen(argv, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
    except PermissionError:  # this process is in a job that keeps all it starts, so that one ends with the job
        return subprocess.Popen(argv, creationflags=flags, **options)


def end_group(pid: int) -> None:
    """Kill a process with all that it started."""
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in [*first.children(recursive=True), first]:
            with contextlib.suppress(psutil.Error):
                process.kill()
