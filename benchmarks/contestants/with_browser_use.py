"""browser-use fills in the form, and prints the seconds of each round's steps as JSON."""

import asyncio
import json
import sys

from browser_use import Agent, Browser, ChatOpenAI

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


async def main(url: str, executable: str, width: str, height: str, rounds: str) -> None:
    browser = Browser(
        executable_path=executable,
        headless=True,
        args=QUIET,
        chromium_sandbox=False,
        enable_default_extensions=False,
        viewport={"width": int(width), "height": int(height)},
        keep_alive=True,
    )
    seconds = []
    try:
        for _ in range(int(rounds)):
            agent = Agent(
                task="Sign up as Ada from Germany.",
                llm=ChatOpenAI(model="fake"),
                browser=browser,
                initial_actions=[{"navigate": {"url": url, "new_tab": False}}],
                # Its lightest settings. It takes a screenshot at each step all the same.
                flash_mode=True,
                use_vision=False,
                use_judge=False,
            )
            history = await agent.run(max_steps=8)
            assert history.is_successful() and not history.has_errors(), history.errors()
            # The first entry opens the page, and the last one only says "done".
            seconds.append([step.metadata.duration_seconds for step in history.history[1:-1]])
    finally:
        await browser.kill()
    print(json.dumps(seconds))


asyncio.run(main(*sys.argv[1:]))
