"""`make bench`: measures it all, prints it as Markdown, and writes docs/performance.md's tables and README's chart."""

import os
import statistics
import tempfile

from benchmarks import jobs, reads, searches, wayland, work
from benchmarks.chart import chart
from deskhand.engine.observe.settle import ONE_FRAME
from tests.support.desk import Desk
from tests.support.pages import DOCS, replace_table

# By title: our kind of measurement, cua-driver's, and the parts of its floor.
_CALLS = {
    "Changed, `look`": ("look changed", "cua", "look empty", "look changed app"),
    "Changed, `run`": ("run changed", "cua", "run empty", "run changed app"),
    "Unchanged, `look`": ("look same", "cua", "look empty"),
    "Unchanged, `run`": ("run same", "cua", "run empty"),
    "First snapshot": ("first", "cua first", "look empty", "first app"),
    "Click and result": ("click", "cua click", "run empty", "press", "quiet", "run changed app"),
}


def _table(*rows):
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return [head, "|---|" + "--:|" * (len(rows[0]) - 1), *body]


def _spread(seconds):
    if not seconds:
        return "not run"
    low, middle, high = (each * 1000 for each in (min(seconds), statistics.median(seconds), max(seconds)))
    return f"{middle:,.0f} ({low:,.0f}–{high:,.0f})"


def app_table(title, apps):
    rows = [[kind, *(_spread(app.seconds.get(kind)) for app in apps)] for kind in apps[0].seconds]
    rows += [[f"characters, {tool}", *(f"{app.characters[tool]:,}" for app in apps)] for tool in apps[0].characters]
    return _table([title, *(app.name for app in apps)], *rows)


def call_table(apps, relayed):
    def ms(seconds):
        return f"{statistics.geometric_mean(seconds) * 1000:.0f}"

    rows = []
    for title, (ours, theirs, *floor) in _CALLS.items():
        ratios = [app.median(theirs) / app.median(ours) for app in apps]
        floors = [sum(ONE_FRAME if part == "quiet" else app.median(part) for part in floor) for app in apps]
        speed = f"{statistics.geometric_mean(ratios):.1f}x ({min(ratios):.1f}x)"
        on_x11, on_wayland = (ms([app.median(ours) for app in each]) for each in (apps, relayed))
        rows.append([title, speed, on_x11, ms(floors), on_wayland])
    return _table(["Call", "Faster (least)", "ms", "Floor", "Wayland"], *rows)


def _beside(seconds):
    ours, theirs, *floor = (f"{each * 1000:.0f}" for each in seconds)
    return f"{ours} ms against {theirs}" + "".join(f" (floor {each})" for each in floor)


def _search(found):
    return f"{found.seconds:.1f} s (floor {found.floor:.1f}), {found.peak_bytes / 1e6:.0f} MB"


def on_x11(desk):
    bench, apps = reads.Bench(desk), []
    for app in reads.apps(desk):
        apps.append(bench.measure(*app))
        print(f"measured {apps[-1].name}", flush=True)
        desk("window", "minimize", "--window", apps[-1].window["id"])  # or its animation would take the others' time
    print("", *app_table("X11, ms", apps), "", sep="\n")
    print("¹ cua-driver needed more than its default second. ² And more than 250 nodes, to get all that is in view.\n")
    for app in apps:
        desk("window", "restore", "--window", app.window["id"])
    memory, share, after_action = work.host_at_rest(bench, [app.window for app in apps])
    desk.end(desk.pids)
    size = statistics.geometric_mean(app.characters["ours"] / app.characters["cua"] for app in apps)
    capped = statistics.geometric_mean(app.median("cua cut short") / app.median("look changed") for app in apps)
    figures = {
        "Changed, `look`, with cua-driver's limit": f"{capped:.1f}x",
        "Snapshot size": f"{size:.2f} of cua-driver's",
        "Screenshot": _beside(work.screenshot(bench)),
        "1,000 characters, GTK": _beside(work.typing(bench)),
    }
    bench.close()
    cli, (in_list, rows) = work.command_line(desk), searches.in_list(desk)
    figures |= {
        "5,000 characters against one word, page": _beside(work.long_text_in_page(desk)),
        "The same, Writer": _beside(work.long_text_in_writer(desk)),
        f"`find`, {rows:,} of 50,000 rows": _search(in_list),
        "`find`, page of 50,000 nodes": _search(searches.in_page(desk)),
        "CLI call": f"{cli[0] / cli[1]:.1f} Python starts",
        "Host beside five apps, two animating": f"{share:.1f}% CPU, {memory / 1e6:.0f} MB",
        "The same, in the 12 s after an action": f"{after_action:.1f}% CPU",
    }
    return apps, _table(["Work", "Measured"], *figures.items())


def _publish(lines):
    """At once, so that a part that fails later loses nothing."""
    print("", *lines, "", sep="\n", flush=True)
    replace_table("performance.md", lines[0][: lines[0].index("|", 1) + 1], lines)


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        desk = Desk("bench", "1400x900")
        try:
            apps, others = on_x11(desk)
            _publish(others)
            _publish(jobs.table(desk))
        finally:
            desk.stop()
    bars = [(app.name.rstrip(" ¹²"), app.median("look changed"), app.median("cua")) for app in apps]
    (DOCS / "snapshot-times.svg").write_text(chart(bars))
    relayed = wayland.measure()
    print(*app_table("Wayland, ms", relayed), sep="\n")
    _publish(call_table(apps, relayed))


if __name__ == "__main__":
    main()
