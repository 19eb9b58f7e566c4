"""A `confirm_cmd`: a program that decides on sensitive actions."""

import asyncio
import json
import os
from collections.abc import Sequence
from typing import Any

from deskhand.model import Code, DeskhandError
from deskhand.system.current import system

SECONDS = 45.0


async def require_yes(argv: Sequence[str], request: dict[str, Any], seconds: float = SECONDS) -> None:
    try:
        status = await _run(argv, json.dumps(request).encode() + b"\n", seconds)
    except TimeoutError:
        why = f"gave no answer in {seconds:g} s"
    except (OSError, ValueError) as error:
        why = f"could not be run: {error}"
    else:
        if status == 0:
            return
        why = f"said no (exit status {status})"
    message = f"the policy's confirm_cmd {why}"
    raise DeskhandError(Code.CONFIRM_DENIED, message, "Do not try again. Tell the person what you needed.")


async def _run(argv: Sequence[str], request: bytes, seconds: float) -> int | None:
    process = await asyncio.create_subprocess_exec(
        os.path.expanduser(argv[0]),
        *argv[1:],
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        await asyncio.wait_for(process.communicate(request), seconds)
    finally:
        if process.returncode is None:
            system.end_group(process.pid)
            await process.wait()
    return process.returncode
