import asyncio
import sys

import litellm
import scenario

COUNT = int(sys.argv[1])

MODEL = "openai/gpt-4o-mini"


class Realtor(scenario.AgentAdapter):
    async def call(self, input: scenario.AgentInput) -> str:
        history = [{"role": m["role"], "content": m["content"]} for m in input.messages]
        return (await litellm.acompletion(MODEL, history)).choices[0].message.content


async def conversation(slots: asyncio.Semaphore, number: int) -> None:
    async with slots:
        result = await scenario.run(
            name=f"buyer_{number}",
            description=f"Buyer number {number}, who asks about a house",
            agents=[
                Realtor(),
                scenario.UserSimulatorAgent(model=MODEL),
                scenario.JudgeAgent(model=MODEL, criteria=["It is about a price guide"]),
            ],
            script=[*[scenario.user(), scenario.agent()] * 4, scenario.judge()],
            verbose=False,
        )
    assert result.reasoning


async def main() -> None:
    slots = asyncio.Semaphore(64)
    await asyncio.gather(*(conversation(slots, number) for number in range(COUNT)))


asyncio.run(main())
