"""The log's entries as sentences for the person."""

from typing import Any, NamedTuple

from deskhand.guard import audit
from deskhand.guard.named_files import from_home
from deskhand.guard.questions import UNSIGNED, one_line
from deskhand.model import Code
from deskhand.model.text import count

# The verb as done and as tried, the rest of the sentence, and the commands that it fits.
_PHRASES = """
    read|read|{app}: snapshot, read, get, is, ocr, browser text
    searched|search|{app}: find
    took|take|a picture of {app or the screen}: screenshot, zoom
    looked|look|at what is open: list-apps, list-windows, get-state, dock list, browser tabs
    looked|look|at the screens: displays, spaces
    looked|look|where the pointer is: cursor-position
    waited|wait|{in app}: wait
    clicked|click|{in app}: click, double-click, triple-click, browser click
    right-clicked|right-click|{in app}: right-click
    moved|move|the pointer {in app}: move
    dragged|drag|{in app}: drag
    held|hold|a mouse button {in app}: mouse-down
    released|release|a mouse button {in app}: mouse-up
    scrolled|scroll|{in app}: scroll, scroll-to
    typed|type|{text} {in app}: type, browser type
    pressed|press|keys {in app}: press, hold-key
    went|go|to a field {in app}: focus
    selected|select|text {in app}: select-text
    filled|fill|in a field {in app}: set-value
    wrote|write|cells {in app}: write
    chose|choose|an option {in app}: select
    turned|turn|an option on {in app}: check
    turned|turn|an option off {in app}: uncheck
    switched|switch|an option {in app}: toggle
    opened|open|a section {in app}: expand
    closed|close|a section {in app}: collapse
    used|use|a control {in app}: perform-action
    used|use|a menu {in app}: menu
    chose|choose|{named or a file} {in app}: choose-file
    saved|save|{named or a file} {in app}: save
    opened|open|{named in}{app}: launch, dock click, browser navigate
    closed|close|{app}: close-app
    brought|bring|{app} to the front: focus-window
    moved|move|a window {of app}: window move
    resized|resize|a window {of app}: window resize
    minimized|minimize|a window {of app}: window minimize
    maximized|maximize|a window {of app}: window maximize
    restored|restore|a window {of app}: window restore
    closed|close|a window {of app}: window close
    read|read|the clipboard: clipboard-get
    replaced|replace|the clipboard: clipboard-set
    switched|switch|tabs {in app}: browser activate
    opened|open|a tab {in app}: browser open
    closed|close|a tab {in app}: browser close
    went|go|back a page {in app}: browser back
    went|go|forward a page {in app}: browser forward
    reloaded|reload|a page {in app}: browser reload
    read|read|a page's errors {in app}: browser errors
    saved|save|a page as a PDF file {in app}: browser pdf
    ran|run|a script in a web page {in app}: browser eval
    ran|run|a script that can control apps: apple-event
    ran|run|a shortcut: shortcuts run
    ran|run|a series of steps: run, batch, exec
    passed|pass|a safety check: safety-check
    paused|pause|all input: pause
    resumed|resume|input: resume
    allowed|allow|{subject}: allow, callers allow
    denied|deny|{subject}: deny, callers deny
    cleared|clear|the answers about {subject}: revoke, callers forget
    set|set|approval to {subject}: approval
    opened|open|this panel: panel
    started|start|a trace: trace start
    stopped|stop|a trace: trace stop
    checked|check|that deskhand works: doctor, smoke, permissions, status
    ended|end|its connection: mcp, serve
"""
_BY_COMMAND = {
    command: phrase.split("|")
    for phrase, commands in (line.strip().rsplit(": ", 1) for line in _PHRASES.strip().splitlines())
    for command in commands.split(", ")
}
_REASONS = {
    "the request made no sense": (Code.INVALID_ARGS,),
    "the app was not found": (Code.APP_NOT_FOUND,),
    "the window was not found": (Code.WINDOW_NOT_FOUND,),
    "what it looked for was not there": (Code.ELEMENT_NOT_FOUND, Code.STALE_REF),
    "several things matched": (Code.AMBIGUOUS_TARGET,),
    "it cannot be done there": (Code.ACTION_NOT_SUPPORTED, Code.PLATFORM_NOT_SUPPORTED, Code.CDP_UNAVAILABLE),
    "it needed your keyboard or pointer": (Code.FOREGROUND_REQUIRED,),
    "the app did not respond": (Code.APP_NOT_RESPONDING,),
    "it took too long": (Code.TIMEOUT,),
    "the screen was not available": (Code.DISPLAY_UNAVAILABLE,),
    "the system refused": (Code.PERM_DENIED,),
    "your settings forbid that": (Code.POLICY_DENIED,),
    "you had not allowed that app": (Code.APP_NOT_APPROVED,),
    "you had not let it in": (Code.CALLER_NOT_APPROVED,),
    "deskhand's own windows are for you alone": (Code.SELF_TARGET_REFUSED,),
    "you had not agreed": (Code.CONFIRM_REQUIRED,),
    "the answer was no": (Code.CONFIRM_DENIED,),
    "you had paused it": (Code.PAUSED,),
    "that site is blocked": (Code.BLOCKED_URL,),
    "its script had an error": (Code.SCRIPT_ERROR,),
    "that was too much at once": (Code.LIMIT_EXCEEDED,),
    "a file could not be read or written": (Code.IO_ERROR,),
    "it gave up": ("cancelled",),
}
_BY_OUTCOME = {str(code): reason for reason, codes in _REASONS.items() for code in codes}
_EFFECTS = {"no_change": ", and nothing changed"}
_LONGEST = 300


