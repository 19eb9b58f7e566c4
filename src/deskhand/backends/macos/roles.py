"""AX roles and attributes as the shared roles and states."""

from typing import Any, NamedTuple

import HIServices as AX

from deskhand.model import Role, State

WEB_AREA = "AXWebArea"
_KINDS = {
    Role.WINDOW: [AX.kAXWindowRole],
    Role.DIALOG: [AX.kAXSheetRole, AX.kAXPopoverRole],
    Role.DOCUMENT: [WEB_AREA],
    Role.SCROLLAREA: [AX.kAXScrollAreaRole],
    Role.TOOLBAR: [AX.kAXToolbarRole],
    Role.TEXT: [AX.kAXStaticTextRole],
    Role.HEADING: [AX.kAXHeadingRole],
    Role.IMAGE: [AX.kAXImageRole],
    Role.CANVAS: [AX.kAXLayoutAreaRole],
    Role.TOOLTIP: [AX.kAXHelpTagRole],
    Role.PROGRESSBAR: [AX.kAXProgressIndicatorRole, AX.kAXBusyIndicatorRole, AX.kAXLevelIndicatorRole],
    Role.BUTTON: [AX.kAXButtonRole, AX.kAXMenuButtonRole, AX.kAXColorWellRole],
    Role.TOGGLEBUTTON: [AX.kAXDisclosureTriangleRole],
    Role.CHECKBOX: [AX.kAXCheckBoxRole],
    Role.RADIOBUTTON: [AX.kAXRadioButtonRole],
    Role.LINK: ["AXLink"],
    Role.TEXTFIELD: [AX.kAXTextFieldRole, AX.kAXTextAreaRole, AX.kAXDateFieldRole, AX.kAXTimeFieldRole],
    Role.COMBOBOX: [AX.kAXComboBoxRole, AX.kAXPopUpButtonRole],
    Role.SLIDER: [AX.kAXSliderRole],
    Role.INCREMENTOR: [AX.kAXIncrementorRole],
    Role.MENUBAR: [AX.kAXMenuBarRole],
    Role.MENU: [AX.kAXMenuRole],
    Role.MENUITEM: [AX.kAXMenuBarItemRole, AX.kAXMenuItemRole],
    Role.TABLIST: [AX.kAXTabGroupRole],
    Role.LIST: [AX.kAXListRole, AX.kAXGridRole],
    Role.TREE: [AX.kAXOutlineRole],
    Role.TABLE: [AX.kAXTableRole],
    Role.ROW: [AX.kAXRowRole],
    Role.CELL: [AX.kAXCellRole],
}
_ROLES = {kind: role for role, kinds in _KINDS.items() for kind in kinds}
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
    own_identifier: Any
    page_identifier: Any
    classes: Any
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

    @property
    def identifier(self) -> str:
        return next(
            (text for text in (self.page_identifier, self.own_identifier) if text and isinstance(text, str)), ""
        )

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
    *(AX.kAXIdentifierAttribute, "AXDOMIdentifier", "AXDOMClassList", AX.kAXPositionAttribute, AX.kAXSizeAttribute),
)
