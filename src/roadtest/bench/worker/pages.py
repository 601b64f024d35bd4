"""A Playwright page for agents that drive the browser themselves."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from roadtest.bench.worker import channel
from roadtest.bench.worker.browsers import open_browser_session
from roadtest.bench.worker.result import EnvironmentFailure

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Playwright

log = logging.getLogger("roadtest.agent")


@contextmanager
def open_page(
    agent_config: dict[str, Any], url: str = "", size: tuple[int, int] = (1280, 800)
) -> Iterator["Page"]:
    """A page at `url` in the configured browser, with nothing left from an earlier task.

    A local browser stays running between tasks, and each gets a context of its own.
    """
    with ExitStack() as stack:
        session = stack.enter_context(open_browser_session(agent_config=agent_config))
        known = session.metadata
        try:
            if session.transport == "local":
                options = {"headless": known["headless"], "proxy": known["local_proxy"]}
                options |= {"executable_path": known["executable_path"], "args": known.get("args")}
                browser = _local_browser(json.dumps(options))
            else:
                browser = _playwright().chromium.connect_over_cdp(session.endpoint())
                stack.callback(_close, browser)
            if known.get("fresh"):  # a hosted browser's proxy and disguise apply to this context
                context = browser.contexts[0]
            else:
                context = browser.new_context(storage_state=known.get("storage_state"))
                stack.callback(_close, context)
            page = context.new_page()
            page.set_viewport_size({"width": size[0], "height": size[1]})
            if url:
                page.goto(url)
        except Exception as error:
            raise EnvironmentFailure(f"The browser did not open {url}: {error}") from error
        yield page


@cache
def _playwright() -> "Playwright":
    from playwright.sync_api import sync_playwright

    started = sync_playwright().start()
    _keep_running()
    return started


_browsers: dict[str, "Browser"] = {}


def _local_browser(options: str) -> "Browser":
    if options not in _browsers or not _browsers[options].is_connected():
        _browsers[options] = _playwright().chromium.launch(**json.loads(options))
        _keep_running()
    return _browsers[options]


def _close(thing: Any) -> None:
    try:
        thing.close()
    except Exception as error:
        log.warning("The browser did not close: %s", error)


def _keep_running() -> None:
    """Tell roadtest that the processes just started are not a task's leftovers."""
    if channel.current:
        channel.current.ask("keep_children")
