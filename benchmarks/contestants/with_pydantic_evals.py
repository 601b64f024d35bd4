import sys

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains, LLMJudge

COUNT = int(sys.argv[1])

model = OpenAIChatModel("gpt-4o-mini")
user, realtor = Agent(model), Agent(model, instructions="You are an estate agent.")


async def conversation(persona: str) -> str:
    lines, heard, theirs, ours = [], persona, None, None
    for _ in range(4):
        said = await user.run(heard, message_history=theirs)
        answered = await realtor.run(said.output, message_history=ours)
        heard, theirs, ours = answered.output, said.all_messages(), answered.all_messages()
        lines += [said.output, heard]
    return "\n".join(lines)


report = Dataset(
    name="buyers",
    cases=[Case(inputs=f"Buyer number {n}, who asks about a house") for n in range(COUNT)],
    evaluators=[Contains("price guide"), LLMJudge("It is about a price guide", model=model)],
).evaluate_sync(conversation, max_concurrency=64, progress=False)
assert len(report.cases) == COUNT and not any(case.evaluator_failures for case in report.cases)
