"""When and where the app has drawn."""

import itertools
import time
from collections import deque
from collections.abc import Iterator

Box = tuple[int, int, int, int]
_CARET_WIDTH, _CARET_HEIGHT = 8, 80
# What is drawn this often within this many seconds is an animation, which never ends by waiting.
_ANIMATION_FRAMES, _MEMORY_SECONDS = 6, 1.5
# A thin strip that slides sideways, as in a progress bar, is drawn in a new place each time. No text is this thin.
_STRIP_HEIGHT = 8


def _repeats(outer: Box, inner: Box) -> bool:
    if inner[3] <= _STRIP_HEIGHT and inner[1::2] == outer[1::2]:
        return True
    return all(outer[n] <= inner[n] and inner[n] + inner[n + 2] <= outer[n] + outer[n + 2] for n in (0, 1))


class Damage:
    def __init__(self) -> None:
        self._drawn: deque[tuple[float, int, Box]] = deque(maxlen=512)

    def add(self, surface: int, boxes: list[Box]) -> None:
        now = time.monotonic()
        self._drawn.extend((now, surface, box) for box in boxes if box[2] > _CARET_WIDTH or box[3] > _CARET_HEIGHT)

    def last_change(self, since: float) -> float:
        """On the monotonic clock. A caret, and whatever was already animating before `since`, do not count."""
        return next((when for when, is_frame in self._latest_first(since) if not is_frame), 0.0)

    def last_frame(self, since: float) -> float:
        """When it last drew what was already animating before `since`."""
        recent = itertools.takewhile(lambda each: each[0] > since - _MEMORY_SECONDS, self._latest_first(since))
        return next((when for when, is_frame in recent if is_frame), 0.0)

    def _latest_first(self, since: float) -> Iterator[tuple[float, bool]]:
        before = [each for each in self._drawn if since - _MEMORY_SECONDS < each[0] < since]
        animated: dict[tuple[int, Box], bool] = {}
        for when, surface, box in reversed(self._drawn):
            if (surface, box) not in animated:
                frames = {then for then, other, area in before if other == surface and _repeats(area, box)}
                animated[surface, box] = len(frames) >= _ANIMATION_FRAMES
            yield when, animated[surface, box]
