"""Pages in Chromium and Electron, over the DevTools protocol."""

import functools
import itertools
from typing import Annotated, Any

from pydantic import Field

from deskhand.backends.protocols import Arrangement
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.browser import navigation, read
from deskhand.engine.browser.input import Fill, answering, page_target
from deskhand.engine.browser.tabs import open_browser
from deskhand.engine.guard import Sensitive
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.screenshots import save
from deskhand.engine.operations.arrange import Arrange
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.text import Type
from deskhand.engine.own import Own
from deskhand.engine.query.pictures import require_nothing_concealed
from deskhand.engine.result import Picture
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.cells import parse_rows
from deskhand.model.page import Control, Dialog, Item, line, window_id, without_repeats
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.text import count, printable, quote, shorten
from deskhand.registry import LONGEST_TEXT, About, Call, Kind, Result, Text, command
from deskhand.waiting import retry

CdpUrl = Annotated[
    str | None,
    About("A browser's DevTools port on the loopback. Default: the one used last, else that of `launch`."),
]
TargetId = Annotated[
    str | None, About("A tab's id, or the start of it. Default: the tab used last, else yours, else the one in front.")
]
Url = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), About("Without a scheme, https is meant.")]
Css = Annotated[
    str,
    Field(min_length=1, max_length=10_000),
    About('CSS, tried in each frame and open shadow root. `button "Save"` has that name; `button #2` is the second.'),
]


