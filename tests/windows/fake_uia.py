"""UI Automation as Microsoft documents it, over the test form. `CoCreateInstance` gives it in the real one's place."""

import ctypes
import functools
import struct
from collections import Counter

from deskhand.model.geometry import Point, Rect
from tests.support.form_model import HEADER, ROWS_SHOWN, Widget
from tests.windows import metadata
from tests.windows.fake_com import E_NOINTERFACE, E_NOTIMPL, Fails, Object

E_INVALIDARG = 0x80070057
_TYPES = {
    "window": "Window",
    "label": "Text",
    "field": "Edit",
    "password": "Edit",
    "area": "Edit",
    "number": "Spinner",
    "choice": "ComboBox",
    "option": "ListItem",
    "checkbox": "CheckBox",
    "button": "Button",
    "canvas": "Custom",
    "table": "DataGrid",
    "row": "DataItem",
    "cell": "Text",
    "menubar": "MenuBar",
    "menu": "MenuItem",
    "title": "HeaderItem",
    "branch": "TreeItem",
    "page": "Document",
    "listener": "Group",
}
_PATTERNS = {
    "field": "Value Text",
    "password": "Value",
    "area": "Value Text",
    "number": "RangeValue",
    "page": "Value",
    "choice": "Selection",
    "option": "SelectionItem",
    "checkbox": "Toggle",
    "button": "Invoke",
    "listener": "Invoke",
    "window": "Window",
    "table": "Grid Table Scroll",
    "row": "SelectionItem ScrollItem",
    "branch": "ExpandCollapse",
}
_AS_LIST = {"table": ("List", "Scroll ItemContainer"), "row": ("ListItem", "SelectionItem ScrollItem VirtualizedItem")}


@functools.cache
def _name_of(number, ending):
    return next(
        name[4 : -len(ending)] for name in metadata.names(f"UIA_.*{ending}") if metadata.constant(name) == number
    )


class Provider:
    """How the app's side behaves, and what it was asked."""

    def __init__(self, model, *, framework="Win32", subtrees=True, runtime_ids=True, virtual_list=False):
        self.model, self.framework = model, framework
        self.subtrees, self.runtime_ids, self.virtual_list = subtrees, runtime_ids, virtual_list
        self.titles = [Widget("title", name) for name in HEADER]
        self.trips, self.visited, self.values_read = Counter(), set(), set()
        self.settings = {}
        self.hung = False
        # Until Chromium knows of a client, its window holds these alone.
        self.is_awake = lambda: True
        names = "Minimize", "Maximize", "Close"
        self._captions = [Widget("button", name, Rect(400 + 40 * at, 0, 40, 20)) for at, name in enumerate(names)]

    def trip(self, what, widget):
        """A call that would cross to the app's process."""
        self.trips[what] += 1
        if self.hung or widget.destroyed:
            raise Fails(metadata.constant("UIA_E_TIMEOUT" if self.hung else "UIA_E_ELEMENTNOTAVAILABLE"))

    def kind(self, widget):
        if self.virtual_list and widget.kind in _AS_LIST:
            return _AS_LIST[widget.kind][0], _AS_LIST[widget.kind][1].split()
        if self.framework == "Qt" and widget.kind == "cell":
            return "DataItem", ["Value"]
        return _TYPES[widget.kind], _PATTERNS.get(widget.kind, "").split()

    def children(self, widget):
        if widget.kind == "window" and not self.is_awake():
            return self._captions
        if widget.kind == "table" and (self.virtual_list or self.framework != "Win32"):
            return self.model.shown_rows()
        if widget.kind == "menu" or (widget.kind == "row" and self.virtual_list):
            return []
        return [self.model.menubar] * (widget.kind == "window") + widget.children

    def box(self, widget):
        if widget.kind == "title":
            table = self.model.place(self.model.table)
            return table._replace(x=table.x + 200 * self.titles.index(widget), width=200, height=20)
        return self.model.place(widget)

    def property(self, widget, name):
        model, (control, patterns) = self.model, self.kind(widget)
        self.visited.add(widget)
        if name.endswith("PatternAvailable"):
            return name.removeprefix("Is").removesuffix("PatternAvailable") in patterns
        row = widget.parent if widget.kind == "cell" else widget
        match name:
            case "RuntimeId":
                return (42, widget.number) if self.runtime_ids else None
            case "BoundingRectangle":
                return tuple(map(float, self.box(widget) or (0, 0, 0, 0)))
            case "ControlType":
                return metadata.constant(f"UIA_{control}ControlTypeId")
            case "Name":
                return (widget.children[0] if widget.kind == "row" else widget.label or widget).name
            case "IsOffscreen":
                return not self.box(widget) or (row.kind == "row" and row not in model.shown_rows())
            case "ValueValue":
                self.values_read.add(widget)
                return (widget.value or "")[:4096] if "Value" in patterns else ""
            case "ScrollVerticalScrollPercent":
                return 100 * model.first_row / model.last_first_row if widget is model.table else -1.0
            case "PositionInSet":
                return model.table.children.index(widget) + 1 if widget.kind == "row" else 0
            case "SelectionItemIsSelected":
                return widget is model.selected_row or (widget.kind == "option" and widget.name == widget.parent.value)
        return {
            "HasKeyboardFocus": widget is model.focus,
            "IsKeyboardFocusable": widget.kind not in ("label", "cell", "title"),
            "IsEnabled": widget.enabled,
            "IsPassword": widget.kind == "password",
            "NativeWindowHandle": getattr(widget, "handle", 0),
            "AutomationId": getattr(widget, "identifier", ""),
            "ClassName": getattr(widget, "classes", ""),
            "FrameworkId": self.framework,
            "ValueIsReadOnly": "Value" not in patterns,
            "RangeValueValue": float(widget.value) if widget.kind == "number" else 0.0,
            "RangeValueMinimum": 0.0,
            "RangeValueMaximum": 100.0 * (widget.kind == "number"),
            "ScrollHorizontalScrollPercent": -1.0,
            "GridRowCount": len(widget.children) * ("Grid" in patterns),
            "GridColumnCount": 2 * ("Grid" in patterns),
            "SizeOfSet": len(model.table.children) * (widget.kind == "row"),
            "ToggleToggleState": int(widget.value) if widget.kind == "checkbox" else 2,
            "ExpandCollapseExpandCollapseState": int(widget.value) if widget.kind == "branch" else 3,
        }.get(name)


