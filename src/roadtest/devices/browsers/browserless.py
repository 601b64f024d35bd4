"""Browserless, where each connection gets a browser that ends with it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from roadtest.devices.browsers.session import BrowserConfig, BrowserSession, renamed, required


@asynccontextmanager
async def open_browserless(config: BrowserConfig) -> AsyncIterator[BrowserSession]:
    server = str(config.get("browserless_ws_url") or "wss://production-sfo.browserless.io")
    path = str(config.get("browserless_browser_path") or "").strip("/")
    query = renamed(config, "browserless", {"timeout": "timeout", "proxy": "proxy"})
    query["token"] = required(config, "browserless_token")
    yield BrowserSession("cdp", f"{server.rstrip('/')}/{path}?{urlencode(query)}")
