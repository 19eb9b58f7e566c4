"""Those methods of UI Automation's interfaces that are used here."""

from ctypes import c_double, c_int, c_ulong, c_void_p
from ctypes.wintypes import POINT
from typing import ClassVar

from deskhand.backends.windows.com import VARIANT, Bstr, IUnknown, Method

CUIAutomation8 = "e22ad333-b25f-460c-83d0-0581107395c9"
_ELEMENT, _ELEMENTS, _RANGE = "IUIAutomationElement", "IUIAutomationElementArray", "IUIAutomationTextRange"


class IUIAutomation2(IUnknown, iid="34723aff-0c9d-49d0-9896-7ab52df8cd8a"):
    ElementFromHandle = Method(6, c_void_p, gives=_ELEMENT)
    ElementFromPointBuildCache = Method(11, POINT, c_void_p, gives=_ELEMENT)
    get_ControlViewWalker = Method(14, gives="IUIAutomationTreeWalker")
    CreateCacheRequest = Method(20, gives="IUIAutomationCacheRequest")
    CreateTrueCondition = Method(21, gives="IUIAutomationCondition")
    put_AutoSetFocus = Method(59, c_int)
    put_ConnectionTimeout = Method(61, c_ulong)
    put_TransactionTimeout = Method(63, c_ulong)


class IUIAutomationCondition(IUnknown, iid="352ffba8-0973-437c-a61f-f64cafd81df9"):
    pass


class IUIAutomationCacheRequest(IUnknown, iid="b32a92b5-bc25-4078-9c08-d7ee95c48e03"):
    AddProperty = Method(3, c_int)
    put_TreeScope = Method(7, c_int)


class IUIAutomationElement(IUnknown, iid="d22108aa-8ac5-49a5-837b-37bbb3d7591e"):
    SetFocus = Method(3)
    FindAll = Method(6, c_int, c_void_p, gives=_ELEMENTS)
    FindAllBuildCache = Method(8, c_int, c_void_p, c_void_p, gives=_ELEMENTS)
    BuildUpdatedCache = Method(9, c_void_p, gives=_ELEMENT)
    GetCurrentPropertyValueEx = Method(11, c_int, c_int, gives=VARIANT)
    GetCachedPropertyValueEx = Method(13, c_int, c_int, gives=VARIANT)
    GetCurrentPatternAs = Method(14, c_int, c_void_p, gives=c_void_p)
    GetCachedChildren = Method(19, gives=_ELEMENTS)


class IUIAutomationElement3(IUnknown, iid="8471df34-aee0-4a01-a7de-7db9af12c296"):
    ShowContextMenu = Method(91)


class IUIAutomationElementArray(IUnknown, iid="14314595-b4bc-4055-95f2-58f2e42c9855"):
    get_Length = Method(3, gives=c_int)
    GetElement = Method(4, c_int, gives=_ELEMENT)


class IUIAutomationTreeWalker(IUnknown, iid="4042c624-389c-4afc-a630-9df854a541fc"):
    GetParentElementBuildCache = Method(9, c_void_p, c_void_p, gives=_ELEMENT)
    GetFirstChildElementBuildCache = Method(10, c_void_p, c_void_p, gives=_ELEMENT)
    GetNextSiblingElementBuildCache = Method(12, c_void_p, c_void_p, gives=_ELEMENT)


class IUIAutomationTextRangeArray(IUnknown, iid="ce4ae76a-e717-4c98-81ea-47371d028eb6"):
    get_Length = Method(3, gives=c_int)
    GetElement = Method(4, c_int, gives=_RANGE)


class IUIAutomationTextRange(IUnknown, iid="a543cc6a-f4ae-494b-8239-c814481187a8"):
    GetText = Method(12, c_int, gives=Bstr)
    MoveEndpointByUnit = Method(14, c_int, c_int, c_int, gives=c_int)
    MoveEndpointByRange = Method(15, c_int, c_void_p, c_int)
    Select = Method(16)


class Pattern(IUnknown, iid=""):
    number: ClassVar[int]

    def __init_subclass__(cls, iid: str, number: int) -> None:
        super().__init_subclass__(iid)
        cls.number = number


class IUIAutomationInvokePattern(Pattern, iid="fb377fbe-8ea6-46d5-9c73-6499642d3059", number=10000):
    Invoke = Method(3)


class IUIAutomationSelectionPattern(Pattern, iid="5ed5202e-b2ac-47a6-b638-4b0bf140d78e", number=10001):
    GetCurrentSelection = Method(3, gives=_ELEMENTS)


class IUIAutomationValuePattern(Pattern, iid="a94cd8b1-0844-4cd6-9d2d-640537ab39e9", number=10002):
    SetValue = Method(3, c_void_p)


class IUIAutomationRangeValuePattern(Pattern, iid="59213f4f-7346-49e5-b120-80555987a148", number=10003):
    SetValue = Method(3, c_double)


class IUIAutomationScrollPattern(Pattern, iid="88f4d42a-e881-459d-a77c-73bbbb7e02dc", number=10004):
    Scroll = Method(3, c_int, c_int)


class IUIAutomationExpandCollapsePattern(Pattern, iid="619be086-1f4e-4ee4-bafa-210128738730", number=10005):
    Expand = Method(3)
    Collapse = Method(4)


class IUIAutomationGridPattern(Pattern, iid="414c3cdc-856b-4f5b-8538-3131c6302550", number=10006):
    GetItem = Method(3, c_int, c_int, gives=_ELEMENT)


class IUIAutomationWindowPattern(Pattern, iid="0faef453-9208-43ef-bbb2-3b485177864f", number=10009):
    Close = Method(3)


class IUIAutomationSelectionItemPattern(Pattern, iid="a8efa66a-0fda-421a-9194-38021f3578ea", number=10010):
    Select = Method(3)


class IUIAutomationTablePattern(Pattern, iid="620e691c-ea96-4710-a850-754b24ce2417", number=10012):
    GetCurrentColumnHeaders = Method(4, gives=_ELEMENTS)


class IUIAutomationTextPattern(Pattern, iid="32eba289-3583-42c9-9c59-3b6d9a1e9b6a", number=10014):
    GetSelection = Method(5, gives="IUIAutomationTextRangeArray")
    get_DocumentRange = Method(7, gives=_RANGE)


class IUIAutomationTogglePattern(Pattern, iid="94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70", number=10015):
    Toggle = Method(3)


class IUIAutomationScrollItemPattern(Pattern, iid="b488300f-d015-4f19-9c29-bb595e3645ef", number=10017):
    ScrollIntoView = Method(3)


class IUIAutomationItemContainerPattern(Pattern, iid="c690fdb2-27a8-423c-812d-429773c9084e", number=10019):
    FindItemByProperty = Method(3, c_void_p, c_int, VARIANT, gives=_ELEMENT)


class IUIAutomationVirtualizedItemPattern(Pattern, iid="6ba3d7a6-04cf-4f11-8793-a8d1cde9969f", number=10020):
    Realize = Method(3)
