"""Pages in Chromium and Electron, over the DevTools protocol."""

import itertools
from typing import Annotated, Any

from pydantic import Field

from deskhand.engine.browser import input as page_input
from deskhand.engine.browser import navigation
from deskhand.engine.browser.action import acting_on_page, explaining_failures
from deskhand.engine.browser.read import find, outline
from deskhand.engine.browser.tabs import LastUsed, open_browser
from deskhand.engine.files import admit_hidden, file_in_address
from deskhand.engine.guard import Sensitive, blocked
from deskhand.engine.options import Route
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.cells import parse_rows
from deskhand.model.page import Control, Item, line, without_repeats
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.text import count, printable, quote, shorten
from deskhand.registry import LONGEST_TEXT, About, Call, Kind, Result, Text, command
from deskhand.waiting import retry

CdpUrl = Annotated[
    str | None,
    About("A browser's DevTools port on the loopback. Default: the one used last, else that of `launch --cdp`."),
]
TargetId = Annotated[
    str | None, About("A tab's id, or the start of it. Default: the tab used last, else yours, else the one in front.")
]
Css = Annotated[
    str,
    Field(min_length=1, max_length=10_000),
    About('CSS, tried in each frame and open shadow root. `button "Save"` has that name; `button #2` is the second.'),
]


@command(Kind.READ, "browser tabs", returns=("tabs",))
async def browser_tabs(call: Call, *, cdp_url: CdpUrl = None) -> Result:
    """List a browser's tabs, the one in front first."""
    browser = await open_browser(call, cdp_url)
    tabs, used = await browser.tabs(), call.session.state(LastUsed).tabs.get(browser.browser.pid)
    return Result(
        {"tabs": [tab._asdict() | {"blocked": tab.url is None} for tab in tabs]},
        "\n".join(f"{tab}{' (used last)' * (tab.id == used)}" for tab in tabs) or "no tab is open",
    )


