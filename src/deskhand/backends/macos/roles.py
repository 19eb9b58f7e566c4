"""AX roles and attributes as the shared roles and states."""

from typing import Any, NamedTuple

import HIServices as AX

from deskhand.model.roles import Role, State

WEB_AREA = "AXWebArea"
_ROLES = {
    AX.kAXWindowRole: Role.WINDOW,
    AX.kAXSheetRole: Role.DIALOG,
    AX.kAXPopoverRole: Role.DIALOG,
    WEB_AREA: Role.DOCUMENT,
    AX.kAXScrollAreaRole: Role.SCROLLAREA,
    AX.kAXToolbarRole: Role.TOOLBAR,
    AX.kAXStaticTextRole: Role.TEXT,
    AX.kAXHeadingRole: Role.HEADING,
    AX.kAXImageRole: Role.IMAGE,
    AX.kAXLayoutAreaRole: Role.CANVAS,
    AX.kAXHelpTagRole: Role.TOOLTIP,
    AX.kAXProgressIndicatorRole: Role.PROGRESSBAR,
    AX.kAXBusyIndicatorRole: Role.PROGRESSBAR,
    AX.kAXLevelIndicatorRole: Role.PROGRESSBAR,
    AX.kAXButtonRole: Role.BUTTON,
    AX.kAXMenuButtonRole: Role.BUTTON,
    AX.kAXColorWellRole: Role.BUTTON,
    AX.kAXDisclosureTriangleRole: Role.TOGGLEBUTTON,
    AX.kAXCheckBoxRole: Role.CHECKBOX,
    AX.kAXRadioButtonRole: Role.RADIOBUTTON,
    "AXLink": Role.LINK,
    AX.kAXTextFieldRole: Role.TEXTFIELD,
    AX.kAXTextAreaRole: Role.TEXTFIELD,
    AX.kAXDateFieldRole: Role.TEXTFIELD,
    AX.kAXTimeFieldRole: Role.TEXTFIELD,
    AX.kAXComboBoxRole: Role.COMBOBOX,
    AX.kAXPopUpButtonRole: Role.COMBOBOX,
    AX.kAXSliderRole: Role.SLIDER,
    AX.kAXIncrementorRole: Role.INCREMENTOR,
    AX.kAXMenuBarRole: Role.MENUBAR,
    AX.kAXMenuRole: Role.MENU,
    AX.kAXMenuBarItemRole: Role.MENUITEM,
    AX.kAXMenuItemRole: Role.MENUITEM,
    AX.kAXTabGroupRole: Role.TABLIST,
    AX.kAXListRole: Role.LIST,
    AX.kAXGridRole: Role.LIST,
    AX.kAXOutlineRole: Role.TREE,
    AX.kAXTableRole: Role.TABLE,
    AX.kAXRowRole: Role.ROW,
    AX.kAXCellRole: Role.CELL,
}
_SUBROLES = {
    AX.kAXToggleSubrole: Role.TOGGLEBUTTON,
    AX.kAXSortButtonSubrole: Role.COLUMNHEADER,
    "AXTabButton": Role.TAB,
    AX.kAXApplicationDialogSubrole: Role.DIALOG,
    AX.kAXApplicationAlertDialogSubrole: Role.DIALOG,
    AX.kAXApplicationAlertSubrole: Role.ALERT,
}
# Columns repeat their rows' cells, and the window commands stand in for the title bar's buttons.
_SKIPPED = {
    *(AX.kAXScrollBarRole, AX.kAXSplitterRole, AX.kAXGrowAreaRole, AX.kAXColumnRole, AX.kAXRulerRole),
    *(AX.kAXCloseButtonSubrole, AX.kAXMinimizeButtonSubrole, AX.kAXZoomButtonSubrole, AX.kAXFullScreenButtonSubrole),
}
_CHECKABLE = (Role.CHECKBOX, Role.RADIOBUTTON, Role.TOGGLEBUTTON)
_MIXED = 2


class Basics(NamedTuple):
    """Read for every element. Not its value, which may be a password, nor its children, which may be many."""

    kind: Any
    subrole: Any
    title: Any
    description: Any
    help: Any
    placeholder: Any
    label: Any
    enabled: Any
    focused: Any
    selected: Any
    expanded: Any
    disclosing: Any
    mark: Any
    characters: Any
    filename: Any
    position: Any
    size: Any

    @property
    def skipped(self) -> bool:
        return self.kind in _SKIPPED or self.subrole in _SKIPPED

    @property
    def secure(self) -> bool:
        return AX.kAXSecureTextFieldSubrole in (self.kind, self.subrole)

    @property
    def name(self) -> str:
        return next((text for text in (self.title, self.description) if text and isinstance(text, str)), "")

    def role(self, parent: str) -> Role:
        if self.kind == AX.kAXRadioButtonRole and parent == AX.kAXTabGroupRole:
            return Role.TAB
        return Role.TEXTFIELD if self.secure else _SUBROLES.get(self.subrole) or _ROLES.get(self.kind, Role.GROUP)

    def states(self, role: Role, value: Any) -> set[State]:
        # Containers of many apps say that they are disabled, and mean nothing by it.
        disabled = self.enabled is not None and not self.enabled and role not in (Role.GROUP, Role.SCROLLAREA)
        disclosure = self.kind == AX.kAXDisclosureTriangleRole
        checkable = role in _CHECKABLE and not disclosure
        holds = {
            State.DISABLED: disabled and role not in (Role.TEXT, Role.IMAGE, Role.WINDOW, Role.DIALOG),
            State.FOCUSED: self.focused,
            State.SELECTED: value == 1 if role is Role.TAB else self.selected and role is not Role.MENUITEM,
            State.SELECTABLE: role is Role.TAB,
            State.CHECKABLE: checkable or self.mark,
            State.CHECKED: (checkable and value == 1) or self.mark not in (None, "", "-"),
            State.MIXED: (checkable and value == _MIXED) or self.mark == "-",
            # Chromium says of everything that it is not expanded, so only a triangle can be known to be collapsed.
            State.EXPANDED: value == 1 if disclosure else self.expanded and role is not Role.COMBOBOX,
            State.COLLAPSED: disclosure and value != 1,
            State.PASSWORD: self.secure,
            State.MULTILINE: self.kind == AX.kAXTextAreaRole,
            State.FOCUSABLE: role in (Role.TEXTFIELD, Role.COMBOBOX),
        }
        return {state for state, held in holds.items() if held}


BASICS = (
    *(AX.kAXRoleAttribute, AX.kAXSubroleAttribute, AX.kAXTitleAttribute, AX.kAXDescriptionAttribute),
    *(AX.kAXHelpAttribute, AX.kAXPlaceholderValueAttribute, AX.kAXTitleUIElementAttribute, AX.kAXEnabledAttribute),
    *(AX.kAXFocusedAttribute, AX.kAXSelectedAttribute, AX.kAXExpandedAttribute, AX.kAXDisclosingAttribute),
    *(AX.kAXMenuItemMarkCharAttribute, AX.kAXNumberOfCharactersAttribute, AX.kAXFilenameAttribute),
    *(AX.kAXPositionAttribute, AX.kAXSizeAttribute),
)
