"""Trials of what only Windows has."""

import asyncio
import functools
import os
import subprocess
import time
from pathlib import Path

from deskhand.diagnostics.trial import PATIENT, NotTried, Trial, finds, require

# The compiler that comes with Windows knows only C# 5.
_FORM = """using System.Windows.Forms;
class Program {
    [System.STAThread] static void Main() {
        var form = new Form { Text = "deskhand form" };
        var ask = new Button { Text = "Ask" };
        var mark = new Button { Text = "Mark", Top = 50 };
        ask.Click += delegate { MessageBox.Show(form, "Go on?", "deskhand question"); };
        mark.Click += delegate { mark.Text = "Marked"; };
        form.Controls.AddRange(new Control[] { ask, mark });
        Application.Run(form);
    }
}
"""
_PROMPTLY_SECONDS = 5


async def winforms_dialog(trial: Trial) -> str:
    compilers = sorted(Path(os.environ.get("WINDIR", "C:/Windows")).glob("Microsoft.NET/Framework*/v4*/csc.exe"))
    if not compilers:
        raise NotTried("the .NET Framework's compiler is not installed")
    source, program = trial.file(".cs", _FORM), trial.file(".exe")
    argv = [str(compilers[0]), "/nologo", "/target:winexe", f"/out:{program}", str(source)]
    built = await asyncio.to_thread(subprocess.run, argv, capture_output=True, timeout=PATIENT / 1000)
    require(built.returncode == 0, f"the compiler ended with {built.returncode}")
    app = f"pid:{(await trial.do('launch', app=str(program)))['pid']}"
    do = functools.partial(trial.do, app=app)
    try:
        center = (await do("get", target='button "Mark"', property="center", coord="screen"))["value"]
        by_point = await do("click", target=center, coord="screen", raw=True, timeout=PATIENT)
        require(await finds(do, 'button "Marked"'), f"a click by point via {by_point['route']} did nothing")
        began = time.monotonic()
        await do("click", target='button "Ask"')
        took = time.monotonic() - began
        require(await finds(do, 'text "Go on?"'), "the dialog cannot be read")
        await do("click", target="dialog > button #1")
        require(took < _PROMPTLY_SECONDS, f"the click that opened the dialog took {took:.1f} s")
    finally:
        await trial.do("close-app", app=app, force=True)
    return f"a click opened it in {took:.1f} s, and one by point went via {by_point['route']}"


async def explorer(trial: Trial) -> str:
    """explorer.exe hands over to the shell, and exits with 1."""
    (folder := trial.file("")).mkdir()
    async with trial.opened("explorer", folder) as do:
        await do("snapshot")
    return "launching it gave the folder's window"
