"""The part of the API that is used. Its published interfaces never change, so neither do these numbers."""

from typing import NamedTuple

PREFIX = "com.sun.star."
OBJECT = "uno.XInterface"
# The types of each struct's members. Names here leave out the prefix.
STRUCTS = {
    "table.CellRangeAddress": ("short", "long", "long", "long", "long"),  # sheet, left, top, right, bottom
    "lang.Locale": ("string", "string", "string"),
    "util.Date": ("unsigned short", "unsigned short", "short"),  # day, month, year
    "beans.PropertyValue": ("string", "long", "any", "long"),  # name, handle, value, state
    "frame.DispatchResultEvent": (OBJECT, "short", "any"),  # source, state, result
}


class Method(NamedTuple):
    interface: str
    # Its position in the interface, counting inherited methods.
    number: int
    result: str = "void"
    parameters: tuple[str, ...] = ()


_PLACE = ("long", "long")
_COMMAND = ("frame.XDispatchProvider", "string", "string", "long", "[]beans.PropertyValue")
METHODS = {
    "queryInterface": Method(OBJECT, 0, "any", ("type",)),
    "createInstance": Method("lang.XMultiServiceFactory", 3, OBJECT, ("string",)),
    # Containers and properties
    "getCount": Method("container.XIndexAccess", 5, "long"),
    "getByIndex": Method("container.XIndexAccess", 6, "any", ("long",)),
    "getByName": Method("container.XNameAccess", 5, "any", ("string",)),
    "getElementNames": Method("container.XNameAccess", 6, "[]string"),
    "getName": Method("container.XNamed", 3, "string"),
    "setPropertyValue": Method("beans.XPropertySet", 4, "void", ("string", "any")),
    "getPropertyValue": Method("beans.XPropertySet", 5, "any", ("string",)),
    # Windows and documents
    "getFrames": Method("frame.XFramesSupplier", 23, "frame.XFrames"),
    "getTitle": Method("frame.XTitle", 3, "string"),
    "getController": Method("frame.XFrame", 19, "frame.XController"),
    "activate": Method("frame.XFrame", 14),
    "getFrame": Method("frame.XController", 12, "frame.XFrame"),
    "executeDispatch": Method("frame.XDispatchHelper", 3, "any", _COMMAND),
    "getModel": Method("frame.XController", 11, "frame.XModel"),
    "getURL": Method("frame.XModel", 7, "string"),
    "isReadonly": Method("frame.XStorable", 5, "boolean"),
    "select": Method("view.XSelectionSupplier", 3, "boolean", ("any",)),
    "getSelection": Method("view.XSelectionSupplier", 4, "any"),
    "getUndoManager": Method("document.XUndoManagerSupplier", 3, "document.XUndoManager"),
    "enterUndoContext": Method("document.XUndoManager", 8, "void", ("string",)),
    "leaveUndoContext": Method("document.XUndoManager", 10),
    "lockControllers": Method("frame.XModel", 11),
    "unlockControllers": Method("frame.XModel", 12),
    "getNumberFormatSettings": Method("util.XNumberFormatsSupplier", 3, "beans.XPropertySet"),
    "getNumberFormats": Method("util.XNumberFormatsSupplier", 4, "util.XNumberFormats"),
    "getByKey": Method("util.XNumberFormats", 3, "beans.XPropertySet", ("long",)),
    "queryKey": Method("util.XNumberFormats", 5, "long", ("string", "lang.Locale", "boolean")),
    "addNew": Method("util.XNumberFormats", 6, "long", ("string", "lang.Locale")),
    # Cells. A place is a column and then a row
    "getCellByPosition": Method("table.XCellRange", 3, "table.XCell", _PLACE),
    "getCellRangeByPosition": Method("table.XCellRange", 4, "table.XCellRange", _PLACE * 2),
    "getFormula": Method("table.XCell", 3, "string"),
    "setFormula": Method("table.XCell", 4, "void", ("string",)),
    "getValue": Method("table.XCell", 5, "double"),
    "getType": Method("table.XCell", 7, "long"),
    "getString": Method("text.XTextRange", 6, "string"),
    "setString": Method("text.XTextRange", 7, "void", ("string",)),
    # Calc
    "getActiveSheet": Method("sheet.XSpreadsheetView", 3, "sheet.XSpreadsheet"),
    "getSheets": Method("sheet.XSpreadsheetDocument", 3, "sheet.XSpreadsheets"),
    "createCursor": Method("sheet.XSpreadsheet", 7, "sheet.XSheetCellCursor"),
    "createCursorByRange": Method("sheet.XSpreadsheet", 8, "sheet.XSheetCellCursor", ("sheet.XSheetCellRange",)),
    "collapseToMergedArea": Method("sheet.XSheetCellCursor", 9),
    "getIsMerged": Method("util.XMergeable", 4, "boolean"),
    "gotoStartOfUsedArea": Method("sheet.XUsedAreaCursor", 3, "void", ("boolean",)),
    "gotoEndOfUsedArea": Method("sheet.XUsedAreaCursor", 4, "void", ("boolean",)),
    "getRangeAddress": Method("sheet.XCellRangeAddressable", 3, "table.CellRangeAddress"),
    "getRangeAddresses": Method("sheet.XSheetCellRanges", 9, "[]table.CellRangeAddress"),
    "clearContents": Method("sheet.XSheetOperation", 4, "void", ("long",)),
    "setArrayFormula": Method("sheet.XArrayFormulaRange", 4, "void", ("string",)),
    "getDataArray": Method("sheet.XCellRangeData", 3, "[][]any"),
    "getFormulaArray": Method("sheet.XCellRangeFormula", 3, "[][]string"),
    "setFormulaArray": Method("sheet.XCellRangeFormula", 4, "void", ("[][]string",)),
    "queryVisibleCells": Method("sheet.XCellRangesQuery", 3, "sheet.XSheetCellRanges"),
    "queryContentCells": Method("sheet.XCellRangesQuery", 5, "sheet.XSheetCellRanges", ("short",)),
    "queryFormulaCells": Method("sheet.XCellRangesQuery", 6, "sheet.XSheetCellRanges", ("long",)),
    "queryIntersection": Method("sheet.XCellRangesQuery", 9, "sheet.XSheetCellRanges", ("table.CellRangeAddress",)),
    "getTransferable": Method("datatransfer.XTransferableSupplier", 3, "datatransfer.XTransferable"),
    "createSearchDescriptor": Method("util.XSearchable", 3, "util.XSearchDescriptor"),
    "findAll": Method("util.XSearchable", 4, "container.XIndexAccess", ("util.XSearchDescriptor",)),
    "setSearchString": Method("util.XSearchDescriptor", 11, "void", ("string",)),
    # Impress
    "getDrawPages": Method("drawing.XDrawPagesSupplier", 3, "drawing.XDrawPages"),
    "setCurrentPage": Method("drawing.XDrawView", 3, "void", ("drawing.XDrawPage",)),
    "getCurrentPage": Method("drawing.XDrawView", 4, "drawing.XDrawPage"),
    "getNotesPage": Method("presentation.XPresentationPage", 9, "drawing.XDrawPage"),
    "getShapeType": Method("drawing.XShapeDescriptor", 3, "string"),
    "getTableColumns": Method("table.XColumnRowRange", 3, "table.XTableColumns"),
    "getTableRows": Method("table.XColumnRowRange", 4, "table.XTableRows"),
    "isCovered": Method("table.XMergeableCell", 11, "boolean"),
    "setModified": Method("util.XModifiable", 6, "void", ("boolean",)),
    # Writer's text
    "getStyleFamilies": Method("style.XStyleFamiliesSupplier", 3, "container.XNameAccess"),
    "isInUse": Method("style.XStyle", 6, "boolean"),
    "getRedlines": Method("document.XRedlinesSupplier", 3, "container.XEnumerationAccess"),
    "getBody": Method("text.XTextDocument", 17, "text.XText"),
    "createEnumeration": Method("container.XEnumerationAccess", 5, "container.XEnumeration"),
    "hasMoreElements": Method("container.XEnumeration", 3, "boolean"),
    "nextElement": Method("container.XEnumeration", 4, "any"),
    "getFootnotes": Method("text.XFootnotesSupplier", 3, "container.XIndexAccess"),
    "getEndnotes": Method("text.XEndnotesSupplier", 3, "container.XIndexAccess"),
    "getTextFrames": Method("text.XTextFramesSupplier", 3, "container.XNameAccess"),
    "getText": Method("text.XTextRange", 3, "text.XText"),
    "getStart": Method("text.XTextRange", 4, "text.XTextRange"),
    "getEnd": Method("text.XTextRange", 5, "text.XTextRange"),
    "createTextCursorByRange": Method("text.XSimpleText", 9, "text.XTextCursor", ("text.XTextRange",)),
    "goRight": Method("text.XTextCursor", 12, "boolean", ("short", "boolean")),
    "gotoStart": Method("text.XTextCursor", 13, "void", ("boolean",)),
    "gotoEnd": Method("text.XTextCursor", 14, "void", ("boolean",)),
    "compareRegionStarts": Method("text.XTextRangeCompare", 3, "short", ("text.XTextRange",) * 2),
    "compareRegionEnds": Method("text.XTextRangeCompare", 4, "short", ("text.XTextRange",) * 2),
    # Writer's tables
    "getTextTables": Method("text.XTextTablesSupplier", 3, "container.XNameAccess"),
    "getRows": Method("text.XTextTable", 9, "table.XTableRows"),
    "getCellByName": Method("text.XTextTable", 11, "table.XCell", ("string",)),
    "getCellNames": Method("text.XTextTable", 12, "[]string"),
    "createCursorByCellName": Method("text.XTextTable", 13, "text.XTextTableCursor", ("string",)),
    "getRangeName": Method("text.XTextTableCursor", 3, "string"),
    "gotoCellByName": Method("text.XTextTableCursor", 4, "boolean", ("string", "boolean")),
    "insertByIndex": Method("table.XTableRows", 7, "void", ("long", "long")),
    "createTextCursor": Method("text.XSimpleText", 8, "text.XTextCursor"),
}
