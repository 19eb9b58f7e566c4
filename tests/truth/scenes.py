"""What a window holds, how it answers, what moves in it by itself, and what an agent does there.

A scene is data, which tests/apps/live.py and live.html play. A widget is [kind, id, content], and a step is
[seconds to wait, change, id, text], where "{n}" stands for a number that is new each time.
"""

from typing import NamedTuple

FILES = ("Almond", "Birch", "Cedar", "Damson", "Elder", "Fig", "Ginkgo", "Hazel", "Ivy", "Juniper")
TICKERS = ("counter", "countdown", "blinker", "log", "chat", "toast", "resend")
PERIODS = (0.1, 0.25, 0.5, 1, 1, 1, 2, 3, 4)
_LONGEST_GAP = 4.2


class Action(NamedTuple):
    scenario: str
    command: str
    # The id under which the app logs what is meant to be hit.
    id: str
    target: str = ""
    text: str = ""
    # Real pointer events, where deskhand would rather press through the accessibility tree.
    raw: bool = False


def _ticker(chance, kind, period, irregular):
    """A widget, and the steps that it repeats."""

    def gap():
        return min(period * chance.uniform(0.3, 1.7), _LONGEST_GAP) if irregular else period

    def cycle(change, texts):
        return [[gap(), change, kind, text] for text in texts]

    if kind == "counter":
        widget, steps = ["label", kind, "0 files"], cycle("text", ["{n} files"] * 20)
    elif kind == "countdown":
        widget, steps = ["label", kind, "60 left"], cycle("text", [f"{left} left" for left in range(59, 0, -1)])
    elif kind == "resend":
        texts = [f"Resend in {left}" for left in range(59, 0, -1)]
        widget, steps = ["button", kind, "Resend in 60"], cycle("text", texts)
    elif kind == "blinker":
        widget, steps = ["label", kind, "Online"], cycle("text", ["Syncing", "Online"] * 10)
    elif kind == "log":
        widget, steps = ["log", kind, ""], cycle("write", ["job {n} finished"] * 20)
    elif kind == "chat":
        widget, steps = _list(kind, ["Ann: hello", "Bo: hi"]), []
        for step in cycle("add", ["Ann: see page {n}", "Bo: done with {n}"] * 10):
            steps += [step, [0, "remove", kind, ""]]
    else:
        widget, steps = _list(kind, []), []
        for step in cycle("add", ["Someone is typing"] * 10):
            steps += [step, [gap(), "remove", kind, ""]]
    # A window is not opened in step with its timers.
    steps[0][0] *= chance.uniform(0.1, 1)
    return widget, steps


def _list(id, texts):
    return ["list", id, [["label", f"{id} {text}", text] for text in texts]]


def _say(text, delay=0):
    return [[delay, "text", "status", text + " {n}"]]


def _buttons(chance):
    """By name: the scenario, and the answer."""
    return {
        "Inert": ("inert", []),
        "Help": ("inert, with a hover effect", []),
        "Like": ("effect in the target", [[0, "text", "Like", "Like {n}"]]),
        "Save": ("effect in a label", _say("Saved")),
        "Add": ("new row", [[0, "add", "orders", "Order {n}"]]),
        "Sort": ("new order of rows", [[0, "rotate", "queue", ""]]),
        "Send": ("late answer", _say("Sent", chance.uniform(0.3, 0.9))),
        "Fetch": ("late answer", _say("Fetched", chance.uniform(0.3, 0.9))),
        "Export": ("very late answer", _say("Exported", chance.uniform(2, 3))),
        "Copy": (
            "effect that is undone",
            [[0, "text", "note", "Copied"], [chance.uniform(0.6, 2.5), "text", "note", "Nothing copied"]],
        ),
    }


