"""Every toolkit and action, and its table in docs/platforms/: under two window managers, or on a compositor."""

import os
import sys
import tempfile

from tests.matrix.judging import run
from tests.matrix.stages import ACTIONS, STAGES
from tests.support.pages import replace_row, replace_table
from tests.support.platforms import make_desk

_MARKS = {"accessibility": "A", "background": "B", "foreground": "**F**"}
_LEAST_SHARE = 0.85
_COMPOSITORS = {"sway": "On sway", "gnome": "On GNOME", "kde": "On KDE"}


def under(manager, names):
    desk = make_desk(manager if manager in _COMPOSITORS else "x11", manager)
    try:
        if manager == "xfwm4":
            desk.use_compositor()
        for name in names:
            # As a Wayland app, the Qt 5 of Debian testing has a tree only by luck.
            for action, cell in run(desk, name, by_points=(manager, name) == ("kde", "Qt 5")).items():
                print(
                    f"{manager:8}{name:12}{action:13}{cell.route:14}", *sorted(cell.disturbed), *cell.faults, flush=True
                )
                yield (name, action), cell
    finally:
        desk.stop()


def mark(cells):
    marks = (_MARKS[cell.route] + "†" * bool(cell.disturbed and cell.route != "foreground") for cell in cells)
    return "/".join(dict.fromkeys(marks))


def summary(compositor, cells):
    """A compositor's row. Through the relay nearly every cell is alike, so it names only the exceptions."""
    disturbing = {}
    for (name, action), cell in cells.items():
        if cell.disturbed or cell.route == "foreground":
            disturbing.setdefault(name, []).append(action)
    quiet = sum(cell.route != "foreground" for cell in cells.values())
    exceptions = "; ".join(f"{name}: {', '.join(actions)}" for name, actions in disturbing.items())
    return f"| {compositor} | {quiet} of {len(cells)} | {exceptions or 'Nothing'} |"


def main(asked):
    names = [name for name in STAGES if name in asked] or list(STAGES)
    managers = [name for name in ("openbox", "xfwm4", *_COMPOSITORS) if name in asked] or ["openbox", "xfwm4"]
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        runs = [dict(under(manager, names)) for manager in managers]
    if faulty := sum(bool(cell.faults) for cells in runs for cell in cells.values()):
        sys.exit(f"{faulty} cells failed")
    if compositor := _COMPOSITORS.get(" ".join(asked)):
        replace_row("platforms/wayland.md", f"| {compositor} |", summary(compositor, runs[0]))
    if asked:
        return
    quiet = min(sum(cell.route != "foreground" for cell in cells.values()) for cells in runs)
    lines = [f"| Action | {' | '.join(names)} |", "|---|" + ":-:|" * len(names)]
    for action in ACTIONS:
        lines.append(f"| {action} | {' | '.join(mark(cells[name, action] for cells in runs) for name in names)} |")
    counts = (min(sum(cells[name, each].route != "foreground" for each in ACTIONS) for cells in runs) for name in names)
    lines.append(f"| no foreground: {quiet} of {len(runs[0])} | {' | '.join(map(str, counts))} |")
    replace_table("platforms/toolkits.md", "| Action |", lines)
    if quiet < _LEAST_SHARE * len(runs[0]):
        sys.exit(f"only {quiet} of {len(runs[0])} cells work without the foreground")


if __name__ == "__main__":
    main(sys.argv[1:])
