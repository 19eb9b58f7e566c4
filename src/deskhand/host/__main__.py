"""Runs a host. Clients start this by themselves."""

import argparse
import asyncio
import logging

from deskhand.host.server import IDLE_SECONDS, Server
from deskhand.host.starting import host_lock


async def main() -> None:
    parser = argparse.ArgumentParser("python -m deskhand.host")
    parser.add_argument("--desktop")
    parser.add_argument("--idle-seconds", type=float, default=IDLE_SECONDS)
    asked = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    # Waits for an outdated host to finish its calls and leave.
    with host_lock(asked.desktop):
        await Server(asked.desktop, asked.idle_seconds).run()


asyncio.run(main())
