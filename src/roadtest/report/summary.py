"""A run's totals, and the exit code that follows from them."""

from collections import Counter
from dataclasses import dataclass

from roadtest.core.verdict import Status
from roadtest.engine.records import Spending
from roadtest.engine.store import Store

UNJUDGED = "UNJUDGED"


@dataclass(frozen=True)
class Summary:
    statuses: dict[str, int]
    spending: Spending

    @property
    def trials(self) -> int:
        return sum(self.statuses.values())

    @property
    def pass_rate(self) -> float | None:
        """PASSED and WARNING, over every trial that was not SKIPPED."""
        counts = Counter(self.statuses)
        total = self.trials - counts[Status.SKIPPED]
        return (counts[Status.PASSED] + counts[Status.WARNING]) / total if total else None

    def exit_code(self, min_pass_rate: float | None = None) -> int:
        counts = Counter(self.statuses)
        if not self.trials:
            return 4
        if counts[Status.FAILED]:
            return 1
        inconclusive = (Status.UNCLEAR, Status.BROKEN, Status.BLOCKED, UNJUDGED)
        return 5 if any(counts[status] for status in inconclusive) else 0


def summarize(store: Store, run: str) -> Summary:
    statuses = Counter(
        str(trial.status or UNJUDGED) for trial in store.trials(run) if trial.counted
    )
    return Summary(dict(statuses), store.spending(run))
