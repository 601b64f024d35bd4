"""200 conversations of 9 model calls, 64 at once: four turns of user and agent, then a judge."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import Figure, table
from benchmarks.loopback_model import LoopbackModel, loopback_model
from benchmarks.processes import ROADTEST, Cost, measured, peer_bin

CONVERSATIONS, CALLS, AT_ONCE = 200, 9, 64
MODEL = "gpt-4o-mini"
FLOOR, OURS, OURS_HOSTED = "bare aiohttp", "roadtest", "roadtest, `openai:` through pydantic-ai"
PEERS = {
    "pydantic-evals": "pydantic-evals",
    "Inspect AI": "inspect-ai",
    "LangWatch Scenario": "scenario",
    "DeepEval": "deepeval",
}

_CONTESTANTS = Path(__file__).with_name("contestants")
_TEST = """from roadtest import SimAgent, TargetContext, run_conversation

name = "buyer_{0}"


def run(session):
    user = SimAgent(session, persona="Buyer number {0}, who asks about a house")
    agent = TargetContext(session, "realtor")
    run_conversation(user, agent, max_turns={1})
    agent.assert_message_contains("price guide")
    agent.assess_true("The agent talked about a price guide")
"""


def write_project(folder: Path, turns: int = 4) -> None:
    (folder / "tests").mkdir()
    settings = '[targets.realtor]\nmodel = "default"\nsystem = "You are an estate agent."\n'
    (folder / "roadtest.toml").write_text(settings)
    for number in range(CONVERSATIONS):
        (folder / f"tests/test_buyer_{number}.py").write_text(_TEST.format(number, turns))


def roadtest_command(provider: str = "openai-compatible") -> list[str]:
    return [ROADTEST, "run", "--model", f"{provider}:{MODEL}", "--concurrency", str(AT_ONCE)]


def environment(model: LoopbackModel) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "OPENAI_API_KEY": "sk-for-the-loopback-model",
        "LANGWATCH_ENDPOINT": model.url,
    }


def measure(peers: bool = True) -> list[Figure]:
    commands: dict[str, Sequence[str | Path]] = {
        FLOOR: [sys.executable, _CONTESTANTS / "bare_aiohttp.py", str(CONVERSATIONS)],
        OURS: roadtest_command(),
        OURS_HOSTED: roadtest_command("openai"),
    }
    for title, name in PEERS.items() if peers else ():
        script = _CONTESTANTS / f"with_{name.replace('-', '_')}.py"
        commands[title] = [peer_bin(name) / "python", script, str(CONVERSATIONS)]
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder))
        costs = _race(commands, Path(folder), latency=0.2, rounds=5)

    def figures(work: str, unit: str, values: dict[str, float], target: str) -> list[Figure]:
        return [
            Figure(work, name, value, unit, values[FLOOR], target if name == OURS else "")
            for name, value in values.items()
        ]

    per_call = {name: 1000 * cost.cpu / (CONVERSATIONS * CALLS) for name, cost in costs.items()}
    return [
        *figures("CPU per model call", "ms", per_call, "3×"),
        *figures("Wall time at 200 ms latency", "s", {n: c.wall for n, c in costs.items()}, "1.1×"),
        *figures("Peak memory", "MB", {n: c.megabytes for n, c in costs.items()}, "120 MB"),
    ]


def _race(
    commands: dict[str, Sequence[str | Path]], folder: Path, latency: float, rounds: int
) -> dict[str, Cost]:
    """The median of interleaved rounds. Slow contestants, which vary little, run once."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    with loopback_model(latency) as model:
        for turn in range(rounds):
            for name, command in commands.items():
                if turn and name not in (FLOOR, OURS):
                    continue
                try:
                    costs[name].append(_whole_work(command, folder, model))
                except RuntimeError as error:
                    if name not in PEERS:
                        raise
                    print(f"{name} is left out: {error}", flush=True)
    return {name: Cost.median(each) for name, each in costs.items() if each}


def _whole_work(command: Sequence[str | Path], folder: Path, model: LoopbackModel) -> Cost:
    model.take_count()
    cost = measured(command, folder, environment(model))
    if (calls := model.take_count()) != CONVERSATIONS * CALLS:
        raise RuntimeError(f"{command} made {calls} model calls, so it did other work.")
    return cost


if __name__ == "__main__":
    print(table(measure(peers="--peers" in sys.argv)))
