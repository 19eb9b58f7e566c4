"""The comment that is being edited, in a text or on a cell."""

from deskhand.backends.uno.document import Document


def is_open(document: Document) -> bool:
    """Writer has no selection then, and Calc has the comment's box selected."""
    call, offer = document.bridge.call, document.bridge.offer
    selection = call(document.view, "getSelection")
    if _is_text(document):
        return not selection
    if not selection or not all(offer([(document.view, "sheet.XSpreadsheetView"), (selection, "drawing.XShapes")])):
        return False
    shape = call(selection, "getCount") == 1 and call(selection, "getByIndex", 0)
    return bool(shape and call(shape, "getShapeType") == "com.sun.star.drawing.CaptionShape")


def add(document: Document, text: str) -> None:
    """These commands put text at the caret, and AutoCorrect does not see it."""
    if _is_text(document):
        document.command("InsertText", Text=text)
    else:
        document.command("InsertSymbol", Symbols=text)


def _is_text(document: Document) -> bool:
    return document.bridge.offer([(document.model, "text.XTextDocument")])[0]
