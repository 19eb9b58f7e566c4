"""The Objective-C classes. Each has only the methods that the back end calls."""

import io
import threading
from types import SimpleNamespace

from PIL import Image

from deskhand.model.geometry import Point, Rect
from tests.macos.fake.values import URL, box, thing

_USER_DECLINED, _ALWAYS_DENY = -3801, 3


def _later(handler, result, error=None):
    """A completion handler is called on another thread."""
    threading.Thread(target=handler, args=(result, error)).start()


class _Settings:
    def __init__(self):
        self.given = {}

    def __getattr__(self, name):
        if not name.startswith("set"):
            raise AttributeError(name)
        return lambda value: self.given.__setitem__(name[3:-1], value)


def _allocating(**initializers):
    return SimpleNamespace(alloc=lambda: SimpleNamespace(**initializers))


def cocoa(mac):
    def running(app):
        found = thing(
            processIdentifier=app.pid,
            activationPolicy=0 if app.regular else 1,
            bundleIdentifier=app.identifier,
            bundleURL=URL.fileURLWithPath_(str(app.bundle)),
            localizedName=app.name,
            isFinishedLaunching=True,
        )
        found.terminate = app.quit
        # A request, and no app here yields to it.
        found.activateWithOptions_ = lambda options: mac.front or mac.activate(app)
        return found

    def open_app(documents, bundle, settings, done):
        mac.opened.append((bundle.path(), [each.text for each in documents], settings.given))
        if not (start := mac.startable.get(bundle.path())):
            return _later(done, None, thing(localizedDescription="The application could not be launched."))
        if (app := start([each.path() for each in documents])) is None:
            return _later(done, thing(processIdentifier=-1))
        if settings.given.get("Activates", True):
            mac.activate(app)
        return _later(done, running(app)) if mac.answers_launches else None

    def alive():
        return [app for app in mac.apps.values() if app.process.poll() is None]

    def item(content):
        return SimpleNamespace(
            content=content,
            types=lambda: list(content),
            dataForType_=content.get,
            setData_forType_=lambda data, kind: content.update({kind: data}),
        )

    def write_items(items):
        mac.pasteboard, *mac.further_items = (each.content for each in items)
        return True

    def begin_activity(options, reason):
        mac.activities.append(options)
        return options

    def write(content, kind):
        mac.pasteboard[kind] = content.encode() if isinstance(content, str) else content
        return True

    def read(kind):
        # Only from macOS 15.4 on is there such a method.
        if mac.pasteboard_denied:
            board.accessBehavior = lambda: _ALWAYS_DENY
            return None
        return mac.pasteboard.get(kind)

    def clear():
        mac.pasteboard, mac.further_items, mac.pasteboard_changes = {}, [], mac.pasteboard_changes + 1

    def visible(area):
        return box(area.x, mac.displays[1][0].height - area.bottom, area.width, area.height - 25)

    def window_at(point, below):
        surface = mac.surface_at(Point(point[0], mac.displays[1][0].height - point[1]))
        return surface.number if surface else 0

    workspace = SimpleNamespace(
        runningApplications=lambda: list(map(running, alive())),
        activeApplication=lambda: mac.front and {"NSApplicationProcessIdentifier": mac.front.pid},
        openApplicationAtURL_configuration_completionHandler_=lambda *given: open_app([], *given),
        openURLs_withApplicationAtURL_configuration_completionHandler_=open_app,
    )
    board = SimpleNamespace(
        changeCount=lambda: mac.pasteboard_changes,
        clearContents=clear,
        setString_forType_=write,
        setData_forType_=write,
        stringForType_=lambda kind: (found := read(kind)) and found.decode(),
        dataForType_=read,
        pasteboardItems=lambda: [item(each) for each in (mac.pasteboard, *mac.further_items) if each],
        writeObjects_=write_items,
    )
    return {
        "NSURL": URL,
        "NSPasteboardItem": _allocating(init=lambda: item({})),
        "NSProcessInfo": thing(
            processInfo=SimpleNamespace(
                beginActivityWithOptions_reason_=begin_activity, endActivity_=mac.activities.remove
            )
        ),
        "NSArray": SimpleNamespace(arrayWithObject_=lambda only: [only]),
        "NSNumber": SimpleNamespace(numberWithUnsignedInt_=int),
        "NSData": SimpleNamespace(dataWithBytes_length_=lambda content, length: content[:length]),
        "NSDictionary": thing(dictionary={}),
        "NSBundle": thing(mainBundle=thing(infoDictionary=mac.info)),
        "NSApplication": thing(
            sharedApplication=SimpleNamespace(setActivationPolicy_=mac.policies.append, windows=lambda: mac.own_windows)
        ),
        "NSWorkspace": thing(sharedWorkspace=workspace),
        "NSWorkspaceOpenConfiguration": SimpleNamespace(configuration=_Settings),
        "NSPasteboard": thing(generalPasteboard=board),
        "NSWindow": SimpleNamespace(windowNumberAtPoint_belowWindowWithWindowNumber_=window_at),
        "NSScreen": SimpleNamespace(
            screens=lambda: [thing(visibleFrame=visible(area)) for area, _ in mac.displays.values()]
        ),
        "NSEvent": SimpleNamespace(
            eventWithCGEvent_=lambda event: SimpleNamespace(
                charactersByApplyingModifiers_=lambda flags: mac.character(event.fields[9], flags)
            )
        ),
        "NSRunningApplication": SimpleNamespace(
            runningApplicationWithProcessIdentifier_=lambda pid: (
                running(app) if (app := mac.apps.get(pid)) in alive() else None
            ),
            runningApplicationsWithBundleIdentifier_=lambda name: [
                running(app) for app in alive() if app.identifier == name
            ],
        ),
    }


