"""Reading a PDF file or a presentation, page by page."""

from deskhand.backends.protocols.documents import Page, Pages
from deskhand.model import invalid
from deskhand.model.text import count


def require_pages(found: Pages, wanted: range) -> None:
    if wanted.start >= found.total:
        raise invalid(f"there are only {count(found.total, found.unit)}", f"Ask for --pages within 1-{found.total}.")


def page_text(found: Pages, page: Page) -> str:
    notes = f"notes: {page.notes}" if page.notes else ""
    return "\n".join(filter(None, [f"--- {found.unit} {page.number} of {found.total}", page.text.rstrip(), notes]))


def page_gaps(found: Pages) -> list[str]:
    gaps = []
    if found.unit == "page" and (blank := [page.number for page in found.pages if not page.text.strip()]):
        gaps.append(f"there is no text on {_numbers(blank)}. For a scanned page, turn to it and use ocr")
    if forms := [page.number for page in found.pages if page.fields]:
        gaps.append(f"the app does not say what the form fields on {_numbers(forms)} hold: read each while it shows")
    if joined := [page.number for page in found.pages if page.is_joined]:
        gaps.append(f"a table's cells may run together on {_numbers(joined)}: ask for fewer with --pages")
    return gaps


def _numbers(pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:10])) + f" and {len(pages) - 10} more" * (len(pages) > 10)
    return f"page{'s' * (len(pages) > 1)} {listed}"