class Automation(Object):
    interface = "IUIAutomation2"

    def __init__(self, provider):
        self.provider = provider

    def create_instance(self, outer, context, iid, made):
        ctypes.cast(made, ctypes.POINTER(ctypes.c_void_p))[0] = self.reference()
        return 0

    def put_AutoSetFocus(self, value):
        self.provider.settings["AutoSetFocus"] = value

    def put_ConnectionTimeout(self, value):
        self.provider.settings["ConnectionTimeout"] = value

    def put_TransactionTimeout(self, value):
        self.provider.settings["TransactionTimeout"] = value

    def CreateTrueCondition(self):
        return Object()

    def CreateCacheRequest(self):
        return Request()

    def get_ControlViewWalker(self):
        return Walker()

    def ElementFromHandle(self, handle):
        root = self.provider.model.root
        return Element(self.provider, root if handle == root.handle else Widget("listener"))

    def ElementFromPointBuildCache(self, packed, request):
        """Later widgets lie on earlier ones. Whatever window is on top there gets the question."""
        provider, point = self.provider, Point(*struct.unpack("ii", packed.to_bytes(8, "little")))
        provider.trip("point", provider.model.root)
        there = [each for each in provider.model.root.walk() if (box := provider.box(each)) and box.holds(point)]
        return Element(provider, there[-1], request)


class Request(Object):
    interface = "IUIAutomationCacheRequest"

    def __init__(self):
        self.properties, self.scope = set(), metadata.constant("TreeScope_Element")

    def AddProperty(self, number):
        self.properties.add(number)

    def put_TreeScope(self, scope):
        self.scope = scope

    @property
    def deep(self):
        return self.scope == metadata.constant("TreeScope_Subtree")


class Elements(Object):
    def __init__(self, items, interface="IUIAutomationElementArray"):
        self.items, self.interface = items, interface

    def get_Length(self):
        return len(self.items)

    def GetElement(self, index):
        return self.items[index]


class Element(Object):
    interface = "IUIAutomationElement3"

    def __init__(self, provider, widget, request=None):
        self.provider, self.widget = provider, widget
        wanted = request.properties if request else ()
        self.cache = {number: provider.property(widget, _name_of(number, "PropertyId")) for number in wanted}
        self.below = (
            [Element(provider, each, request) for each in provider.children(widget)]
            if request and request.deep
            else None
        )

    def BuildUpdatedCache(self, request):
        self.provider.trip("subtree" if request.deep else "element", self.widget)
        if request.deep and not self.provider.subtrees:
            raise Fails(E_NOTIMPL)
        return Element(self.provider, self.widget, request)

    def FindAllBuildCache(self, scope, condition, request):
        assert scope == metadata.constant("TreeScope_Children")
        self.provider.trip("children", self.widget)
        found = [Element(self.provider, each, request) for each in self.provider.children(self.widget)]
        return Elements(found) if found else None

    def GetCachedChildren(self):
        if self.below is None:
            raise Fails(E_INVALIDARG)
        return Elements(self.below) if self.below else None

    def GetCachedPropertyValueEx(self, number, ignore_default):
        if number not in self.cache:
            raise Fails(E_INVALIDARG)
        return self.cache[number]

    def GetCurrentPropertyValueEx(self, number, ignore_default):
        self.provider.trip("property", self.widget)
        return self.provider.property(self.widget, _name_of(number, "PropertyId"))

    def GetCurrentPatternAs(self, number, iid):
        self.provider.trip("pattern", self.widget)
        name = _name_of(number, "PatternId")
        if iid != metadata.interface(f"IUIAutomation{name}Pattern")[0]:
            raise Fails(E_NOINTERFACE)
        return Pattern(self.provider, self.widget, name) if name in self.provider.kind(self.widget)[1] else None

    def SetFocus(self):
        self.provider.model.focus = self.widget

    def ShowContextMenu(self):
        self.provider.model.report("context menu", self.widget.name)


