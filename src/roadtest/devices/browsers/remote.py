"""Browsers that somebody else starts and stops."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from roadtest.devices.browsers.session import BrowserConfig, BrowserSession


@asynccontextmanager
async def open_cdp(config: BrowserConfig) -> AsyncIterator[BrowserSession]:
    address = config.get("cdp_address") or config.get("cdp_url") or os.environ.get("CDP_ADDRESS")
    address = str(address or "localhost:9222")
    yield BrowserSession("cdp", address if "://" in address else f"http://{address}")


@asynccontextmanager
async def open_agents_own(config: BrowserConfig) -> AsyncIterator[BrowserSession]:
    yield BrowserSession("cloud_native")