@command(Kind.READ, "browser tabs", returns=("tabs",))
async def browser_tabs(call: Call, *, cdp_url: CdpUrl = None) -> Result:
    """List a browser's tabs, the one in front first."""
    browser = await open_browser(call, cdp_url)
    tabs, used = await browser.tabs(), call.session.state(Own).last_tabs.get(browser.browser.pid)
    return Result(
        {"tabs": [tab._asdict() | {"blocked": tab.url is None} for tab in tabs]},
        "\n".join(f"{tab}{' (used last)' * bool(used and window_id(tab.id) == used.id)}" for tab in tabs)
        or "no tab is open",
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
    page = await browser.page(window := await browser.tab(target_id))
    with page.explaining_failures():
        if selector:
            node = (await resolve(call, page_target(selector))).node
            require_no_terminal(window, node)
            if (words := await read.words_of(page, node)) is None:
                raise DeskhandError(Code.POLICY_DENIED, "a password field is never read", "Read something else.")
            taken, more, facts = _span(words.split("\n"), rows)
            text = "\n".join(map(str, taken))
            return Result({"text": text, "target_id": page.tab.id, **facts}, "\n".join([printable(text), *more]))
        async for _ in retry("the page to load"):
            frames, closed = await browser.frames(page)
            if loaded := all((await page.call_each(frames[:1], "parsed")).values()) and bool(frames and frames[0].url):
                break
        items, cut = await read.outline(page, frames)
    tab = browser.source.info(await browser.tab(page.tab.id))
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
    browser = await open_browser(call, cdp_url)
    return await navigation.activate(browser, await browser.tab(tab or target_id))


@command(Kind.INPUT, "browser navigate", timeout=30_000)
async def browser_navigate(
    call: Call,
    url: Url,
    *,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Load an address in a tab, and show the start of its page. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    url = await navigation.admitted_url(call, url)
    has_tab = target_id or call.options.window or await browser.has_tab()
    tab = await (browser.tab(target_id, leaving=True) if has_tab else browser.new_tab())
    return await navigation.navigate(browser, tab, url)


@command(Kind.INPUT, "browser open", timeout=30_000)
async def browser_open(call: Call, url: Url, *, cdp_url: CdpUrl = None) -> Result:
    """Load an address in a new tab behind the others, and go on there. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    url = await navigation.admitted_url(call, url)
    return await navigation.navigate(browser, await browser.new_tab(), url)


@command(Kind.INPUT, "browser close")
async def browser_close(call: Call, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Close a tab. If its page asks a question instead, that is returned."""
    await _turn_to(call, cdp_url, target_id)
    closing = Arrange(functools.partial(call.backend.windows.arrange, how=Arrangement.CLOSE), lambda _: False, True)
    return await perform(call, Plan(None, closing, ignores_dialog=True, is_harmless=True, closes=True))


@command(Kind.INPUT, "browser back", timeout=30_000)
async def browser_back(call: Call, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Go to a tab's previous page. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    return await navigation.step_in_history(browser, await browser.tab(target_id, leaving=True), -1)


@command(Kind.INPUT, "browser forward", timeout=30_000)
async def browser_forward(call: Call, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Go to the page that `browser back` left. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    return await navigation.step_in_history(browser, await browser.tab(target_id, leaving=True), 1)


@command(Kind.INPUT, "browser reload", timeout=30_000)
async def browser_reload(call: Call, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Load a tab's page again. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    return await navigation.reload(browser, await browser.tab(target_id))


@command(Kind.READ, "browser errors", returns=("errors",))
async def browser_errors(call: Call, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """List the errors in a page's console, its uncaught exceptions and its failed requests: the last 50."""
    browser = await open_browser(call, cdp_url)
    page = await browser.require_no_blocked_frame(await browser.tab(target_id), "writes to the same console")
    with page.explaining_failures():
        found = await read.errors(page)
    last = [each | {"text": shorten(each["text"], 1000), "url": shorten(each["url"], 300)} for each in found[-50:]]
    lines = [
        f"{it['kind']} {quote(shorten(it['text'], 300))}" + f" url={quote(it['url'])}" * bool(it["url"]) for it in last
    ]
    earlier = [f"... {count(len(found) - len(last), 'earlier error')}"] * (len(found) > len(last))
    return Result({"errors": last, "total": len(found)}, "\n".join(earlier + lines) or "no errors")


@command(Kind.READ, "browser pdf", timeout=30_000, returns=("path",))
async def browser_pdf(
    call: Call,
    path: Annotated[str | None, About("The file to write. Default: a new one in the session's folder.")] = None,
    *,
    target_id: TargetId = None,
    cdp_url: CdpUrl = None,
) -> Result:
    """Save a page as a PDF file, as it would be printed. The default timeout is 30,000 ms."""
    browser = await open_browser(call, cdp_url)
    page = await browser.require_no_blocked_frame(tab := await browser.tab(target_id), "would be in the file")
    await require_nothing_concealed(call, tab)
    with page.explaining_failures():
        file = await save(call, Picture(await read.printed(page), "application/pdf"), path)
    return Result({"path": str(file)}, str(file))


@command(Kind.INPUT, "browser click")
async def browser_click(call: Call, selector: Css, *, target_id: TargetId = None, cdp_url: CdpUrl = None) -> Result:
    """Click a page's element, once it is visible, enabled and uncovered.

    While the page shows an alert, a confirm or a prompt, the selector is `OK` or `Cancel`.
    """
    if (dialog := await _turn_to(call, cdp_url, target_id)) and not selector.startswith("@"):
        return await perform(call, answering(dialog, selector))
    return await perform(call, Plan(page_target(selector), Click()))


async def _turn_to(call: Call, cdp_url: str | None, target_id: str | None) -> Dialog | None:
    """Make a tab the call's window. Returns the dialog that it shows, if any."""
    browser = await open_browser(call, cdp_url)
    return (await browser.page(await browser.tab(target_id))).tab.dialog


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
    if (dialog := await _turn_to(call, cdp_url, target_id)) and secret is None:
        return await perform(call, answering(dialog, selector, text))
    typing = Type("", True, secret) if text is None else Fill(text, replace)
    return await perform(call, Plan(page_target(selector), typing, text=text or ""))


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
    url = browser.source.address(tab := await browser.tab(target_id))
    await call.guard.confirm(Sensitive.PAGE_SCRIPT, f"At {shorten(url, 200)}, it would run: {code}")
    return await navigation.evaluate(browser, tab, code)
