"""What only a browser can tell of a page: its lines with their selectors, its errors, and its print."""

import base64

from deskhand.backends.cdp.connection import Json
from deskhand.backends.cdp.nodes import Address
from deskhand.backends.cdp.page import Page
from deskhand.backends.cdp.tab import Frame
from deskhand.model import Node
from deskhand.model.page import Control, Item


async def words_of(page: Page, node: Node) -> str | None:
    """None for a password."""
    address = Address.of(node)
    frames = [each for each in page.tab.frames if each.token == address.token]
    return next(iter((await page.call_each(frames, "words", address.element)).values()), "")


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


async def errors(page: Page) -> list[dict[str, str]]:
    """Oldest first. A browser keeps them for each page, and tells them all to whoever begins to listen."""
    page.tab.errors = []
    try:
        for session in {frame.session for frame in await page.frames()}:
            for domain in ("Log", "Runtime"):
                await page.send(f"{domain}.enable", session)
    finally:
        page.post_to_all("Log.disable")
        page.post_to_all("Runtime.disable")
    found = sorted(filter(None, (_error(*each) for each in page.tab.errors)))
    return [{"kind": kind, "text": text, "url": url} for _, kind, text, url in found]


def _error(event: str, params: Json) -> tuple[float, str, str, str] | None:
    if event == "Log.entryAdded":
        entry = params["entry"]
        kind = "request" if entry["source"] == "network" else "console"
        return (entry["timestamp"], kind, entry["text"], entry.get("url", "")) if entry["level"] == "error" else None
    if event == "Runtime.exceptionThrown":
        details = params["exceptionDetails"]
        return (
            params["timestamp"],
            "exception",
            _said(details.get("exception", {})) or details["text"],
            details.get("url", ""),
        )
    is_error = params["type"] in ("error", "assert")
    return (params["timestamp"], "console", " ".join(map(_said, params["args"])), "") if is_error else None


def _said(value: Json) -> str:
    return str(value.get("value", value.get("description", "")))


async def printed(page: Page) -> bytes:
    return base64.b64decode((await page.send("Page.printToPDF", printBackground=True))["data"])
