"""A browser on this machine."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roadtest.core.context import RunContext
from roadtest.devices.browsers.session import BrowserConfig, BrowserSession, renamed
from roadtest.devices.web.executable import find_browser

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

_PROXY = {name: name for name in ("server", "username", "password", "bypass")}


@asynccontextmanager
async def open_local(config: BrowserConfig) -> AsyncIterator[BrowserSession]:
    """Starts nothing, since many agents launch their own. The others use `launch`."""
    from roadtest.devices.web.browser import launch_args

    executable = config.get("local_executable_path") or find_browser()
    headless = str(config.get("headless", True)).lower() not in ("false", "0", "no", "off")
    proxy = renamed(config, "local_proxy", _PROXY)
    metadata = {
        "headless": headless or not has_screen(),
        "executable_path": str(executable) if executable else None,
        "local_proxy": proxy if "server" in proxy else None,
    }
    yield BrowserSession(
        "local", None, {**metadata, "args": launch_args(bool(metadata["headless"]))}
    )


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


@dataclass(frozen=True, slots=True)
class Launched:
    cdp_url: str
    context: "BrowserContext"


@asynccontextmanager
async def launch(run: RunContext, metadata: Mapping[str, Any]) -> AsyncIterator[Launched]:
    """A new process on a new profile. An agent that attaches can reach all of a browser, so
    nothing less keeps one task from the next."""
    from playwright.async_api import Error

    from roadtest.core.errors import Broken
    from roadtest.devices.web.browser import LAUNCH_ARGS, playwright_for
    from roadtest.devices.web.executable import how_to_install

    if not metadata["executable_path"]:
        raise Broken(f"No browser was found. {how_to_install()}")
    playwright = await playwright_for(run)
    with tempfile.TemporaryDirectory(prefix="roadtest-", ignore_cleanup_errors=True) as profile:
        context = await playwright.chromium.launch_persistent_context(
            profile,
            executable_path=metadata["executable_path"],
            headless=metadata["headless"],
            proxy=metadata["local_proxy"],
            args=[*LAUNCH_ARGS, "--remote-debugging-port=0", "--window-size=1280,900"],
            no_viewport=True,
            handle_sigint=False,
        )
        try:
            leave_dialogs_alone(context)
            yield Launched(f"http://127.0.0.1:{await _port(Path(profile))}", context)
        finally:
            with suppress(Error):
                await context.close()


def leave_dialogs_alone(context: "BrowserContext") -> None:
    """Without a listener, Playwright would dismiss the dialogs that the agent has to answer."""
    context.on("dialog", lambda dialog: None)


async def _port(profile: Path) -> int:
    async with asyncio.timeout(30):
        while True:
            with suppress(OSError, ValueError):
                port, _ = (profile / "DevToolsActivePort").read_text().split("\n", 1)
                return int(port)
            await asyncio.sleep(0.02)
