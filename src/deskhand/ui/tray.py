"""The tray icon and its menu."""

import sys
from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from deskhand.model.text import shorten
from deskhand.ui.overview import Action, Overview, Row
from deskhand.ui.panel import STATES
from deskhand.ui.widgets import icon

_RECENT = 10
_WIDEST, _LONGEST_LINE = 60, 110


class _Menu(QMenu):
    is_own_window = False

    def showEvent(self, event: QShowEvent) -> None:
        self.is_own_window = True
        super().showEvent(event)


class Tray(QSystemTrayIcon):
    def __init__(self, apply_change: Callable[[Action], None], open_panel: Callable[[], None]) -> None:
        super().__init__()
        self.menu = _Menu()
        self.setContextMenu(self.menu)
        self._apply_change, self._open_panel = apply_change, open_panel
        self.activated.connect(self._clicked)

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # In macOS's menu bar, that same click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self._open_panel()

    def display(self, state: str) -> None:
        if self.toolTip() != (tip := f"deskhand. {STATES[state]}"):
            self.setIcon(icon(state))
            self.setToolTip(tip)

    def fill(self, overview: Overview) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        self._add_action(self.menu, overview.switch)
        if overview.stop_key:
            self._add_line(self.menu, overview.stop_key)
        self.menu.addSeparator()
        for title, rows in (("Agents", overview.agents), ("Apps", overview.apps)):
            self._list(self.menu.addMenu(title), rows)
        recent = self.menu.addMenu("Recent Activity")
        lines = [shorten(f"{each.time}  {each.who}: {each.what}", _LONGEST_LINE) for each in overview.activity]
        for line in lines[:_RECENT] or ["None"]:
            self._add_line(recent, line)
        self.menu.addSeparator()
        self._add_line(self.menu, "Open Panel")

    def _add_line(self, menu: QMenu, text: str) -> None:
        """It opens the panel. A disabled item would be too faint to read."""
        menu.addAction(_escaped(text)).triggered.connect(lambda: self._open_panel())

    def _list(self, menu: QMenu, rows: list[Row]) -> None:
        for row in rows:
            inner = menu.addMenu(_escaped(f"{row.name} ({row.state})"))
            if row.detail:
                ending = "…" * (len(row.detail) > _WIDEST) + row.detail[-_WIDEST:]
                inner.addAction(_escaped(ending)).setEnabled(False)
            for action in row.actions:
                self._add_action(inner, action)
        if not rows:
            menu.addAction("None").setEnabled(False)

    def _add_action(self, menu: QMenu, action: Action) -> None:
        menu.addAction(action.text).triggered.connect(lambda: self._apply_change(action))


def _escaped(text: str) -> str:
    """A menu would take `&` for the mark of a mnemonic."""
    return text.replace("&", "&&")
