"""The policy: which apps agents may use, and when the person is asked."""

import asyncio
import json
from typing import Annotated, Any

from pydantic import Field

from deskhand.guard import consent, decisions, edits, rules
from deskhand.guard.apps import App
from deskhand.guard.audit import AuditLog
from deskhand.guard.edits import Change
from deskhand.guard.middleware import current_caller, current_host_guard, named_policy
from deskhand.guard.policy import Approval
from deskhand.guard.unknown_names import unknown_names
from deskhand.model.text import bare
from deskhand.registry import About, Call, Kind, Place, Result, command

Apps = Annotated[list[str], Field(min_length=1, max_length=20), About("Names or desktop ids, in any letter case.")]


async def _change(call: Call, change: Change, data: dict[str, Any], text: str, *notes: str) -> Result:
    await consent.make(change, current_caller())
    lines = [text, *(f"note: {note}" for note in notes)]
    return Result(data | {"path": str(rules.own_path()), "notes": list(notes)}, "\n".join(lines))


def _still_denied(apps: list[str]) -> list[str]:
    return [
        f"the person's Deny of {bare(name)} to {bare(known.name)} stands, until `allow` or Ask Again in the panel"
        for known in decisions.store().read().callers.values()
        for name in known.denied_apps
        if App.of(name).among(apps)
    ]


def _names(apps: list[str]) -> str:
    return ", ".join(bare(name, ",") for name in apps)


@command(Kind.ADMIN, place=Place.CLIENT)
async def allow(call: Call, apps: Apps) -> Result:
    """Let agents use apps without asking, blocked ones too. Needs the person's yes."""
    return await _change(
        call, edits.allow(apps), {"allowed": apps}, f"allowed: {_names(apps)}", *unknown_names(apps).values()
    )


@command(Kind.ADMIN, place=Place.CLIENT)
async def deny(call: Call, apps: Apps) -> Result:
    """Keep every agent out of apps."""
    return await _change(
        call, edits.deny(apps), {"denied": apps}, f"denied: {_names(apps)}", *unknown_names(apps).values()
    )


@command(Kind.ADMIN, place=Place.CLIENT)
async def revoke(call: Call, apps: Apps) -> Result:
    """Take apps off both lists, and end what sessions were allowed. Lifting a `deny` needs the person's yes."""
    return await _change(call, edits.revoke(apps), {"revoked": apps}, f"revoked: {_names(apps)}", *_still_denied(apps))


@command(Kind.ADMIN, place=Place.CLIENT)
async def approval(
    call: Call, mode: Annotated[Approval, About("allowlist (only listed apps), ask, or allow-all (no prompts).")]
) -> Result:
    """Set when the person is asked. A wider mode needs their yes."""
    return await _change(call, edits.approval(mode), {"approval": str(mode)}, f"approval: {mode}")


def _in_force(call: Call) -> tuple[rules.Rules, list[str]]:
    if host_guard := current_host_guard():
        return host_guard.rules(named_policy(call)), host_guard.held_back
    files = rules.Files()
    own, held_back = decisions.store().read().in_force(files.own.read())
    return files.rules(own, named_policy(call)), held_back


@command(Kind.ADMIN, "policy check", place=Place.HOST, all_fronts=True)
async def policy_check(
    call: Call, app: Annotated[str | None, About("Also say what the lists decide for this very name.")] = None
) -> Result:
    """Read every policy file that binds this call, and name the line of any fault and each name that matches no app."""
    found, held_back = _in_force(call)
    data: dict[str, Any] = {
        "valid": True,
        "approval": str(found.approval),
        "files": [str(path) for path, _ in found.layers],
        "held_back": held_back,
    }
    lines = [f"ok: {path}" + " (no such file: the defaults hold)" * (not path.exists()) for path, _ in found.layers]
    lines += [
        f"approval: {found.approval}",
        *(f"not in force without the person's yes: {bare(each)}" for each in held_back),
    ]
    listed = [
        (name, f"{path}: {kind}")
        for path, policy in found.layers
        for kind, names in (("allow", policy.allow), ("deny", policy.deny))
        for name in names
    ]
    unknown = await asyncio.to_thread(unknown_names, [name for name, _ in listed] + ([app] if app else []))
    notes = [f"{where}: {unknown[name]}" for name, where in listed if name in unknown]
    if app:
        verdict, why, _ = found.judge(App.of(app))
        data["verdict"] = verdict.name.lower()
        lines.append(f"{bare(app)}: {data['verdict']}" + f", as it {why}" * bool(why))
        notes += _still_denied([app]) + ([unknown[app]] if app in unknown else [])
    data |= {"unknown_apps": list(unknown), "notes": notes}
    return Result(data, "\n".join([*lines, *(f"note: {note}" for note in notes)]))


@command(Kind.ADMIN, place=Place.HOST)
async def config(call: Call) -> Result:
    """Print the policy in force, and where deskhand keeps its files."""
    found, _ = _in_force(call)
    policies = [{"path": str(path), **policy.model_dump(mode="json")} for path, policy in found.layers]
    paths = {
        "policy": str(rules.own_path()),
        "administrator_policy": str(rules.ADMINISTRATORS),
        "answers": str(decisions.store().path),
        "log": str(AuditLog().path),
    }
    lines = []
    for path, policy in found.layers:
        settings = policy.model_dump(mode="json", exclude={"version", "browser"})
        settings["browser.blocked_urls"] = policy.browser.blocked_urls
        lines += [f"# {path}", *(f"{name} = {json.dumps(each, ensure_ascii=False)}" for name, each in settings.items())]
    lines += [f"# {name.replace('_', ' ')}: {path}" for name, path in paths.items() if name != "policy"]
    return Result({"approval": str(found.approval), "policies": policies, "paths": paths}, "\n".join(lines))
