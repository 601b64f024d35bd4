"""How a trial ended, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    PASSED = "PASSED"
    """The expectation was seen."""
    WARNING = "WARNING"
    """The expectation was seen, with an oddity such as a healed step."""
    FAILED = "FAILED"
    """The thing under test misbehaved."""
    SKIPPED = "SKIPPED"
    """Does not apply here."""
    UNCLEAR = "UNCLEAR"
    """The judge or the driver could not tell."""
    BROKEN = "BROKEN"
    """The test, a tool, a device or a provider broke, or the deadline passed."""
    BLOCKED = "BLOCKED"
    """Never ran."""

    @property
    def passed(self) -> bool:
        return self in (Status.PASSED, Status.WARNING)

    @property
    def conclusive(self) -> bool:
        return self not in (Status.UNCLEAR, Status.BROKEN, Status.BLOCKED)


# A failure that was seen stays a failure, whatever else broke around it.
_MILDEST_FIRST = (
    Status.SKIPPED,
    Status.PASSED,
    Status.WARNING,
    Status.BLOCKED,
    Status.UNCLEAR,
    Status.BROKEN,
    Status.FAILED,
)


def worst(statuses: Iterable[Status]) -> Status:
    """The status of a whole whose parts have these statuses; SKIPPED if there are none."""
    return max(statuses, key=_MILDEST_FIRST.index, default=Status.SKIPPED)


@dataclass(frozen=True, slots=True)
class Verdict:
    """One decision on a trial. Verdicts are appended, and the latest counts."""

    status: Status
    reason: str = ""
    by: str = "run"
    """Who decided: `run`, `import`, `person`, or a judge's name."""
    retry: bool = False
    """The cause lies with a provider, so `--resume` runs the trial again."""
    score: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
