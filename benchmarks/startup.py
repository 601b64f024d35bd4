"""How long `--help` takes."""

import tempfile
from pathlib import Path

from benchmarks.figures import Figure, table
from benchmarks.processes import ROADTEST, Cost, measured, peer_bin


def measure() -> list[Figure]:
    commands = [[peer_bin("inspect-ai") / "inspect", "--help"], [ROADTEST, "--help"]]
    with tempfile.TemporaryDirectory() as folder:
        rounds = [[measured(command, Path(folder), {}) for command in commands] for _ in range(5)]
    theirs, ours = (Cost.median(costs).wall for costs in zip(*rounds, strict=True))
    return [
        Figure("`--help`", "Inspect AI", theirs, "s", theirs),
        Figure("`--help`", "roadtest", ours, "s", theirs, "0.1×"),
    ]


if __name__ == "__main__":
    print(table(measure()))
