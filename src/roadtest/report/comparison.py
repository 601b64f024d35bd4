"""Two runs, paired case by case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal

from roadtest.core.errors import NothingToRun
from roadtest.engine.records import RunRecord
from roadtest.engine.store import Store
from roadtest.report import text
from roadtest.report.significance import LEVEL, Pair, p_value
from roadtest.report.statistics import Tally

Conclusion = Literal["better", "worse", "not enough evidence"]

_CASES = """
    SELECT case_id, count(*), count(*) FILTER (WHERE status IN ('PASSED', 'WARNING')),
        count(*) FILTER (WHERE status = 'FAILED'), avg(seconds),
        avg(cost) FILTER (WHERE seconds IS NOT NULL OR model_calls), sum(unpriced_calls),
        sum(replayed_calls)
    FROM results WHERE run = ? AND role = 'test' AND status IS NOT 'SKIPPED'
    GROUP BY case_id ORDER BY min(id)
"""


@dataclass(frozen=True, slots=True)
class Side:
    """A case in one run. Time and cost are for one trial on average, and None where unknown."""

    tally: Tally
    inconclusive: int = 0
    seconds: float | None = None
    cost: float | None = None
    replayed_calls: int = 0

    @property
    def decided(self) -> Tally:
        return Tally(self.tally.passed, self.tally.total - self.inconclusive)


@dataclass(frozen=True, slots=True)
class PairedCase:
    id: str
    a: Side
    b: Side

    @property
    def change(self) -> float:
        return self.b.tally.rate - self.a.tally.rate

    @property
    def stopped(self) -> bool:
        """It went from passing to FAILED in each of three repeats or more."""
        return self.change == -1 and min(self.a.tally.total, self.b.decided.total) >= 3


@dataclass(frozen=True)
class Comparison:
    a: RunRecord
    """The baseline."""
    b: RunRecord
    cases: list[PairedCase]
    only_a: list[str]
    only_b: list[str]

    @cached_property
    def changed(self) -> list[PairedCase]:
        """The greatest fall first."""
        return sorted((case for case in self.cases if case.change), key=lambda case: case.change)

    @property
    def change(self) -> float:
        return fmean(case.change for case in self.cases)

    @cached_property
    def p_value(self) -> float:
        return p_value([(case.a.tally, case.b.tally) for case in self.cases])

    @cached_property
    def conclusion(self) -> Conclusion:
        """A run is not better for a baseline that broke; it has to be so on decided trials too."""
        found = _conclusion(self.p_value, self.change)
        return "not enough evidence" if found == "better" != self._on_decided_trials else found

    @property
    def headline(self) -> str:
        before, after = map(text.percent, self.means(lambda side: side.tally.rate))
        cases = text.count(len(self.cases), "case")
        if not self.changed:
            return f"The pass rate is {after} in both runs, and none of {cases} changed."
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return f"The pass rate went from {before} to {after} over {cases} ({chance})."

    def means(self, of: Callable[[Side], float | None]) -> tuple[float | None, float | None]:
        """In A and in B, with every case weighing the same; None if any value is unknown."""
        return _mean([of(c.a) for c in self.cases]), _mean([of(c.b) for c in self.cases])

    def totals(self) -> list[tuple[str, str, str]]:
        """Rows of a label, A and B, over the cases that the runs share."""
        rates = self.means(lambda side: side.tally.rate)
        costs = self.means(lambda side: side.cost)
        times = self.means(lambda side: side.seconds)
        return [
            ("Pass rate", text.percent(rates[0]), text.percent(rates[1])),
            ("Cost per trial", text.money(costs[0]), text.money(costs[1])),
            ("Time per trial", text.duration(times[0]), text.duration(times[1])),
        ]

    def notes(self) -> list[str]:
        notes = []
        for name, sides, alone in (
            ("A", [case.a for case in self.cases], self.only_a),
            ("B", [case.b for case in self.cases], self.only_b),
        ):
            if alone:
                notes.append(f"Left out, as only in {name} ({len(alone):,}): {_names(alone)}")
            if undecided := sum(side.inconclusive for side in sides):
                trials = text.count(undecided, "inconclusive trial")
                notes.append(f"{name} has {trials}, counted as not passed.")
            if any(side.replayed_calls for side in sides):
                notes.append(f"{name} is a replay, so its cost and time say little.")
        if _conclusion(self.p_value, self.change) != self._on_decided_trials:
            notes.append(f"Without inconclusive trials the answer is: {self._on_decided_trials}.")
        elif self.changed and self.conclusion == "not enough evidence":
            notes.append("Chance can explain this. More cases, or --repeat, would tell more.")
        if self.conclusion != "worse" and (stopped := [c.id for c in self.cases if c.stopped]):
            notes.append(f"Always passed in A and always failed in B: {_names(stopped)}")
        return notes

    @cached_property
    def _on_decided_trials(self) -> Conclusion:
        pairs = [(case.a.decided, case.b.decided) for case in self.cases]
        return conclude([(a, b) for a, b in pairs if a.total and b.total])


def conclude(pairs: Sequence[Pair]) -> Conclusion:
    return _conclusion(p_value(pairs), sum(b.rate - a.rate for a, b in pairs))


def compare(store: Store, a: RunRecord, b: RunRecord) -> Comparison:
    before, after = _sides(store, a.id), _sides(store, b.id)
    cases = [PairedCase(case, side, after[case]) for case, side in before.items() if case in after]
    if not cases:
        raise NothingToRun(
            f"Runs {a.id} and {b.id} have no case in common, so there is nothing to compare. "
            "`roadtest report --list` shows the runs."
        )
    only_a, only_b = [c for c in before if c not in after], [c for c in after if c not in before]
    return Comparison(a, b, cases, only_a, only_b)


def _sides(store: Store, run: str) -> dict[str, Side]:
    return {
        case: Side(
            Tally(passed, total), total - passed - failed, seconds, None if unpriced else cost, free
        )
        for case, total, passed, failed, seconds, cost, unpriced, free in store.db.rows(_CASES, run)
    }


def _names(cases: list[str]) -> str:
    return text.line(", ".join(cases[:10]), 300) + (", …" if len(cases) > 10 else "")


def _conclusion(p: float, change: float) -> Conclusion:
    return "not enough evidence" if p > LEVEL else "better" if change > 0 else "worse"


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None
