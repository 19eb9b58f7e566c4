"""HIServices' functions, with the errors that AXError.h documents."""

import threading
from dataclasses import dataclass, field

from deskhand.model.geometry import Point, Rect
from tests.macos.fake.apps import Blocks, Element
from tests.macos.fake.values import URL, Pair, Styled

ILLEGAL_ARGUMENT, INVALID_ELEMENT, CANNOT_COMPLETE = -25201, -25202, -25204
ATTRIBUTE_UNSUPPORTED, ACTION_UNSUPPORTED, NOT_IMPLEMENTED, API_DISABLED = -25205, -25206, -25208, -25211
NO_VALUE = -25212
_KINDS = {"point": 1, "size": 2, "range": 4, "error": 5}
_DEFAULT_TIMEOUT = 6


@dataclass(unsafe_hash=True)
class Reference:
    """Each answer holds new references. They are equal if they mean one element, and each has its own time-out."""

    element: Element | None
    app: object = field(compare=False)
    timeout: float = field(default=0, compare=False)


@dataclass
class Value:
    content: tuple


@dataclass(eq=False)
class Observer:
    app: object
    callback: object
    names: set = field(default_factory=set)


def _out(value, app):
    if isinstance(value, Element):
        return Reference(value, app)
    if isinstance(value, list):
        return [_out(each, app) for each in value]
    return Value(value) if isinstance(value, tuple) else value


def _in(value):
    if isinstance(value, list):
        return list(map(_in, value))
    return value.element if isinstance(value, Reference) else value.content if isinstance(value, Value) else value


def _deepest(element, point, seen):
    """Later children lie on earlier ones."""
    seen.add(element)
    if element["AXSize"] and not Rect(*element["AXPosition"][1:], *element["AXSize"][1:]).holds(point):
        return None
    inner = (_deepest(each, point, seen) for each in element["AXChildren"][::-1] if each not in seen)
    return next(filter(None, inner), element if element["AXSize"] else None)


class Accessibility:
    timeout = _DEFAULT_TIMEOUT

    def _trouble(self, reference, what):
        app = reference.app
        if "accessibility" not in self.grants:
            return API_DISABLED
        if app is None or app.process.poll() is not None:
            return CANNOT_COMPLETE
        assert threading.current_thread() is not threading.main_thread(), "this would block the host"
        if not app.awake.wait(reference.timeout or self.timeout):
            return CANNOT_COMPLETE
        app.asked.append((reference.element, what))
        return INVALID_ELEMENT if reference.element.destroyed else 0

    def _answer(self, reference, what, out, work):
        assert out is None
        if error := self._trouble(reference, what):
            return error, None
        value = work(reference.element)
        return (ATTRIBUTE_UNSUPPORTED, None) if value is None else (0, _out(value, reference.app))

    def AXIsProcessTrusted(self):
        return "accessibility" in self.grants

    def AXIsProcessTrustedWithOptions(self, options):
        assert options == {"kAXTrustedCheckOptionPrompt": True}
        return self.request("accessibility")

    def AXUIElementCreateSystemWide(self):
        return Reference(None, None)

    def AXUIElementCreateApplication(self, pid):
        app = self.apps.get(pid)
        return Reference(app.element if app else Element("AXApplication"), app)

    def AXUIElementSetMessagingTimeout(self, reference, seconds):
        (self if reference.element is None else reference).timeout = seconds
        return 0

    def AXUIElementGetPid(self, reference, out):
        return 0, reference.app.pid

    def AXUIElementCopyAttributeValue(self, reference, name, out):
        if reference.element is None:
            assert name == "AXFocusedApplication"
            app = self.key_thief or getattr(self.front, "keys_to", None) or self.front
            # Chromium leaves the question unanswered.
            return (0, Reference(app.element, app)) if app and not app.is_chromium else (NO_VALUE, None)
        return self._answer(reference, (name,), out, lambda element: element[name])

    def AXUIElementCopyMultipleAttributeValues(self, reference, names, options, out):
        def read(element):
            return [("error", ATTRIBUTE_UNSUPPORTED) if (value := element[name]) is None else value for name in names]

        assert options == 0
        return self._answer(reference, tuple(names), out, read)

    def AXUIElementGetAttributeValueCount(self, reference, name, out):
        return self._answer(reference, ("count",), out, lambda element: len(element[name] or ()))

    def AXUIElementCopyAttributeValues(self, reference, name, start, most, out):
        error, values = self._answer(reference, (name,), out, lambda element: (element[name] or [])[start:][:most])
        return (error, values) if error or values else (ILLEGAL_ARGUMENT, None)

    def AXUIElementCopyParameterizedAttributeValue(self, reference, name, span, out):
        assert name == "AXStringForRange"
        return self._answer(reference, (name,), out, lambda each: each["AXValue"][span.content[1] :][: span.content[2]])

    def AXUIElementIsAttributeSettable(self, reference, name, out):
        return self._answer(reference, ("settable",), out, lambda element: name in element.setters)

    def AXUIElementCopyActionNames(self, reference, out):
        return self._answer(reference, ("actions",), out, lambda element: list(element.actions))

    def AXUIElementCopyElementAtPosition(self, reference, x, y, out):
        def find(_):
            own = (each for each in self.surfaces if each.app is reference.app and each.bounds.holds(Point(x, y)))
            top = next((each.element for each in own if each.element), None)
            return top and _deepest(top, Point(x, y), set())

        return self._answer(reference, ("at",), out, find)

    def AXUIElementSetAttributeValue(self, reference, name, value):
        error = self._trouble(reference, ("set", name))
        # Apps do answer success for what they cannot set.
        return error or (reference.element.setters.get(name, lambda _: 0)(_in(value)) or 0)

    def AXUIElementPerformAction(self, reference, action):
        element = reference.element
        if error := self._trouble(reference, (action,)) or element.refusal:
            return error
        if action not in element.actions:
            return ACTION_UNSUPPORTED
        try:
            element.actions[action]()
        except Blocks:
            threading.Event().wait(reference.timeout or self.timeout)
            return CANNOT_COMPLETE
        return INVALID_ELEMENT if element.destroyed else 0

    def AXValueCreate(self, kind, pair):
        return Value((next(name for name, number in _KINDS.items() if number == kind), *pair))

    def AXValueGetType(self, value):
        return _KINDS[value.content[0]]

    def AXValueGetValue(self, value, kind, out):
        assert (kind, out) == (self.AXValueGetType(value), None)
        return True, value.content[1:] if value.content[0] == "range" else Pair(*map(float, value.content[1:]))

    def CFGetTypeID(self, value):
        return type(value)

    def AXUIElementGetTypeID(self):
        return Reference

    def AXValueGetTypeID(self):
        return Value

    def CFArrayGetTypeID(self):
        return list

    def CFAttributedStringGetTypeID(self):
        return Styled

    def CFAttributedStringGetString(self, value):
        return value.text

    def CFURLGetTypeID(self):
        return URL

    def CFDateGetTypeID(self):
        return None

    def AXObserverCreate(self, pid, callback, out):
        if not hasattr(callback, "pyobjc_closure"):
            raise TypeError("Callable argument is not a PyObjC closure")
        return 0, Observer(self.apps.get(pid), callback)

    def AXObserverAddNotification(self, observer, reference, name, context):
        observer.names.add(name)
        return self._trouble(reference, ("observe",))

    def AXObserverGetRunLoopSource(self, observer):
        return observer

    def announce(self, app, element, name):
        for observer in list(self.sources):
            if isinstance(observer, Observer) and observer.app is app and name in observer.names:
                observer.callback(observer, Reference(element, app), name, None)
