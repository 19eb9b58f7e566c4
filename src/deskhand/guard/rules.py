"""The policies that bind one call, and what they say together."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from deskhand.guard.apps import App, key
from deskhand.guard.policy import Approval, Browser, Policy, denied, parse
from deskhand.guard.storage import Watched, config_folder
from deskhand.guard.urls import covers

ADMINISTRATORS = (
    Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "deskhand/policy.toml")
    if sys.platform == "win32"
    else Path("/etc/deskhand/policy.toml")
)


class Verdict(IntEnum):
    REFUSE = 0
    ASK = 1
    ALLOW = 2


def _judge(policy: Policy, app: App) -> tuple[Verdict, str]:
    if app.among(policy.deny):
        return Verdict.REFUSE, "is on the deny list"
    if app.among(policy.allow):
        return Verdict.ALLOW, ""
    if app.blocked:
        return Verdict.REFUSE, f"is {app.blocked}, and so is blocked until the allow list names it"
    if policy.approval is Approval.ALLOWLIST:
        return Verdict.REFUSE, "is not on the allow list"
    return Verdict.ASK if policy.approval is Approval.ASK else Verdict.ALLOW, ""


def names_terminal(policy: Policy) -> bool:
    """Whoever may use one terminal has a shell, so that allows the terminals inside other apps too."""
    return any(app.is_terminal and not app.among(policy.deny) for app in map(App.of, policy.allow))


@dataclass(frozen=True)
class Rules:
    """Each policy judges alone, and the strictest answer holds. So a further file can only tighten."""

    # The user's own comes first.
    layers: tuple[tuple[Path, Policy], ...]

    @property
    def own(self) -> Policy:
        return self.layers[0][1]

    @property
    def approval(self) -> Approval:
        return min((policy.approval for _, policy in self.layers), key=lambda each: each.width)

    @property
    def stop_keys(self) -> set[str]:
        return {policy.stop_key for _, policy in self.layers if policy.stop_key}

    def judge(self, app: App) -> tuple[Verdict, str, Path]:
        """The verdict, with the reason for a refusal and the file that it comes from."""
        return min(((*_judge(policy, app), path) for path, policy in self.layers), key=lambda each: each[0])

    def blocks(self, url: str) -> bool:
        return bool(url) and any(covers(each, url) for _, policy in self.layers for each in policy.browser.blocked_urls)


def own_path() -> Path:
    return config_folder() / "policy.toml"


class Files:
    """The user's policy, the administrator's, and any that a call names."""

    def __init__(self, administrators: Path = ADMINISTRATORS) -> None:
        self.own = Watched(own_path(), functools.partial(parse, own_path()))
        self._administrators = Watched(administrators, functools.partial(parse, administrators))
        self._named = functools.lru_cache(32)(_named_file)

    def rules(self, own: Policy, named: Path | None = None) -> Rules:
        layers = [(self.own.path, own)]
        for file in (self._administrators, *([self._named(named)] if named else [])):
            if (policy := file.read()).model_fields_set:
                # A key that it does not set takes the user's value.
                silent = {"approval", "allow", "stop_key"} - policy.model_fields_set
                layers.append((file.path, policy.model_copy(update={name: getattr(own, name) for name in silent})))
        return Rules(tuple(layers))


def _named_file(path: Path) -> Watched[Policy]:
    def load(content: bytes | None) -> Policy:
        if content is None:
            raise denied(f"the policy {path} does not exist", "Correct the --policy path.")
        return parse(path, content, may_run=False)

    if path.exists() and not path.is_file():  # reading a pipe would hang the host
        raise denied(f"the policy {path} is not a file", "Correct the --policy path.")
    return Watched(path, load)


def allowing(name: str) -> str:
    return f"allow {key(name)}"


def reconcile(old: Policy, new: Policy, agreed: Callable[[str], bool]) -> tuple[Policy, list[str]]:
    """The new policy less each widening that was not agreed to, and those widenings in words."""
    held: list[str] = []

    def holds(wider: object, what: str) -> bool:
        if wider and not agreed(what):
            held.append(what)
            return True
        return False

    was_allowed, now_denied = set(map(key, old.allow)), set(map(key, new.deny))
    kept = {
        "approval": holds(new.approval.width > old.approval.width, f"set approval to {new.approval}"),
        "confirm_cmd": holds(
            new.confirm_cmd != old.confirm_cmd,
            f"let {list(new.confirm_cmd)} decide on sensitive actions" if new.confirm_cmd else "drop the confirm_cmd",
        ),
        "stop_key": holds(
            old.stop_key and new.stop_key != old.stop_key, f"set the stop key to {new.stop_key or 'none'}"
        ),
    }
    allow = [name for name in new.allow if not holds(key(name) not in was_allowed, allowing(name))]
    deny = [name for name in old.deny if holds(key(name) not in now_denied, f"stop denying {key(name)}")]
    urls = [url for url in old.browser.blocked_urls if holds(url not in new.browser.blocked_urls, f"unblock {url}")]
    changes = {name: getattr(old, name) for name, keep in kept.items() if keep} | {
        "allow": tuple(allow),
        "deny": (*new.deny, *deny),
        "browser": Browser(blocked_urls=(*new.browser.blocked_urls, *urls)),
    }
    return new.model_copy(update=changes), held
