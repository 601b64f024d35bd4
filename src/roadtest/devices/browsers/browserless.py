"""Browserless, where each connection gets a browser that ends with it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from roadtest.devices.browsers.session import (
    BrowserConfig,
    BrowserSession,
    lifetime,
    renamed,
    required,
)


@asynccontextmanager
async def open_browserless(config: BrowserConfig) -> AsyncIterator[BrowserSession]:
    server = str(config.get("browserless_ws_url") or "wss://production-sfo.browserless.io")
    path = str(config.get("browserless_browser_path") or "").strip("/")
    options = renamed(config, "browserless", {"timeout": "timeout", "proxy": "proxy"})
    query = lifetime(config, 1000) | options
    query["token"] = required(config, "browserless_token")
    yield BrowserSession("cdp", f"{server.rstrip('/')}/{path}?{urlencode(query)}")
