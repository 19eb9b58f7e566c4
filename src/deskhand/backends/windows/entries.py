"""The installed apps: the Start menu's shortcuts, and the Store's packages."""

import contextlib
import ctypes
import os
import winreg
from collections.abc import Iterator
from ctypes import byref, c_int, c_long, c_ulong, c_void_p, c_wchar_p
from pathlib import Path

from deskhand.backends.windows.com import ComError, CoTaskMemFree, IUnknown, Method, guid, succeed
from deskhand.model import InstalledApp
from deskhand.system.tokens import LocalFree
from deskhand.system.win32 import Library, must

_shell, _installer = Library("shell32"), Library("msi")
SHGetKnownFolderItem = _shell("SHGetKnownFolderItem", c_long, c_void_p, c_int, c_void_p, c_void_p, c_void_p)
MsiGetShortcutTarget = _installer("MsiGetShortcutTargetW", c_ulong, *[c_wchar_p] * 4)
MsiGetComponentPath = _installer("MsiGetComponentPathW", c_int, *[c_wchar_p] * 3, c_void_p)
CommandLineToArgv = _shell("CommandLineToArgvW", c_void_p, c_wchar_p, c_void_p)

ShellLink = "00021401-0000-0000-c000-000000000046"
FOLDERID_AppsFolder, BHID_EnumItems = "1e87508d-89c2-42f0-8a7e-645a0f50ca58", "94f60519-2850-4924-aa5a-d15e84868039"
SIGDN_NORMALDISPLAY, SIGDN_PARENTRELATIVEPARSING = 0, 0x80018001
_APP_PATHS = r"Software\Microsoft\Windows\CurrentVersion\App Paths"
INSTALLSTATE_LOCAL = 3
_LONGEST = 4096


class IShellLinkW(IUnknown, iid="000214f9-0000-0000-c000-000000000046"):
    GetPath = Method(3, c_wchar_p, c_int, c_void_p, c_ulong)
    GetWorkingDirectory = Method(8, c_wchar_p, c_int)
    GetArguments = Method(10, c_wchar_p, c_int)


class IPersistFile(IUnknown, iid="0000010b-0000-0000-c000-000000000046"):
    Load = Method(5, c_wchar_p, c_ulong)


class IShellItem(IUnknown, iid="43826d1e-e718-42ee-bc55-a1e261c37bfe"):
    BindToHandler = Method(3, c_void_p, c_void_p, c_void_p, gives="IEnumShellItems")
    GetDisplayName = Method(5, c_ulong, gives=c_void_p)

    def name(self, kind: int) -> str:
        text = self.GetDisplayName(kind)
        try:
            return ctypes.wstring_at(text)
        finally:
            CoTaskMemFree(text)


class IEnumShellItems(IUnknown, iid="70629033-e363-4a28-a567-0db78006e6d7"):
    Next = Method(3, c_ulong, c_void_p, gives=c_ulong)


def is_from_store(app: InstalledApp) -> bool:
    return "!" in app.id and not os.path.isabs(app.command[0])


def _split(arguments: str) -> list[str]:
    count = c_int()
    words = must(CommandLineToArgv(f"program {arguments}", byref(count)))
    try:
        return list((c_wchar_p * count.value).from_address(words))[1:]
    finally:
        LocalFree(words)


def _advertised(shortcut: Path) -> str | None:
    """An installer's shortcut may name a component, and have its icon for a path. Empty if that is not installed."""
    product, feature, component, found = (ctypes.create_unicode_buffer(_LONGEST) for _ in range(4))
    if MsiGetShortcutTarget(str(shortcut), product, feature, component):
        return None
    state = MsiGetComponentPath(product.value, component.value, found, byref(c_ulong(_LONGEST)))
    return str(found.value) if state == INSTALLSTATE_LOCAL else ""


def _shortcut(path: Path) -> InstalledApp | None:
    link = IShellLinkW.create(ShellLink)
    target, arguments, folder = (ctypes.create_unicode_buffer(_LONGEST) for _ in range(3))
    IPersistFile.of(link).Load(str(path), 0)
    link.GetPath(target, _LONGEST, None, 0)
    link.GetArguments(arguments, _LONGEST)
    link.GetWorkingDirectory(folder, _LONGEST)
    program = Path(os.path.expandvars(target.value) if (advertised := _advertised(path)) is None else advertised)
    if program.suffix.lower() != ".exe":
        return None
    # With arguments it may start anything, and is not the program's own entry.
    aliases = () if arguments.value else (program.stem,)
    command = str(program), *_split(arguments.value)
    return InstalledApp(path.stem, path.stem, command, aliases, folder=os.path.expandvars(folder.value))


def _shortcuts() -> Iterator[InstalledApp]:
    for base in filter(None, map(os.environ.get, ("APPDATA", "PROGRAMDATA"))):
        for path in sorted(Path(base, "Microsoft/Windows/Start Menu/Programs").rglob("*.lnk")):
            with contextlib.suppress(ComError):
                if app := _shortcut(path):
                    yield app


def _from_store() -> Iterator[InstalledApp]:
    found = c_void_p()
    with contextlib.suppress(ComError):
        succeed(SHGetKnownFolderItem(guid(FOLDERID_AppsFolder), 0, None, guid(IShellItem.iid), byref(found)), "Apps")
        items = IShellItem(found.value or 0).BindToHandler(None, guid(BHID_EnumItems), guid(IEnumShellItems.iid))
        while items.Next(1, byref(found)):
            item = IShellItem(found.value or 0)
            if "!" in (name := item.name(SIGDN_PARENTRELATIVEPARSING)) and "\\" not in name:
                yield InstalledApp(name, item.name(SIGDN_NORMALDISPLAY), (name,), (name.partition("_")[0],))


def installed() -> list[InstalledApp]:
    """Call this on a thread that is ready for COM."""
    return list({app.id: app for app in (*_shortcuts(), *_from_store())}.values())


def registered(program: str) -> str | None:
    """Where an installer has said that a program is, as Office's and the browsers' do in place of the PATH."""
    for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with contextlib.suppress(OSError):
            return os.path.expandvars(winreg.QueryValue(root, rf"{_APP_PATHS}\{program}").strip('"'))
    return None
