"""A race that no app loses on demand: a dialog is read while it is being taken down."""

import asyncio
from unittest.mock import AsyncMock, Mock

from deskhand.engine.observe import report as changes
from deskhand.model.geometry import Rect
from deskhand.model.window import Window, WindowKind


def test_a_window_that_has_closed_is_one_line_whatever_was_last_read_of_it(monkeypatch):
    dialog = Window("w-1", "Choose", "Form", 1, Rect(0, 0, 9, 9), WindowKind.DIALOG)
    monkeypatch.setattr(changes, "sibling_windows", AsyncMock(return_value=[]))
    monkeypatch.setattr(changes, "since_baseline", lambda *_: ['- @e3 textfield "Name"'])
    view = Mock(window=dialog)
    assert asyncio.run(changes.report(Mock(), view, view, [dialog])) == ['- dialog "Choose" w-1']
