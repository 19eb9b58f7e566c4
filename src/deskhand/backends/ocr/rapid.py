"""Text recognition with RapidOCR, for systems that have none of their own. Importing this needs the `ocr` extra."""

import asyncio
import itertools
import math
import os
import threading
from pathlib import Path
from typing import Any

# ONNX Runtime reports to its maker over the network, unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import onnxruntime
import rapidocr
from PIL import Image
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from deskhand.backends.ocr.ink import Pixels, placed_words, without_bars
from deskhand.model import Rect
from deskhand.model.phrases import Word

# RapidOCR's own pipeline downloads any model or font that it lacks, so its models are run from here.
_MODELS = Path(rapidocr.__file__).parent / "models"
# The person is using the other cores.
_THREADS = 2
# The detector takes sides that are multiples of this, and the reader takes lines of this height.
_TILE, _LINE_HEIGHT = 32, 48
# A larger image is shrunk to find its lines, which are still read at full size.
_MAX_PIXELS = 2_600_000
_MIN_CONFIDENCE = 0.7


def _session(model: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(_THREADS, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # it would keep what the largest image needed
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(_MODELS / model, options, providers=["CPUExecutionProvider"])


def _run(session: Any, pixels: Pixels) -> Pixels:
    planes = pixels[:, :, ::-1].transpose(2, 0, 1)[np.newaxis].astype(np.float32) / 127.5 - 1
    answer: Pixels = session.run(None, {session.get_inputs()[0].name: planes})[0]
    return answer


class RapidRecognizer:
    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        cv2.setNumThreads(0)
        self._detector = _session("PP-OCRv6_det_small.onnx")
        self._reader = _session("PP-OCRv6_rec_small.onnx")
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        self._outlines = DBPostProcess(0.3, 0.5, unclip_ratio=1.6, use_dilation=True)
        self._lock = asyncio.Lock()

    async def read(self, image: Image.Image) -> list[list[Word]]:
        cancelled = threading.Event()
        async with self._lock:
            try:
                return await asyncio.to_thread(self._read, np.asarray(image), cancelled)
            finally:
                cancelled.set()

    def _read(self, pixels: Pixels, cancelled: threading.Event) -> list[list[Word]]:
        boxes = itertools.takewhile(lambda _: not cancelled.is_set(), self._find_lines(pixels))
        return [words for box in boxes if (words := self._read_line(pixels, box))]

    def _find_lines(self, pixels: Pixels) -> list[Rect]:
        whole = Rect(0, 0, pixels.shape[1], pixels.shape[0])
        scale = min(1.0, math.sqrt(_MAX_PIXELS / (whole.width * whole.height)))
        if scale < 1:
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        # Padded, since stretching to whole tiles would blur small letters.
        pixels = np.pad(pixels, [(0, -pixels.shape[0] % _TILE), (0, -pixels.shape[1] % _TILE), (0, 0)], "edge")
        outlines, _ = self._outlines(_run(self._detector, pixels), (pixels.shape[0], pixels.shape[1]))
        boxes = (Rect(*cv2.boundingRect((outline / scale).astype(np.int32))).overlap(whole) for outline in outlines)
        return [box for box in boxes if box]

    def _read_line(self, pixels: Pixels, box: Rect) -> list[Word]:
        line = without_bars(pixels[box.y : box.bottom, box.x : box.right])
        width = max(16, round(box.width * _LINE_HEIGHT / box.height / 8) * 8)
        scores = _run(self._reader, cv2.resize(line, (width, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC))[0]
        # The reader names a character, or none, for each thin slice. Neighbours that agree saw the same one.
        best = scores.argmax(axis=1)
        slices = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        if not len(slices) or scores[slices, best[slices]].mean() < _MIN_CONFIDENCE:
            return []
        letters = [(self._alphabet[best[at]], int((at + 0.5) * box.width / len(best))) for at in slices]
        return [Word(text, place.moved(box.x, box.y)) for text, place in placed_words(letters, line)]
