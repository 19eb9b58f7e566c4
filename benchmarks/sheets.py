"""How long `write` takes in Calc. It rewrites its table in the docs, and fails if that is slow or grows too fast."""

import itertools
import os
import statistics
import sys
import tempfile
import time

from tests.support.desk import Desk
from tests.support.forms import open_office
from tests.support.pages import replace_table
from tests.support.workbooks import Workbook, write_workbook

_ROUNDS, _COLUMNS = 5, 5
_MAX_SECONDS, _MAX_GROWTH = 2, 12
_rounds = itertools.count()


def write(desk, cells):
    """The time of one call from the command line, and its rows. No two calls write the same values."""
    turn = next(_rounds)
    rows = [[f"{row:05}", f"teh {turn}", "1/2", row + turn, row / 8 + turn] for row in range(cells // _COLUMNS)]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()
    began = time.perf_counter()
    done = desk("write", "--range", "A1", input=text)
    seconds = time.perf_counter() - began
    assert (done["effect"], done["cells"]) == ("confirmed", cells), done
    return seconds, rows


def main():
    lines, medians = ["| Cells | Median, s | Slowest, s |", "|--:|--:|--:|"], {}
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        desk = Desk("sheets")
        try:
            open_office(desk, file := write_workbook(desk.home / "book.xlsx", []))
            desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
            for cells in (150, 1_000, 10_000):
                times, written = zip(*(write(desk, cells) for _ in range(_ROUNDS)), strict=True)
                medians[cells] = statistics.median(times)
                lines.append(f"| {cells:,} | {medians[cells]:.2f} | {max(times):.2f} |")
                print(lines[-1], flush=True)
                desk("save", "--timeout", 60_000)
                assert Workbook(file).rows == written[-1]
        finally:
            desk.stop()
    replace_table("internals/measurements.md", "| Cells |", lines)
    if medians[150] >= _MAX_SECONDS:
        sys.exit(f"150 cells took {_MAX_SECONDS} s or more")
    if medians[10_000] > _MAX_GROWTH * medians[1_000]:
        sys.exit(f"ten times the cells took more than {_MAX_GROWTH} times as long")


if __name__ == "__main__":
    main()