class Line(NamedTuple):
    time: str
    who: str
    what: str
    # The caller's pid and signer, and the desktop if it is a private one.
    facts: str = ""


def describe(entry: dict[str, Any]) -> Line:
    time = f"{audit.local_time(entry):%H:%M:%S}"
    if entry["caller"] == audit.PERSON and not entry.get("pid"):
        return Line(time, "You", one_line(_choice(entry), _LONGEST))
    # An entry from before the log had signers cannot say that there was none.
    signer = f"signed by {entry['signer']}" if entry.get("signer") else UNSIGNED * ("signer" in entry)
    desktop = entry.get("desktop")
    facts = (entry.get("pid") and f"pid {entry['pid']}", signer, desktop and f"on the private desktop {desktop}")
    what = one_line(_call(entry), _LONGEST)
    return Line(time, one_line(entry["caller"]), what, one_line(" · ".join(filter(None, facts)), _LONGEST))


def _choice(entry: dict[str, Any]) -> str:
    choice, subject = entry["outcome"], entry.get("subject")
    if entry["command"] == "prompt":
        return f"Answered {choice} to “{subject}”"
    return f"Chose {choice} for {subject}" if subject else f"Chose {choice}"


def _call(entry: dict[str, Any]) -> str:
    command, app = entry["command"], entry.get("app") or ""
    files = [from_home(file) for file in entry.get("files", ())]
    named = ", ".join([*files, *entry.get("sites", ())])
    done, tried, rest = _BY_COMMAND.get(command) or ("used", "use", "the command “{command}”")
    words = {
        "command": command,
        "app": app or "an app",
        "app or the screen": app or "the screen",
        "in app": app and f"in {app}",
        "of app": app and f"of {app}",
        "named in": named and f"{named} in ",
        "named or a file": named or "a file",
        "text": count(entry["text_length"], "character") if entry.get("text_length") else "",
        "subject": entry.get("subject", ""),
    }
    rest = rest.format_map(words) + (f" ({named})" if named and "{named" not in rest else "")
    if entry["outcome"] == "ok":
        return f"{done.capitalize()} {rest}".strip() + _EFFECTS.get(entry.get("effect", ""), "")
    return f"{f'Tried to {tried} {rest}'.strip()}, but {_BY_OUTCOME.get(entry['outcome'], 'it did not work')}"
