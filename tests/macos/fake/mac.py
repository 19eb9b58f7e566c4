"""A Mac, as far as pyobjc shows one. It is made from Apple's documentation and others' reports, not from a Mac."""

import contextlib
import math
import struct
import sys
import threading
from types import ModuleType, SimpleNamespace

from PIL import Image

from deskhand.model.geometry import Point, Rect
from tests.macos import metadata
from tests.macos.fake import classes
from tests.macos.fake.accessibility import Accessibility
from tests.macos.fake.events import US, Events
from tests.macos.fake.values import box

_STOPPED, _TIMED_OUT, _HANDLED_SOURCE = 2, 3, 4


class Mac(Accessibility, Events):
    current = None

    def __init__(self):
        self.apps, self.surfaces, self.front = {}, [], None
        # By number, the area and the scale. The first is the primary one.
        self.displays = {1: (Rect(0, 0, 1440, 900), 2)}
        # By display, the one that it mirrors. And the Spaces that further displays show.
        self.mirrors, self.beside = {}, []
        self.secure_input, self.own_windows = False, []
        # An app that has the keyboard though another stays in front, as Spotlight does.
        self.key_thief = None
        self.activities, self.answers_launches, self.last_key = [], True, -math.inf
        self.space, self.asleep, self.session = 1, False, {"kCGSSessionOnConsoleKey": True}
        self.grants, self.prompts = {"accessibility", "screen recording", "input monitoring"}, []
        self.pointer, self.layout, self.last_input = Point(1200, 700), US, -math.inf
        self.keys_down, self.taps, self.sources, self.real_events = set(), [], [], []
        self.pasteboard, self.pasteboard_changes, self.pasteboard_denied = {}, 0, False
        self.further_items = []
        self.startable, self.opened, self.captured = {}, [], []
        # What waits on the main run loop, one source each.
        self.news = []
        self.info, self.policies, self.writing = {}, [], ""
        # The private symbols that this version of macOS lacks, and by pid, how programs are signed.
        self.lacking, self.signed = set(), {}
        self.objects, self._stopped = {}, threading.Event()
        self.classes = classes.cocoa(self) | classes.capture(self) | classes.vision(self)
        Mac.current = self

    def shut_down(self):
        for app in self.apps.values():
            app.awake.set()
            app.process.kill()
            app.process.wait()

    def request(self, grant):
        if grant not in self.grants:
            self.prompts.append(grant)
        return grant in self.grants

    def activate(self, app):
        self.front = app
        app.hide(False)
        for each in self.surfaces:
            each.thumbnail = None if each.app is app else each.thumbnail
        if app.main in self.surfaces:
            self.raise_surface(app.main)

    def raise_surface(self, surface):
        sheets = [each for each in self.surfaces if each.element and each.element.parent is surface.element]
        riding = [each for each in self.surfaces if any(each.bounds == sheet.bounds for sheet in sheets)]
        self.surfaces.sort(key=lambda each: (-each.layer, each not in riding, each is not surface))

    def surface_at(self, point):
        # The Dock's clear window lets clicks through, as the picture of what is dragged does.
        solid = (each for each in self.surfaces if each.showing and each.layer not in (20, 500))
        return next((each for each in solid if (each.thumbnail or each.bounds).holds(point)), None)

    # Quartz

    def CGWindowListCopyWindowInfo(self, options, relative):
        def row(surface):
            own = {"kCGWindowNumber": surface.number, "kCGWindowLayer": surface.layer, "kCGWindowAlpha": 1.0}
            own |= {"kCGWindowOwnerPID": surface.app.pid, "kCGWindowOwnerName": surface.app.name}
            sides = map(float, surface.thumbnail or surface.bounds)
            own["kCGWindowBounds"] = dict(zip(("X", "Y", "Width", "Height"), sides, strict=True))
            own |= {"kCGWindowName": surface.title} if "screen recording" in self.grants else {}
            return own | ({"kCGWindowIsOnscreen": True} if surface.showing else {})

        listed = [each for each in self.surfaces if each.showing] if options & 1 else self.surfaces[::-1]
        return [row(each) for each in listed if each.app.process.poll() is None]

    def CGSessionCopyCurrentDictionary(self):
        return self.session

    def CGMainDisplayID(self):
        return 1

    def CGGetOnlineDisplayList(self, most, numbers, found):
        return 0, (*self.displays, *self.mirrors), len(self.displays) + len(self.mirrors)

    def CGDisplayMirrorsDisplay(self, number):
        return self.mirrors.get(number, 0)

    def CGDisplayBounds(self, number):
        return box(*self.displays[self.mirrors.get(number, number)][0])

    def CGDisplayIsAsleep(self, number):
        return self.asleep

    def CGDisplayCopyDisplayMode(self, number):
        return self.displays[number]

    def CGDisplayModeGetWidth(self, mode):
        return mode[0].width

    def CGDisplayModeGetPixelWidth(self, mode):
        return mode[0].width * mode[1]

    def CGPreflightScreenCaptureAccess(self):
        return "screen recording" in self.grants

    def CGRequestScreenCaptureAccess(self):
        return self.request("screen recording")

    def CGPreflightListenEventAccess(self):
        return "input monitoring" in self.grants

    def CGRequestListenEventAccess(self):
        return self.request("input monitoring")

    def CGColorSpaceCreateWithName(self, name):
        return name

    def CGBitmapContextCreate(self, pixels, width, height, bits, stride, colours, layout):
        assert (len(pixels), bits, layout) == (stride * height, 8, 5)
        return pixels

    def CGContextSetInterpolationQuality(self, context, quality):
        pass

    def CGContextDrawImage(self, context, area, picture):
        context[:] = picture.resize(area[1], Image.Resampling.BOX).tobytes("raw", "RGBX")

    # CoreFoundation

    def CFRunLoopGetCurrent(self):
        return threading.Event()

    def CFRunLoopTimerCreate(self, allocator, when, interval, flags, order, callback, info):
        return callback

    def CFRunLoopAddTimer(self, loop, timer, mode):
        threading.current_thread().loop = loop

    def CFRunLoopRunInMode(self, mode, seconds, once):
        if seconds:
            threading.current_thread().loop.wait()
            return _STOPPED
        assert threading.current_thread() is threading.main_thread()
        if not self.news:
            return _TIMED_OUT
        self.news.pop(0)()
        return _HANDLED_SOURCE if once else _TIMED_OUT

    def CFRunLoopAddSource(self, loop, source, mode):
        self.sources.append(source)

    def CFRunLoopRemoveSource(self, loop, source, mode):
        self.sources.remove(source)

    def CFRunLoopWakeUp(self, loop):
        pass

    def CFRunLoopStop(self, loop):
        loop.set()

    def CFRelease(self, value):
        pass

    # Security. `signed` holds the rules that a program satisfies, and what its signature says.

    def SecCodeCopyGuestWithAttributes(self, host, attributes, flags, out):
        code = self.signed.get(attributes["kSecGuestAttributePid"])
        return (0, code) if code else (-67062, None)

    def SecRequirementCreateWithString(self, rule, flags, out):
        return 0, rule

    def SecCodeCheckValidity(self, code, flags, rule):
        return 0 if rule in code[0] else -67050

    def SecCodeCopySigningInformation(self, code, flags, out):
        return 0, code[1]

    # What ctypes reaches

    def address(self, value):
        self.objects[id(value)] = value
        return id(value)

    def library(self, path):
        def window_of(element, number):
            meant = self.objects[element].element
            # A sheet answers with the number of the window that it hangs from.
            meant = meant.parent if meant["AXRole"] == "AXSheet" else meant
            number._obj.value = next((each.number for each in self.surfaces if each.element is meant), 0)
            return 0

        def process_for(pid, serial):
            serial[1] = pid
            return 0

        def take_record(serial, record):
            assert len(record) >= 0x100, "macOS reads past the record's end"
            assert struct.unpack_from("=I", record, 0x3C)[0] in {each.number for each in self.surfaces}
            if record[0x08] == 0x0D:
                self.apps[serial[1]].pretends_active = record[0x8A] == 1
            else:
                assert record[0x08] == 0x01, "a release would complete a click"
                assert all(10_000 < side < math.inf for side in struct.unpack_from("=dd", record, 0x20))
            return 0

        def spaces(_):
            first = {"Current Space": {"id64": self.space}, "Spaces": [{"id64": 1}, {"id64": 2}]}
            others = [{"Current Space": {"id64": each}, "Spaces": [{"id64": each}]} for each in self.beside]
            return self.address([first, *others])

        def spaces_of(_, mask, numbers):
            return self.address([each.space for each in self.surfaces if each.number in self.objects[numbers]])

        def message(kind, selector, record, pid, version):
            assert (kind, selector, version) == (b"SLSEventAuthenticationMessage", factory, 0)
            assert factory not in self.lacking, "unrecognized selector"
            return self.address((record, pid))

        def authenticate(event, given):
            record, self.objects[event].authenticated = self.objects[given]
            assert record == event + 24

        factory = b"messageWithEventRecord:pid:version:"
        symbols = {
            "objc_getClass": lambda name: name,
            "sel_registerName": lambda name: name,
            "class_getClassMethod": lambda kind, selector: selector not in self.lacking,
            "objc_msgSend": message,
            "SLEventRecordPointer": lambda event: event + 24,
            "SLEventSetAuthenticationMessage": authenticate,
            "_AXUIElementGetWindow": window_of,
            "GetProcessForPID": process_for,
            "CGEventSetWindowLocation": lambda event, at: setattr(self.objects[event], "in_window", (at.x, at.y)),
            "SLEventPostToPid": lambda pid, event: self.CGEventPostToPid(pid, self.objects[event], synthetic=True),
            "SLPSPostEventRecordTo": take_record,
            "SLSMainConnectionID": lambda: 7,
            "SLSCopyManagedDisplaySpaces": spaces,
            "SLSCopySpacesForWindows": spaces_of,
        }
        return SimpleNamespace(**{name: symbols[name] for name in symbols.keys() - self.lacking})


def _framework(name):
    """Its constants have the values that the real one's metadata gives."""
    known, module = metadata.framework(name), ModuleType(name)

    def find(wanted):
        if wanted in known.values:
            return known.values[wanted]
        if wanted in known.classes:
            return Mac.current.classes[wanted]
        if wanted in known.functions or f"{name}.{wanted}" in metadata.UNCHECKED:
            return getattr(Mac.current, wanted)
        raise AttributeError(wanted)

    module.__getattr__ = find
    return module


def _as_callback(function):
    function.pyobjc_closure = True  # which a bound method refuses, as it does for pyobjc
    return function


def install():
    sys.modules.update({name: _framework(name) for name in metadata.PACKAGES})
    sys.modules["Quartz"].kCGAnyInputEventType = 0xFFFFFFFF
    objc = sys.modules["objc"] = ModuleType("objc")
    objc.autorelease_pool = contextlib.nullcontext
    objc.callbackFor = lambda _: _as_callback
    objc.pyobjc_id = lambda value: Mac.current.address(value)
    objc.objc_object = lambda c_void_p: Mac.current.objects[c_void_p]