class Scene:
    def __init__(self, chance, title, app, tickers):
        """`tickers` is a list of (kind, period, whether it is irregular). With none, the window is still."""
        self.title, self.app, self.tickers = title, app, tickers
        self.buttons = _buttons(chance)
        answers = {name: steps for name, (_, steps) in self.buttons.items()} | {
            "F2": _say("Renamed"),
            "Sync": [[chance.uniform(0.6, 2.5), "uncheck", "Sync", ""]],
            "Locked": [[0, "uncheck", "Locked", ""]],
            "enter Help": [[0, "text", "hint", "Opens the manual"], [0, "text", "Help", "Help (F1)"]],
            "leave Help": [[0, "text", "hint", "No hint"], [0, "text", "Help", "Help"]],
        }
        labels = {"status": "Ready", "note": "Nothing copied", "hint": "No hint"}
        columns = [
            [["button", name, name] for name in self.buttons],
            [["checkbox", name, name] for name in ("Paid", "Sync", "Locked")]
            + [["field", name, name] for name in ("Customer", "City")],
            [["label", id, text] for id, text in labels.items()]
            + [_list("orders", []), _list("queue", ["First", "Second", "Third"])],
            [],
        ]
        if app.panes:
            columns[1] += [["button", "Shift", "Shift"], ["pane", "files", [["button", n, n] for n in FILES]]]
            answers |= {name: _say(f"Opened {name}") for name in FILES[::2]} | {"Shift": [[0, "rotate", "files", ""]]}
        if app.web:
            columns[0] += [["button", "Book", "Book"], ["item", "Trim", "Trim"], ["item", "Merge", "Merge"]]
            answers["Book"] = [[0, "cover", "layer", "Please wait"], [chance.uniform(1.5, 3), "uncover", "layer", ""]]
            answers |= {"Trim": _say("Trimmed"), "Merge": _say("Merged")}
        loops = []
        for ticker in tickers:
            widget, steps = _ticker(chance, *ticker)
            # Some stand right beside the labels in which answers show.
            columns[chance.choice([2, 3]) if widget[0] == "label" else 3].insert(0, widget)
            loops.append(steps)
        self.data = {"title": title, "columns": columns, "answers": answers, "tickers": loops}

    def __str__(self):
        moving = (f"{kind} every {'~' * irregular}{period} s" for kind, period, irregular in self.tickers)
        return f"{self.title} ({', '.join(moving) or 'still'})"

    def click(self, name, raw=False, scenario=None):
        target = f'button ~"{name}"' if name in ("Like", "Help") else f'button "{name}"'
        return Action(scenario or self.buttons[name][0], "click", name, target, raw=raw)

    def idle_action(self, chance):
        """One that does nothing."""
        raw = chance.random() < 0.3
        choices = [self.click("Inert", raw)] * 4 + [self.click("Help", chance.random() < 0.7)] * 2
        if self.app.keys:
            choices.append(Action("inert key", "press", "F4"))
        if self.app.refuses:
            choices.append(Action("check that is refused", "check", "Locked", 'checkbox "Locked"'))
        if self.app.panes:
            choices.append(self.click(chance.choice(FILES[1::2]), raw, "inert row in a scrolled pane"))
        if any(kind == "resend" for kind, _, _ in self.tickers):
            choices.append(Action("inert, and counts down", "click", "resend", 'button ~"Resend"', raw=raw))
        return chance.choice(choices)

    def working_actions(self, chance):
        """One, or two that belong together."""
        raw, field = chance.random() < 0.3, chance.choice(["Customer", "City"])
        text = f"{chance.choice(['Nathalie', 'Zoë', 'Lyon'])} {chance.randrange(10**6)}"
        choices = [[self.click(name, raw)] for name in [*list(self.buttons)[2:], "Save"]]
        choices += [
            [Action("toggle", "toggle", "Paid", 'checkbox "Paid"')],
            [Action("check that is undone", "check", "Sync", 'checkbox "Sync"')],
            [Action("typing", "type", field, f'textfield "{field}"', text)],
            [Action("setting a value", "set-value", field, f'textfield "{field}"', text)],
        ]
        if self.app.keys:
            choices.append([Action("key", "press", "F2")])
        if self.app.panes:
            row = self.click(chance.choice(FILES[::2]), chance.random() < 0.7, "row in a scrolled pane")
            choices += [[row], [self.click("Shift", raw, "new order of rows"), row]]
        if self.app.web:
            choices.append([self.click("Book", raw, "layer"), self.click("Save", raw, "under a layer")])
        if self.app.web and self.app.keys:
            hover = Action("hover", "hover", "Trim", 'button "Trim"')
            choices.append([hover, self.click("Merge", raw, "after a hover on another item")])
        return chance.choice(choices)

    def actions(self, chance, count, idle_share):
        chosen = []
        while len(chosen) < count:
            chosen += [self.idle_action(chance)] if chance.random() < idle_share else self.working_actions(chance)
        return chosen


def some_tickers(chance):
    kinds = chance.sample(TICKERS, chance.choice([1, 1, 2, 3]))
    return [(kind, chance.choice(PERIODS), chance.random() < 0.35) for kind in kinds]


def pause(chance):
    """The seconds that an agent takes between two calls."""
    (span,) = chance.choices([(0, 0), (0, 0.3), (0.3, 1.2), (1.2, 4), (4, 15)], [30, 35, 26, 7, 2])
    return chance.uniform(*span)
