"""UI Automation's numbers. Each name here is Microsoft's, less `UIA_` and the ending."""

from enum import IntEnum

from deskhand.model import Role


class Property(IntEnum):
    RuntimeId = 30000
    BoundingRectangle = 30001
    ControlType = 30003
    Name = 30005
    HasKeyboardFocus = 30008
    IsKeyboardFocusable = 30009
    IsEnabled = 30010
    AutomationId = 30011
    ClassName = 30012
    HelpText = 30013
    IsPassword = 30019
    NativeWindowHandle = 30020
    IsOffscreen = 30022
    FrameworkId = 30024
    IsRequiredForForm = 30025
    IsExpandCollapsePatternAvailable = 30028
    IsGridPatternAvailable = 30030
    IsInvokePatternAvailable = 30031
    IsRangeValuePatternAvailable = 30033
    IsScrollPatternAvailable = 30034
    IsSelectionItemPatternAvailable = 30036
    IsTogglePatternAvailable = 30041
    IsValuePatternAvailable = 30043
    ValueValue = 30045
    ValueIsReadOnly = 30046
    RangeValueValue = 30047
    RangeValueMinimum = 30049
    RangeValueMaximum = 30050
    ScrollHorizontalScrollPercent = 30053
    ScrollVerticalScrollPercent = 30055
    GridRowCount = 30062
    GridColumnCount = 30063
    ExpandCollapseExpandCollapseState = 30070
    SelectionItemIsSelected = 30079
    ToggleToggleState = 30086
    AriaRole = 30101
    AriaProperties = 30102
    SpreadsheetItemFormula = 30129
    PositionInSet = 30152
    SizeOfSet = 30153


class Control(IntEnum):
    Button = 50000
    CheckBox = 50002
    ComboBox = 50003
    Edit = 50004
    Hyperlink = 50005
    Image = 50006
    ListItem = 50007
    List = 50008
    Menu = 50009
    MenuBar = 50010
    MenuItem = 50011
    ProgressBar = 50012
    RadioButton = 50013
    ScrollBar = 50014
    Slider = 50015
    Spinner = 50016
    StatusBar = 50017
    Tab = 50018
    TabItem = 50019
    Text = 50020
    ToolBar = 50021
    ToolTip = 50022
    Tree = 50023
    TreeItem = 50024
    Custom = 50025
    Group = 50026
    Thumb = 50027
    DataGrid = 50028
    DataItem = 50029
    Document = 50030
    SplitButton = 50031
    Window = 50032
    Pane = 50033
    Header = 50034
    HeaderItem = 50035
    Table = 50036
    TitleBar = 50037
    Separator = 50038
    AppBar = 50040


TreeScope_Element, TreeScope_Children, TreeScope_Subtree = 1, 2, 7
ToggleState_On, ToggleState_Indeterminate = 1, 2
ExpandCollapseState_Collapsed, ExpandCollapseState_LeafNode = 0, 3
ScrollAmount_SmallDecrement, ScrollAmount_NoAmount, ScrollAmount_SmallIncrement = 1, 2, 4
TextPatternRangeEndpoint_Start, TextPatternRangeEndpoint_End, TextUnit_Character = 0, 1, 0

UIA_E_ELEMENTNOTENABLED, UIA_E_NOTSUPPORTED = 0x80040200, 0x80040204
UIA_E_TIMEOUT, UIA_E_INVALIDOPERATION = 0x80131505, 0x80131509
E_NOTIMPL, E_NOINTERFACE, E_INVALIDARG = 0x80004001, 0x80004002, 0x80070057
# After any other failure, the app may have acted.
REFUSALS = (UIA_E_ELEMENTNOTENABLED, UIA_E_NOTSUPPORTED, UIA_E_INVALIDOPERATION, E_NOTIMPL, E_NOINTERFACE, E_INVALIDARG)

ROLES: dict[int, Role] = {
    # Most control types have the name of their role.
    **{control: Role.__members__.get(control.name.upper(), Role.GROUP) for control in Control},
    Control.AppBar: Role.TOOLBAR,
    Control.DataGrid: Role.TABLE,
    Control.DataItem: Role.CELL,
    Control.Edit: Role.TEXTFIELD,
    Control.Header: Role.ROW,
    Control.HeaderItem: Role.COLUMNHEADER,
    Control.Hyperlink: Role.LINK,
    Control.Spinner: Role.INCREMENTOR,
    Control.SplitButton: Role.BUTTON,
    Control.Tab: Role.TABLIST,
    Control.TabItem: Role.TAB,
    Control.Thumb: Role.SCROLLBAR,
    Control.Window: Role.GROUP,
}
# What a page says more exactly than a control type can.
ARIA_ROLES = {"heading": Role.HEADING, "alert": Role.ALERT, "dialog": Role.DIALOG, "row": Role.ROW}
BROWSERS = ("Chrome", "Gecko")
# These have elements only for the rows of a list that are near the view, or have them all at hand already.
BOUNDED_FRAMEWORKS = (*BROWSERS, "XAML", "WPF", "DirectUI")
