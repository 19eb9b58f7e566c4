"""Finding an element by CSS, and reading a page, through all its frames."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from deskhand.backends.cdp.connection import Refused
from deskhand.backends.cdp.page import Frame, Page
from deskhand.engine.browser.tabs import BrowserAccess
from deskhand.model import Code, DeskhandError, failed, invalid, timed_out
from deskhand.model.errors import ambiguous
from deskhand.model.page import Control, Item, split_nth
from deskhand.model.text import count, printable, quote, shorten
from deskhand.waiting import retry


@dataclass(frozen=True, slots=True)
class Match:
    frame: Frame
    control: Control
    # How it takes text: as one `line`, as `lines` or as a `value`.
    entry: str | None
    text: str | None


async def find(
    access: BrowserAccess, page: Page, selector: str, obstacle: Callable[[Match], Awaitable[str | None]] | None = None
) -> Match:
    """Wait until one visible element matches. For an action, also until there is no `obstacle`."""
    css, nth = split_nth(selector)
    shown = quote(shorten(selector, 200))
    error = timed_out(f"the page kept changing while {shown} was sought", "Try again.")
    async for _ in retry("the element"):
        frames, _ = await access.frames(page)
        found = await page.call_each(frames, "find", css)
        if fault := next((each["fault"] for each in found.values() if "fault" in each), None):
            forms = 'Write it as in #name, link "Home", text "Total" or li #2. `browser text` lists them'
            raise invalid(f"{shown} {fault}", f"{forms}. Refs and points are for `click` and `type`.")
        places = [(frame, index, each["count"]) for frame, each in found.items() for index in range(each["count"])]
        if len(places) > 1 and not nth:
            raise _ambiguous(css, list(found.values()))
        if len(places) < (nth or 1):
            hidden = sum(each["hidden"] for each in found.values())
            why = f"only {count(len(places), 'element')} can be" if places else "no visible element is"
            error = DeskhandError(
                Code.ELEMENT_NOT_FOUND,
                f"{why} matched by {shown} after {access.call.deadline.elapsed_ms} ms"
                + f" ({hidden} hidden)" * bool(hidden),
                'See the page, with a selector for each control: browser text. For other words, write: text "Total"',
            )
            continue
        frame, index, among = places[(nth or 1) - 1]
        with contextlib.suppress(Refused):
            if facts := await page.call(frame, "take", css, index, among, bool(obstacle)):
                match = Match(frame, Control.of(facts["control"]), facts["entry"], facts["text"])
                reason = obstacle and ("is disabled" if "disabled" in match.control.states else await obstacle(match))
                if not reason:
                    return match
                error = failed(
                    f"{match.control.label} {printable(reason)}; nothing was sent",
                    "See what the page needs first: browser text",
                )
    raise error


def _ambiguous(css: str, found: list[dict[str, Any]]) -> DeskhandError:
    lines, total = [], 0
    for each in found:
        lines += [
            f"\n  {Control.of(facts | {'selector': css}, total + number)}"
            for number, facts in enumerate(each["first"], 1)
        ]
        total += each["count"]
    message = f"{total} elements match {quote(shorten(css, 200))}{''.join(lines[:10])}"
    return ambiguous(message, f"Narrow it, or count: {printable(shorten(css, 200))} #2")


async def outline(page: Page, frames: list[Frame]) -> tuple[list[Item], bool]:
    """The text and the controls of each frame in turn, and whether the page was too long to be read to its end."""
    read = await page.call_each(frames, "outline")
    selectors = list({item["selector"] for each in read.values() for item in each["items"] if isinstance(item, dict)})
    counts = {
        frame: dict(zip(selectors, numbers, strict=True))
        for frame, numbers in (await page.call_each(list(read), "count", selectors)).items()
    }
    totals = {selector: sum(each[selector] for each in counts.values()) for selector in selectors}
    items: list[Item] = []
    earlier = dict.fromkeys(selectors, 0)
    for frame, own in counts.items():
        for item in read[frame]["items"]:
            if isinstance(item, str):
                items.append(item)
            else:
                nth = earlier[item["selector"]] + item["index"] + 1
                items.append(Control.of(item, nth if totals[item["selector"]] > 1 else None))
        earlier = {selector: number + own[selector] for selector, number in earlier.items()}
    return items, any(each["cut"] for each in read.values())
