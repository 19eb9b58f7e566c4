"""`make bench`: runs it all on one desktop, and writes the tables in docs/performance.md and the README's chart."""

import os
import statistics
import tempfile

from benchmarks import reads, work
from benchmarks.chart import chart
from tests.support.desk import Desk
from tests.support.pages import DOCS, replace_table

_ROWS = {
    "First snapshot: deskhand": "first",
    "— of which the app's own": "first floor",
    "First snapshot: cua-driver": "cua first",
    "After a change: deskhand `look`": "look changed",
    "— of which the app's own ": "look floor",
    "After a change: deskhand `run`": "run changed",
    "Unchanged: deskhand `look`": "look same",
    "Unchanged: deskhand `run`": "run same",
    "cua-driver": "cua",
    "xa11y": "xa11y",
    "Plain libatspi walk": "plain",
    "Click, with its result: deskhand": "click",
    "Click and snapshot: cua-driver": "cua click",
}


def spread(seconds):
    if not seconds:
        return "not run"
    low, middle, high = (each * 1000 for each in (min(seconds), statistics.median(seconds), max(seconds)))
    return f"{middle:,.0f} ({low:,.0f}–{high:,.0f})"


def snapshot_table(apps):
    def row(title, cells):
        return f"| {title.strip()} | {' | '.join(cells)} |"

    lines = [row("Milliseconds", (app.name for app in apps)), "|---|" + "--:|" * len(apps)]
    lines += [row(title, (spread(app.seconds.get(kind)) for app in apps)) for title, kind in _ROWS.items()]
    for title, tool in (("deskhand", "ours"), ("cua-driver", "cua")):
        lines.append(row(f"Characters: {title}", (f"{app.characters[tool]:,}" for app in apps)))
    return lines


def faster(ratios):
    return f"{statistics.geometric_mean(ratios):.1f} times as fast; at the least {min(ratios):.1f}"


def beside(pair):
    return f"{pair[0] * 1000:.0f} ms against {pair[1] * 1000:.0f}"


def tenfold(costs):
    time, memory = (large / small for large, small in zip(*costs, strict=True))
    return f"{time:.1f} times the time, {memory:.1f} times the memory"


def measure(desk):
    bench, apps = reads.Bench(desk), []
    for app in reads.apps(desk):
        apps.append(bench.measure(*app))
        print(apps[-1].name, {kind: spread(seconds) for kind, seconds in apps[-1].seconds.items()}, flush=True)
        desk("window", "minimize", "--window", apps[-1].window["id"])  # or its animation would take the others' time
    for app in apps:
        desk("window", "restore", "--window", app.window["id"])
    memory, following, after = work.host_at_rest(bench, [app.window for app in apps])
    desk.end([app.window["pid"] for app in apps if "Calc" not in app.name])
    rows = work.more_rows(desk, next(app.window for app in apps if "Calc" in app.name))
    desk.end(desk.pids)

    def against(ours, theirs):
        return [app.median(theirs) / app.median(ours) for app in apps]

    sizes = [app.characters["ours"] / app.characters["cua"] for app in apps]
    size, cli = statistics.geometric_mean(sizes), work.command_line(desk)
    figures = {
        "Snapshot after a change, `look`": faster(against("look changed", "cua")),
        "Snapshot after a change, `run`": faster(against("run changed", "cua")),
        "Snapshot of an unchanged window, `look`": faster(against("look same", "cua")),
        "Snapshot of an unchanged window, `run`": faster(against("run same", "cua")),
        "First snapshot of an app": faster(against("first", "cua first")),
        "First snapshot, against the plain walk": faster(against("first", "plain")),
        "Size of a snapshot": f"{size:.2f} of its size; at the most {max(sizes):.2f}",
        "Click and learn the result": faster(against("click", "cua click")),
        "Screenshot of a window, PNG": beside(work.screenshot(bench)),
        "1,000 characters into a GTK field": beside(work.typing(bench)),
        "5,000 characters into a page, against one word": beside(work.long_text_in_page(desk)),
        "5,000 characters into Writer, against one word": beside(work.long_text_in_writer(desk)),
        "A CLI call": f"{cli[0] / cli[1]:.1f} times a bare Python start",
        "A page of 20,000 nodes, against 2,000": tenfold(work.larger_page(desk)),
        "Reading 2,000 rows, against 200": tenfold(rows),
        "The host's memory, following the five apps": f"{memory / 1e6:.0f} MB",
        "The host's CPU": f"{following:.1f}% while two apps animate; {after:.1f}% a minute later",
    }
    bench.close()
    return apps, ["| Work | Measured |", "|---|---|", *(f"| {title} | {each} |" for title, each in figures.items())]


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        desk = Desk("bench", "1400x900")
        try:
            apps, summary = measure(desk)
        finally:
            desk.stop()
    replace_table("performance.md", "| Milliseconds |", snapshot_table(apps))
    replace_table("performance.md", "| Work |", summary)
    bars = [(app.name.removesuffix(" ¹"), app.median("look changed"), app.median("cua")) for app in apps]
    (DOCS / "snapshot-times.svg").write_text(chart(bars))
    print("\n".join(summary))


if __name__ == "__main__":
    main()