class Walker(Object):
    interface = "IUIAutomationTreeWalker"

    def _step(self, element, widgets, request):
        element.provider.trip("step", element.widget)
        return Element(element.provider, widgets[0], request) if widgets and widgets[0] else None

    def GetParentElementBuildCache(self, element, request):
        return self._step(element, [element.widget.parent], request)

    def GetFirstChildElementBuildCache(self, element, request):
        return self._step(element, element.provider.children(element.widget), request)

    def GetNextSiblingElementBuildCache(self, element, request):
        siblings = element.provider.children(element.widget.parent)
        return self._step(element, siblings[siblings.index(element.widget) + 1 :], request)


class Pattern(Object):
    """Every pattern's methods. The table of each interface leads only to its own."""

    def __init__(self, provider, widget, name):
        self.provider, self.model, self.widget = provider, provider.model, widget
        self.interface = f"IUIAutomation{name}Pattern"

    def Invoke(self):
        self.provider.trip("invoke", self.widget)
        if not self.widget.enabled:
            raise Fails(metadata.constant("UIA_E_ELEMENTNOTENABLED"))
        self.widget.does()

    Toggle = Select = Invoke

    def SetValue(self, value):
        self.model.set(self.widget, value)
        self.widget.selection = 0, 0

    def Expand(self):
        self.model.set(self.widget, True)

    def Collapse(self):
        self.model.set(self.widget, False)

    def Close(self):
        self.model.report("close")

    def GetCurrentSelection(self):
        return Elements(
            [Element(self.provider, each) for each in self.widget.children if each.name == self.widget.value]
        )

    def GetItem(self, row, column):
        self.provider.trip("cell", self.widget)
        return Element(self.provider, self.widget.children[row].children[column])

    def GetCurrentColumnHeaders(self):
        return Elements([Element(self.provider, each) for each in self.provider.titles])

    def Scroll(self, across, down):
        steps = {"SmallDecrement": -1, "NoAmount": 0, "SmallIncrement": 1}
        step = {metadata.constant(f"ScrollAmount_{name}"): rows for name, rows in steps.items()}
        if step[across]:
            raise Fails(metadata.constant("UIA_E_INVALIDOPERATION"))
        self.model.scroll_to(self.model.first_row + step[down])

    def Realize(self):
        self.model.report("realized", self.widget.children[0].name)

    def ScrollIntoView(self):
        self.model.scroll_to(self.widget.parent.children.index(self.widget) - ROWS_SHOWN // 2)

    def FindItemByProperty(self, after, number, wanted):
        assert number == (0 if wanted is None else metadata.constant("UIA_NamePropertyId"))
        rows = self.widget.children[self.widget.children.index(after.widget) + 1 if after else 0 :]
        found = next((row for row in rows if wanted in (None, row.children[0].name)), None)
        return found and Element(self.provider, found)

    def get_DocumentRange(self):
        return Range(self.widget, 0, len(_units(self.widget.value)) // 2)

    def GetSelection(self):
        ends = (len(_units(self.widget.value[:at])) // 2 for at in self.widget.selection)
        return Elements([Range(self.widget, *ends)], "IUIAutomationTextRangeArray")


def _units(text):
    return text.encode("utf-16-le")


class Range(Object):
    """It counts in UTF-16 units, as most providers do."""

    interface = "IUIAutomationTextRange"

    def __init__(self, widget, start, end):
        self.widget, self.ends = widget, [start, end]

    def _text(self, start, end):
        return _units(self.widget.value)[2 * start : 2 * end].decode("utf-16-le", "surrogatepass")

    def _move(self, which, place):
        self.ends[which] = place
        if self.ends[0] > self.ends[1]:
            self.ends[1 - which] = place

    def GetText(self, most):
        return self._text(*self.ends)[:most]

    def MoveEndpointByUnit(self, which, unit, count):
        assert unit == metadata.constant("TextUnit_Character")
        before = self.ends[which]
        self._move(which, min(max(0, before + count), len(_units(self.widget.value)) // 2))
        return self.ends[which] - before

    def MoveEndpointByRange(self, which, other, theirs):
        self._move(which, other.ends[theirs])

    def Select(self):
        before = [self._text(0, end) for end in self.ends]
        assert all(map(self.widget.value.startswith, before)), "within a surrogate pair"
        self.widget.selection = tuple(map(len, before))
