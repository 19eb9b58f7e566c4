"""Pixels: a window's own from Windows.Graphics.Capture, and the screen's from GDI."""

import contextlib
import functools
import sys
import time

from PIL import Image, ImageGrab
from winrt.windows.graphics.capture import Direct3D11CaptureFramePool, GraphicsCaptureSession
from winrt.windows.graphics.capture.interop import create_for_window
from winrt.windows.graphics.directx import DirectXPixelFormat
from winrt.windows.graphics.directx.direct3d11 import IDirect3DDevice
from winrt.windows.graphics.directx.direct3d11.interop import create_direct3d11_device
from winrt.windows.graphics.imaging import SoftwareBitmap

from deskhand.backends.protocols import PICTURE_NOTE
from deskhand.backends.windows.handles import handle_of
from deskhand.backends.windows.threads import Threads
from deskhand.backends.windows.windows import Win32Windows
from deskhand.model import Rect, Window, WindowKind, failed
from deskhand.model.errors import no_display

_FRAME_TIMEOUT = 2
_WINDOWS_11 = 22000


@functools.cache
def _device() -> IDirect3DDevice:
    return create_direct3d11_device()


def has_own_pixels() -> bool:
    with contextlib.suppress(OSError):
        return bool(GraphicsCaptureSession.is_supported())
    return False


def goes_unseen() -> bool:
    """Windows 10 draws a yellow frame round a window for as long as it is captured."""
    return sys.getwindowsversion().build >= _WINDOWS_11 or not has_own_pixels()


def _own_pixels(handle: int) -> Image.Image | None:
    """None where Windows gives none, as for a menu."""
    try:
        return _frame(handle) if has_own_pixels() else None
    except OSError:
        _device.cache_clear()  # a change of driver, or of remote session, invalidates the device
        return None


def _frame(handle: int) -> Image.Image | None:
    item, layout = create_for_window(handle), DirectXPixelFormat.B8_G8_R8_A8_UINT_NORMALIZED
    with (
        Direct3D11CaptureFramePool.create_free_threaded(_device(), layout, 1, item.size) as pool,
        pool.create_capture_session(item) as session,
    ):
        # Windows 10 got the first of these in 2020, and never got the second.
        with contextlib.suppress(AttributeError, OSError):
            session.is_cursor_capture_enabled = False
            session.is_border_required = False
        session.start_capture()
        limit = time.monotonic() + _FRAME_TIMEOUT
        while not (frame := pool.try_get_next_frame()):
            if time.monotonic() > limit:
                return None
            time.sleep(0.002)
        with frame, SoftwareBitmap.create_copy_from_surface_async(frame.surface).get() as bitmap:
            size = bitmap.pixel_width, bitmap.pixel_height
            pixels = bytearray(4 * size[0] * size[1])
            bitmap.copy_to_buffer(pixels)
    return Image.frombytes("RGB", size, pixels, "raw", "BGRX")


def _screen(area: Rect) -> Image.Image:
    try:
        return ImageGrab.grab(area.corners, include_layered_windows=True, all_screens=True)
    except OSError:
        raise no_display("Windows gave no picture", "Run: deskhand doctor") from None


class WindowsCapture:
    def __init__(self, threads: Threads, windows: Win32Windows) -> None:
        self._threads = threads
        self._windows = windows

    async def screen(self, area: Rect) -> Image.Image:
        return await self._threads.call("capture", lambda: _screen(area), "Windows")

    async def window(self, window: Window) -> Image.Image:
        if window.minimized:
            raise failed("a minimized window has no pixels", "Show it: window restore")
        if own := await self._threads.call("capture", lambda: _own_pixels(handle_of(window)), "Windows"):
            return own.crop((0, 0, *window.bounds[2:]))
        return await self._from_screen(window)

    async def _from_screen(self, window: Window) -> Image.Image:
        """What covers the window may be an app that the caller is not allowed to see."""
        box, hidden = window.bounds, []
        before, image = self._windows.now(), await self.screen(box)
        for stack in (before, self._windows.now()):
            for other in stack[: next((at for at, each in enumerate(stack) if each.id == window.id), None)]:
                own_menu = other.kind is WindowKind.POPUP and other.pid == window.pid
                if not other.minimized and not own_menu and (part := other.bounds.overlap(box)):
                    hidden.append(part)
        if box in hidden:
            message = "the window is covered, and Windows gives no picture of a covered window here"
            raise failed(message, "Bring it to the front: focus-window")
        for part in hidden:
            image.paste("gray", part.moved(-box.x, -box.y).corners)
        image.info[PICTURE_NOTE] = "taken from the screen, so it may show what covers the window" + (
            "; other windows are greyed out" if hidden else ""
        )
        return image
