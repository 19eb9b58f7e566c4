"""Watching a window until it changes, or until it stops changing."""

import time

from deskhand.engine.call import Call
from deskhand.engine.observe.read import lines, read_window, track_self_changes
from deskhand.engine.observe.report import since_baseline, unreported_dialogs
from deskhand.engine.observe.screenshots import differ, try_capture
from deskhand.engine.query.gaps import window_gaps, with_gaps
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window, current, describe_window
from deskhand.model import State, WindowKind
from deskhand.model.diff import changed_ids, clip, diff
from deskhand.model.render import Line
from deskhand.waiting import retry

_STABLE_SECONDS = 0.3


async def watch(call: Call, *, for_change: bool) -> Result:
    last, baselines = call.session.last_window, call.session.baselines()
    first = view = await read_window(call, await choose_window(call))
    track_self_changes(call, view)
    # Windows of this app that have come or gone since the last reply.
    windows: list[str] = []
    if for_change and last and last.id in baselines and last.pid == view.window.pid:
        windows = [f"+ {line}" for line in await unreported_dialogs(call, view.window)]
        if not await current(call, last.id):
            windows.append(f"- {describe_window(last)}")
        if view.window.kind is WindowKind.DIALOG and view.window.id not in baselines and not call.options.window:
            windows += [f"+ {line}" for line in lines(call, view)]
    done = for_change and (bool(windows) or _differs(call, view, baselines.get(view.window.id)))
    pixels, last_change = None if done else await try_capture(call, view.window), time.monotonic()
    if not done:
        async for _ in retry("a change" if for_change else "quiet"):
            window = await current(call, view.window.id)
            if not window:
                done, windows = True, [f"- {describe_window(view.window)}"]
                break
            earlier, earlier_pixels = view, pixels
            view, pixels = await read_window(call, window), await try_capture(call, window)
            track_self_changes(call, view)
            changed = bool(changed_ids(earlier.tree, view.tree)) or differ(earlier_pixels, pixels)
            last_change = time.monotonic() if changed else last_change
            if done := changed if for_change else time.monotonic() - last_change > _STABLE_SECONDS:
                break
    name = "changed" if for_change else "stable"
    changes = clip(since_baseline(call, view, first) + windows)
    head = f"{name if done else f'not {name}'} after {call.deadline.elapsed_ms} ms"
    data = {name: done, "ms": call.deadline.elapsed_ms, "changes": "\n".join(changes)}
    saw_nothing = done != for_change and pixels is None and view.is_empty
    gaps = [*window_gaps(view), "the window's pixels were not compared"] if saw_nothing else []
    return with_gaps(Result(data, "\n".join([head, *changes])), gaps)


def _differs(call: Call, view: View, baseline: list[Line] | None) -> bool:
    """Whether a window is no longer as the session last saw it."""
    if not baseline:
        return False
    now = lines(call, view)
    if not any(map(_is_ocr, baseline)):  # text that OCR has read only since then is not new
        baseline, now = ([line for line in each if line.node and not _is_ocr(line)] for each in (baseline, now))
    return bool(diff(baseline, now))


def _is_ocr(line: Line) -> bool:
    return bool(line.node and State.RECOGNIZED in line.node.states)
