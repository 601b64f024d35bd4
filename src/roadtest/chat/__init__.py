"""The `chat` job: a simulated user talks to an agent, and checks decide."""

from collections.abc import Sequence
from pathlib import Path

from roadtest.core.case import Case, Unit
from roadtest.core.config import Settings
from roadtest.core.context import RunContext


def discover(settings: Settings, paths: Sequence[Path]) -> list[Unit]:
    return []


def owns(case: Case) -> bool:
    return case.loader.startswith(f"{__name__}.")


def outline(case: Case) -> str:
    return case.id


async def prepare(run: RunContext, cases: Sequence[Case]) -> None:
    pass
