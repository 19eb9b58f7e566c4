"""The Python library: its names, its types and its handles."""

import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import deskhand
import deskhand.script
from deskhand import AsyncDesktop, Code, DeskhandError, Desktop, desktops
from scripts.write_stub import stub
from tests.support.desk import until


def test_the_public_names_are_few():
    names = ["App", "AsyncApp", "AsyncDesktop", "AsyncElement", "Code", "DeskhandError", "Desktop", "Element"]
    assert deskhand.__all__ == [getattr(deskhand, name).__name__ for name in names]
    assert deskhand.script.__all__ == ["desktop", "help", "sleep"]
    assert not hasattr(deskhand, "Client")


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import deskhand; print(*sorted(set(sys.modules) - before))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "deskhand deskhand.version\n"


def test_the_types_are_those_of_the_commands():
    written = Path(deskhand.__file__).parent / "fronts/library/methods.pyi"
    assert written.read_text() == stub(), "run: make reference"


def test_handles_act_on_a_real_app(desk, form, tmp_path, monkeypatch):
    shown = form()
    with Desktop(desk.name) as desktop:
        app = desktop.app(f"pid:{shown.pid}")
        name = app.find('textfield "Name"')
        assert (name.role, name.name) == ("textfield", "Name") and name.ref in repr(name)
        assert 'button "Press"' in app.snapshot() and app.snapshot() == ""
        assert app.set_value(name, "Zoë")["effect"] == "confirmed" and shown.got("name", "Zoë")
        name.press("BackSpace")
        assert until(lambda: shown.last("name") != "Zoë")
        (paid,) = app.find_all(role="checkbox", name="Paid")
        assert paid.is_("checked") is False
        paid.check()
        assert shown.got("paid") and paid.is_("checked") is True
        paid.set_value(False)
        app.press(["ctrl", "k"])
        assert shown.got("paid", False) and shown.got("shortcut")
        assert app.find('text ~"Pressed"').get() == "Pressed 0"
        monkeypatch.chdir(tmp_path)
        assert app.screenshot(Path("form.png"))["width"] == app.view["width"] and (tmp_path / "form.png").exists()
        assert desktop.screenshot()["window"] is None
        with pytest.raises(DeskhandError) as raised:
            app.find("button")
        assert raised.value.code is Code.AMBIGUOUS_TARGET


def test_awaited_handles_and_blocking_ones_inside_a_loop(desk, form):
    shown = form()

    async def main():
        async with AsyncDesktop(desk.name) as desktop:
            app = await desktop.app(window=shown.window)
            button = await app.find('button "Press"')
            await asyncio.gather(*(button.click() for _ in range(5)))
            assert (await app.view)["scale"] == 1
        with Desktop(desk.name) as blocking:
            blocking.click(button.ref)

    asyncio.run(main())
    assert shown.got("pressed", 6)


def test_a_private_desktop_ends_with_its_block_even_after_an_error():
    async def main():
        async with AsyncDesktop.private("800x600") as desktop:
            assert (await desktop.displays())[0]["bounds"]["width"] == 800
            await desktop.app("mousepad")
            raise LookupError(desktop.name, (await desktop.list_apps())[0]["pid"])

    with pytest.raises(LookupError) as raised:
        asyncio.run(main())
    name, pid = raised.value.args
    assert desktops.find(name) is None and until(lambda: not psutil.pid_exists(pid))
    with pytest.raises(DeskhandError, match="DISPLAY_UNAVAILABLE"):
        Desktop(name).list_windows()


def test_a_desktop_that_is_never_closed_prints_nothing(desk):
    code = "import gc, sys; from deskhand import Desktop\n"
    code += "Desktop(sys.argv[1]).displays(); gc.collect(); (kept := Desktop(sys.argv[1])).displays()"
    done = subprocess.run([sys.executable, "-c", code, desk.name], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