@command(Kind.READ, "browser text", returns=("text",))
async def browser_text(
    call: Call,
    selector: Css | None = None,
    *,
    rows: Annotated[str | None, About("Which lines, as in 200-400.")] = None,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Read an element's text or value. With no selector, read the page, with a selector for each control."""
    browser = await open_browser(call, cdp_url)
    page = await browser.page(target_id)
    with explaining_failures(page):
        if selector:
            match = await find(browser, page, selector)
            if match.text is None:
                raise DeskhandError(Code.POLICY_DENIED, "a password field is never read", "Read something else.")
            taken, more, facts = _span(match.text.split("\n"), rows)
            text = "\n".join(map(str, taken))
            return Result({"text": text, "target_id": page.tab.id, **facts}, "\n".join([printable(text), *more]))
        async for _ in retry("the page to load"):
            frames, closed = await browser.frames(page)
            if loaded := all((await page.call_each(frames[:1], "parsed")).values()) and bool(frames and frames[0].url):
                break
        items, cut = await outline(page, frames)
    tab = await browser.choose(page.tab.id)
    taken, more, facts = _span(items, rows)
    more += [f"... {count(closed, 'frame')} that the policy blocks"] * bool(closed)
    more += ["... the page is still loading"] * (not loaded)
    more += ["... the page is too long to be read to its end: name a part of it"] * cut
    controls = [
        {"role": each.role, "name": each.name, "value": each.value, "states": [*each.states], "selector": each.target}
        for each in taken
        if isinstance(each, Control)
    ]
    text = "\n".join(each for each in taken if isinstance(each, str))
    return Result(
        {"text": text, "controls": controls, "target_id": tab.id, "url": tab.url, "title": tab.title, **facts},
        "\n  ".join([str(tab), *map(line, without_repeats(taken)), *more]),
    )


def _span(items: list[Item] | list[str], rows: str | None) -> tuple[list[Item], list[str], dict[str, Any]]:
    """The lines that were asked for, or else as many as fit; a word on the rest; and the same as fields."""
    wanted = parse_rows(rows) if rows else range(len(items))
    taken: list[Item] = list(items[wanted.start : wanted.stop])
    most = LONGEST_TEXT if rows else MAX_CHARACTERS
    sizes = itertools.accumulate(len(line(each)) + 3 for each in taken)
    fitting = sum(size <= most for size in sizes)
    end = wanted.start + fitting
    cut = end < len(items)
    more = [f"... {count(len(items) - end, 'more line')}: add --rows {end + 1}-{len(items)}"] * cut
    more += [f"... it has only {count(len(items), 'line')}"] * (bool(rows) and not taken)
    start: list[Item] = [shorten(str(each), most) for each in taken[:1]]
    return taken[:fitting] or start, more, {"first_row": wanted.start + 1, "total": len(items), "truncated": cut}


@command(Kind.INPUT, "browser activate")
async def browser_activate(
    call: Call,
    tab: Annotated[str | None, About("The same as --target-id.")] = None,
    *,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Show a tab in its window. The other browser commands need no tab to show."""
    async with acting_on_page(await open_browser(call, cdp_url), tab or target_id, route=Route.FOREGROUND) as scene:
        return await navigation.activate(scene)


@command(Kind.INPUT, "browser navigate", timeout=30_000)
async def browser_navigate(
    call: Call,
    url: Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), About("Without a scheme, https is meant.")],
    *,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Load an address in a tab, and show the start of its page. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    url = call.origin.address(call, navigation.full_url(url))
    if call.guard.blocks(url):
        raise blocked(quote(shorten(url, 200)))
    await admit_hidden(call, filter(None, [file_in_address(url)]))
    async with acting_on_page(browser, target_id, leaving=True) as scene:
        return await navigation.navigate(scene, url)


@command(Kind.INPUT, "browser click")
async def browser_click(call: Call, selector: Css, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Click a page's element, once it is visible, enabled and uncovered.

    While the page shows an alert, a confirm or a prompt, the selector is `OK` or `Cancel`.
    """
    async with acting_on_page(await open_browser(call, cdp_url), target_id) as scene:
        if scene.page.tab.dialog:
            return await page_input.answer_dialog(scene, selector)
        return await page_input.click(scene, selector)


@command(Kind.INPUT, "browser type", stdin="text", typed="text")
async def browser_type(
    call: Call,
    selector: Css,
    text: Annotated[Text | None, About("Literal text. `-` reads standard input.")] = None,
    *,
    replace: Annotated[bool, About("In place of what the field holds.")] = False,
    secret: Annotated[str | None, About("In place of TEXT, fill a password field with this stored secret.")] = None,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Type into a page's field, at its caret or else its end, and read it back.

    In a field of one line, a closing newline or tab is the Return or Tab key. A drop-down takes an option's name, and
    a date takes 2031-12-24. While the page shows a prompt, the selector is `OK`.
    """
    if (text is None) == (secret is None) or (text == "" and not replace):
        raise invalid("give a text or a secret", "Write it as: browser type SELECTOR TEXT. To empty it: '' --replace")
    async with acting_on_page(await open_browser(call, cdp_url), target_id) as scene:
        if secret is not None:
            return await page_input.type_secret(scene, selector, secret)
        if scene.page.tab.dialog:
            return await page_input.answer_dialog(scene, selector, text)
        return await page_input.type_text(scene, selector, text or "", replace=replace)


@command(Kind.INPUT, "browser eval", stdin="code", returns=("value",))
async def browser_eval(
    call: Call,
    code: Annotated[Text, About("JavaScript, whose last expression is the value. `-` reads standard input.")],
    *,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Run JavaScript in a tab's main frame, and return its value. A promise is waited for. A sensitive action."""
    browser = await open_browser(call, cdp_url)
    tab = await browser.choose(target_id)
    if tab.url is not None:
        await call.guard.confirm(Sensitive.PAGE_SCRIPT, f"At {shorten(tab.url, 200)}, it would run: {code}")
    async with acting_on_page(browser, tab.id) as scene:
        return await navigation.evaluate(scene, code)
