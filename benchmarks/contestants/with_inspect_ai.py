import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, get_model
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import Generate, Solver, TaskState, solver

COUNT = int(sys.argv[1])


@solver
def conversation() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        theirs = [ChatMessageUser(content=state.input_text)]
        for _ in range(4):
            said = (await get_model().generate(theirs)).completion
            state.messages.append(ChatMessageUser(content=said))
            state = await generate(state)
            theirs += [
                ChatMessageAssistant(content=said),
                ChatMessageUser(content=state.output.completion),
            ]
        return state

    return solve


samples = [
    Sample(f"Buyer number {n}, who asks about a house", target="It is about a price guide")
    for n in range(COUNT)
]
(log,) = inspect_ai.eval(
    inspect_ai.Task(samples, solver=conversation(), scorer=model_graded_qa()),
    model="openai/gpt-4o-mini",
    model_args={"responses_api": False},
    max_connections=64,
    display="none",
)
assert log.status == "success", log.error
