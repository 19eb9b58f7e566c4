"""What the engine asks of a platform: a set of small protocols.

Every method is a coroutine, so that a platform whose calls block or are bound to a thread (UI Automation, AX) can
run them on a thread of its own. Coordinates are logical screen points, and may be negative. Where a platform has
none (Wayland), a window's `placed` is false and its elements lie relative to its `bounds`.
"""

from deskhand.backends.protocols.accessibility import Accessibility, NoTree, Position, Reach, Rows, TextState
from deskhand.backends.protocols.activity import Activity
from deskhand.backends.protocols.apps import Apps, FileDialog, Habits, InputKind, Launched, Traits
from deskhand.backends.protocols.backend import Attachable, Backend, Closing, Extras, Lifetime, Pixels, Routes, need
from deskhand.backends.protocols.clipboard import Board, Clipboard, Selection
from deskhand.backends.protocols.doctor import Doctor, Finding, Helper, Remedy
from deskhand.backends.protocols.extras import Automation, DockItem
from deskhand.backends.protocols.input import (
    Disturbance,
    FocusWatch,
    Hands,
    Input,
    Rest,
    Seat,
    StopShortcut,
    Undelivered,
)
from deskhand.backends.protocols.pixels import PICTURE_NOTE, Capture, Recognizer
from deskhand.backends.protocols.windows import Arrangement, Windows
