"""What a run has spent on models, against `--max-cost`."""

from dataclasses import dataclass

from roadtest.core.errors import BudgetSpent


@dataclass
class Budget:
    """No call starts once the limit is reached. Calls already under way finish and are kept."""

    limit: float | None = None
    spent: float = 0.0

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.spent >= self.limit

    @property
    def refusal(self) -> str:
        return f"The run reached its cost limit of ${self.limit:g}. Raise --max-cost to go on."

    def check(self) -> None:
        if self.exhausted:
            raise BudgetSpent(self.refusal)

    def charge(self, cost: float | None) -> None:
        self.spent += cost or 0.0
