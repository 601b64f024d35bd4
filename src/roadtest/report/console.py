"""Live progress and the closing summary on the console."""

from collections.abc import Mapping
from pathlib import Path

from roadtest.core.case import Case
from roadtest.engine.records import TrialRecord
from roadtest.engine.store import Store
from roadtest.report.summary import Summary


class Progress:
    """An observer of a run; use it as a context manager around the run."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def began(self, run: str, total: int) -> None:
        print(f"Run {run}: {total} trials")

    def started(self, case: Case, repeat: int) -> None:
        pass

    def finished(self, trial: TrialRecord) -> None:
        if not self._quiet:
            print(f"{trial.status} {trial.case.id} {trial.reason}", flush=True)

    def notice(self, text: str) -> None:
        print(f"Warning: {text}")


def print_summary(
    store: Store,
    run: str,
    summary: Summary,
    reports: Mapping[str, Path],
    min_pass_rate: float | None = None,
) -> None:
    print(summary.statuses, *reports.values())
