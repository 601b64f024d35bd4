"""The `ui` job: plain-language tests on a browser, a desktop or a phone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from roadtest.core.case import Case, Unit
from roadtest.core.config import Settings
from roadtest.core.context import RunContext
from roadtest.engine.store import Store


def with_project_settings(settings: Settings) -> Settings:
    """Add what an AskUI project's own files say, such as where its tests are."""
    return settings


def discover(settings: Settings, paths: Sequence[Path]) -> list[Unit]:
    """The UI tests in `paths` (absolute), or with none given in the plan or the tests folder."""
    return []


def owns(case: Case) -> bool:
    return case.loader.startswith(f"{__name__}.")


def outline(case: Case) -> str:
    """The case and its steps as understood, for `--list`."""
    raise NotImplementedError


async def prepare(run: RunContext, cases: Sequence[Case]) -> None:
    """Raise ConfigError for anything that would spoil every test, before any is paid for."""


def write_workspace(
    store: Store, run: str, settings: Settings, reports: Mapping[str, Path]
) -> dict[str, Path]:
    """Write AskUI's output folder, and return what to tell the user by kind."""
    return {}
