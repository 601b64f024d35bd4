import sys

from deepeval import evaluate
from deepeval.dataset import ConversationalGolden
from deepeval.evaluate import AsyncConfig, DisplayConfig
from deepeval.metrics import ConversationalGEval
from deepeval.models import OpenAIModel
from deepeval.simulator import ConversationSimulator
from deepeval.simulator.controller import proceed
from deepeval.test_case import MultiTurnParams, Turn

COUNT = int(sys.argv[1])

model = OpenAIModel("gpt-4o-mini")


async def realtor(input: str) -> Turn:
    answer, _ = await model.a_generate(f"You are an estate agent.\n{input}")
    return Turn(role="assistant", content=answer)


simulator = ConversationSimulator(
    realtor, stopping_controller=lambda: proceed(), simulator_model=model, max_concurrent=64
)
goldens = [
    ConversationalGolden(scenario=f"Buyer number {n}, who asks about a house") for n in range(COUNT)
]
result = evaluate(
    simulator.simulate(goldens, max_user_simulations=4),
    [
        ConversationalGEval(
            "price",
            evaluation_steps=["It is about a price guide"],
            evaluation_params=[MultiTurnParams.CONTENT],
            model=model,
        )
    ],
    async_config=AsyncConfig(max_concurrent=64),
    display_config=DisplayConfig(show_indicator=False, print_results=False),
)
assert len(result.test_results) == COUNT
