"""20,000 trials against 2,000: 200 short conversations, repeated, with every report written."""

import tempfile
from pathlib import Path

from benchmarks.conversations import CONVERSATIONS, environment, roadtest_command, write_project
from benchmarks.figures import Figure, table
from benchmarks.loopback_model import loopback_model
from benchmarks.processes import Cost, measured


def measure() -> list[Figure]:
    small, large = _run(2_000), _run(20_000)
    return [
        Figure("Time of a large run", "2,000 trials", small.wall, "s", small.wall),
        Figure("Time of a large run", "20,000 trials", large.wall, "s", small.wall, "11×"),
        Figure("Memory of a large run", "2,000 trials", small.megabytes, "MB", small.megabytes),
        Figure(
            "Memory of a large run", "20,000 trials", large.megabytes, "MB", small.megabytes, "1.5×"
        ),
    ]


def _run(trials: int) -> Cost:
    flags = ["--repeat", str(trials // CONVERSATIONS), "--json", "a.json", "--junit", "a.xml"]
    with tempfile.TemporaryDirectory() as folder, loopback_model(0.0) as model:
        write_project(Path(folder), turns=1)
        return measured([*roadtest_command(), *flags], Path(folder), environment(model))


if __name__ == "__main__":
    print(table(measure()))
