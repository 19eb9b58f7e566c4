"""Stands in for the person's keyboard and mouse, which a headless compositor lacks. Takes orders from a pipe."""

import asyncio
import json
import os
import sys
from pathlib import Path

from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.wlroots.interfaces import KEYBOARDS, POINTERS
from deskhand.backends.x11.xkb import keysym, parse_layout

CAPS_LOCK, SHIFT, LEFT_BUTTON = 2, 42, 0x110


def keymap(layouts):
    symbols = "+".join(f"{name}:{index + 1}" for index, name in enumerate(layouts.split(",")))
    parts = {"keycodes": "evdev", "types": "complete", "compat": "complete", "symbols": f"pc+{symbols}"}
    return "xkb_keymap {" + "".join(f'xkb_{part} {{ include "{name}" }};' for part, name in parts.items()) + "};"


async def main(orders, done):
    compositor = await Compositor.open(os.environ)
    pointer, keyboard = (compositor.bind(each).create(compositor.seat) for each in (POINTERS, KEYBOARDS))

    def key(keycode):
        for down in (1, 0):
            keyboard.key(0, keycode, down)

    def write(text):
        us = parse_layout(keymap("us"))
        for letter in text:
            key(us[keysym(letter)][0].keycode - 8)
            yield

    def click():
        for down in (1, 0):
            pointer.button(0, LEFT_BUTTON, down)
            pointer.frame()

    def layout(layouts, group, caps):

        with open(os.memfd_create("keymap"), "wb", buffering=0) as file:
            keyboard.keymap(1, file.fileno(), file.write(keymap(layouts).encode() + b"\0"))
        key(SHIFT)
        keyboard.modifiers(0, 0, CAPS_LOCK * caps, group)

    while True:
        await compositor.sync()
        done.touch()
        name, *arguments = json.loads(await asyncio.to_thread(orders.read_text))
        for _ in {"key": key, "write": write, "click": click, "layout": layout}[name](*arguments) or ():
            await compositor.sync()
            await asyncio.sleep(0.025)


asyncio.run(main(*map(Path, sys.argv[1:])))
