"""The floor: the same requests, with nothing checked, stored or reported."""

import asyncio
import os
import sys

import aiohttp

COUNT = int(sys.argv[1])

URL = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"


async def conversation(http: aiohttp.ClientSession, slots: asyncio.Semaphore, number: int) -> None:
    messages = [{"role": "system", "content": f"Buyer number {number}, who asks about a house"}]
    async with slots:
        for _ in range(9):
            async with http.post(URL, json={"model": "gpt-4o-mini", "messages": messages}) as reply:
                messages.append((await reply.json())["choices"][0]["message"])


async def main() -> None:
    slots = asyncio.Semaphore(64)
    async with aiohttp.ClientSession() as http:
        await asyncio.gather(*(conversation(http, slots, number) for number in range(COUNT)))


asyncio.run(main())