def capture(mac):
    def shareable(without_desktop, only_showing, done):
        if not mac.request("screen recording"):
            return _later(done, None, thing(code=_USER_DECLINED))
        windows = [thing(windowID=each.number, frame=box(*each.bounds)) for each in mac.surfaces]
        return _later(done, thing(windows=windows, displays=[thing(displayID=number) for number in mac.displays]))

    def content(area, scale, wanted):
        return SimpleNamespace(area=area, wanted=wanted, pointPixelScale=lambda: float(scale))

    def on_display(display, windows, included):
        numbers = {each.windowID() for each in windows}
        return content(
            *mac.displays[display.displayID()], lambda one: one.showing and (one.number in numbers) == included
        )

    def alone(window):
        surface = next(each for each in mac.surfaces if each.number == window.windowID())
        return content(surface.bounds, mac.displays[1][1], lambda one: one is surface)

    def shoot(content, settings, done):
        assert mac.policies, "CGS_REQUIRE_INIT"
        (x, y), size = settings.given.get("SourceRect", ((0, 0), content.area[2:]))
        area, image = Rect(content.area.x + x, content.area.y + y, *size), Image.new("RGB", size)
        for surface in filter(content.wanted, reversed(mac.surfaces)):
            place = surface.thumbnail or surface.bounds
            drawn = surface.picture().resize(place[2:]) if surface.thumbnail else surface.picture()
            image.paste(drawn, (place.x - area.x, place.y - area.y))
        if not settings.given.get("IgnoreGlobalClipSingleWindow"):
            whole, image = image, Image.new("RGB", size)
            for part in filter(None, (display.overlap(area) for display, _ in mac.displays.values())):
                x, y = part.x - area.x, part.y - area.y
                image.paste(whole.crop((x, y, x + part.width, y + part.height)), (x, y))
        pixels = settings.given.get("Width", 1920), settings.given.get("Height", 1080)
        mac.captured.append(pixels)
        image = image.resize(pixels, Image.Resampling.NEAREST)
        for surface in filter(content.wanted, mac.surfaces):
            if (dot := getattr(surface, "dot", None)) and pixels[0] == 2 * size[0]:
                # One pixel of a Retina display, which is a quarter of a point.
                image.paste("black", Rect(2 * (dot.x - area.x), 2 * (dot.y - area.y), 1, 1).corners)
        _later(done, image)

    return {
        "SCShareableContent": SimpleNamespace(
            getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler_=shareable
        ),
        "SCContentFilter": _allocating(
            initWithDisplay_includingWindows_=lambda display, windows: on_display(display, windows, True),
            initWithDisplay_excludingWindows_=lambda display, windows: on_display(display, windows, False),
            initWithDesktopIndependentWindow_=alone,
        ),
        "SCStreamConfiguration": _allocating(init=_Settings),
        "SCScreenshotManager": SimpleNamespace(captureImageWithFilter_configuration_completionHandler_=shoot),
    }


def vision(mac):
    """It finds whatever is dark, and reads `mac.writing` there, in letters of one width."""

    def handler(content, options):
        image = Image.open(io.BytesIO(content)).convert("L")
        left, top, right, bottom = image.point(lambda grey: 255 * (grey < 128)).getbbox()
        letter = (right - left) / (len(mac.writing.encode("utf-16-le")) // 2) / image.width

        def place(span, error):
            shares = left / image.width + span[0] * letter, 1 - bottom / image.height
            return thing(boundingBox=box(*shares, span[1] * letter, (bottom - top) / image.height)), None

        def perform(requests, error):
            best = SimpleNamespace(string=lambda: mac.writing, boundingBoxForRange_error_=place)
            legible = (bottom - top) / image.height >= requests[0].given.get("MinimumTextHeight", 1 / 32)
            requests[0].results = lambda: [SimpleNamespace(topCandidates_=lambda most: [best])] * legible
            return True, None

        return SimpleNamespace(performRequests_error_=perform)

    return {
        "VNRecognizeTextRequest": _allocating(init=_Settings),
        "VNImageRequestHandler": _allocating(initWithData_options_=handler),
    }
