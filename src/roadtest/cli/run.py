"""`roadtest run`: chat and UI tests."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadtest.cli import common
from roadtest.cli.run_ui import ui_options, ui_settings
from roadtest.core.case import Case, Unit, cases_in, tests_in
from roadtest.core.errors import NothingToRun, UsageError

if TYPE_CHECKING:
    from roadtest.core.config import Settings
    from roadtest.core.redaction import Redactor
    from roadtest.engine.run import Run

JOB = "run"


def _parse_shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    index, _slash, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count) <= 10_000):
        raise click.BadParameter("write it as I/N with I from 1 to N, such as 2/4.")
    return int(index), int(count)


@click.command("run")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--test", "names", multiple=True, metavar="NAME", help="Run only this test.")
@click.option("--tests-dir", metavar="DIR", help="Where the tests are.  [default: tests]")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Run only tests with this tag.")
@click.option("--list", "only_list", is_flag=True, help="Show the cases and steps; run nothing.")
@click.option("--rerun-failed", is_flag=True, help="Run what did not pass in the latest run.")
@click.option("--shard", metavar="I/N", callback=_parse_shard, help="Run part I of N.")
@click.option("--resume", is_flag=True, help="Continue the latest unfinished run.")
@common.model_option
@common.judge_option
@common.repeat_option
@click.option("--concurrency", type=click.IntRange(1), metavar="N", help="Trials at once.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Deadline for each trial.",
)
@common.max_cost_option
@common.min_pass_rate_option
@click.option("--record", is_flag=True, help="Keep every model exchange in recordings/.")
@click.option("--replay", is_flag=True, help="Answer model calls from recordings/ alone.")
@common.cluster_option
@common.report_options
@click.option(
    "--project",
    "--project-root",
    type=click.Path(exists=True, file_okay=False),
    help="The project's folder, if not this one.",
)
@click.option("-q", "--quiet", is_flag=True, help="Print only the summary.")
@common.verbose_option
@ui_options
def command(
    paths: tuple[Path, ...],
    names: tuple[str, ...],
    tags: tuple[str, ...],
    only_list: bool,
    rerun_failed: bool,
    shard: tuple[int, int] | None,
    resume: bool,
    record: bool,
    replay: bool,
    json_file: Path | None,
    junit_file: Path | None,
    project: str | None,
    quiet: bool,
    **flags: Any,
) -> None:
    """Run the chat and UI tests in PATHS, by default all in the tests folder.

    \b
    Exit codes: 0 all passed, 1 a test FAILED, 2 usage, 3 configuration,
    4 nothing ran, 5 inconclusive, 130 interrupted.
    """
    if record and replay:
        raise UsageError("Choose one of --record and --replay.")
    if resume and (paths or names or tags or shard or rerun_failed or only_list):
        raise UsageError("--resume continues a run as it was planned, so it takes no selection.")
    paths = tuple(path.resolve() if path.exists() else path for path in paths)
    if project:
        os.chdir(project)
    from roadtest.core.config import merge
    from roadtest.engine.run import Run
    from roadtest.engine.store import Store

    for_ui = ui_settings(flags)
    flags = merge(
        merge(flags, for_ui), {"mode": "record" if record else "replay" if replay else None}
    )
    settings, redactor = common.open_project(flags)
    if resume:
        with Store.existing(settings.state_dir, redactor) as store:
            sys.exit(_execute(common.resumed_run(store, JOB, flags), quiet, json_file, junit_file))
    units = _Selection(paths, names, tags, rerun_failed, shard).units(settings, redactor)
    if only_list:
        _list(units)
        return
    with Store(settings.state_dir, redactor) as store:
        sys.exit(_execute(Run(store, settings, JOB, units), quiet, json_file, junit_file))


@dataclass(frozen=True)
class _Selection:
    paths: Sequence[Path]
    names: Sequence[str]
    tags: Sequence[str]
    rerun_failed: bool
    shard: tuple[int, int] | None

    def units(self, settings: "Settings", redactor: "Redactor") -> list[Unit]:
        from roadtest.core.config import did_you_mean
        from roadtest.engine import selection

        units = self._discover(settings)
        for name in self.names:
            if not any(_is_named(case, name) for case in tests_in(units)):
                hint = did_you_mean(name, [case.id for case in tests_in(units)])
                raise NothingToRun(f"No test is named '{name}'{hint}. --list shows them all.")
        if self.names:
            units = selection.keep(units, lambda case: any(_is_named(case, n) for n in self.names))
        if tags := {_plain(tag) for tag in self.tags}:
            # A file that does not load may well carry the tag, so it stays.
            units = selection.keep(
                units,
                lambda case: "error" in case.data or any(_plain(t) in tags for t in case.tags),
            )
        if self.rerun_failed:
            failed = _failed_last_time(settings)
            units = selection.keep(units, lambda case: redactor.text(case.id) in failed)
        if self.shard:
            units = selection.shard(units, *self.shard)
        if not units:
            raise NothingToRun("No test matches this selection. --list shows them all.")
        return units

    def _discover(self, settings: "Settings") -> list[Unit]:
        from roadtest import chat, ui

        paths = [settings.root / path for path in self.paths]
        if missing := [path for path in paths if not path.exists()]:
            raise UsageError(f"There is no file or folder {missing[0]}.")
        settings = ui.with_project_settings(settings)
        planned = settings.ui.get("plan")
        suites = ui.discover(settings, paths)
        taken = {case.id for case in cases_in(suites)}
        units = [*([] if planned else chat.discover(settings, paths, taken)), *suites]
        if not units:
            where = ", ".join(map(str, self.paths)) or f"{settings.tests_dir}/"
            raise NothingToRun(f"Found no tests in {where}. `roadtest init` writes an example.")
        return units


def _is_named(case: Case, name: str) -> bool:
    return name in (case.id, case.id.rpartition("::")[2], case.name, Path(case.file).stem)


def _plain(tag: str) -> str:
    return tag.lstrip("@").casefold()


def _failed_last_time(settings: "Settings") -> set[str]:
    from roadtest.core.verdict import Status
    from roadtest.engine.store import Store

    with Store.existing(settings.state_dir) as store:
        run = store.run(job=JOB).id
        statuses = Status.FAILED, Status.UNCLEAR, Status.BROKEN, Status.BLOCKED
        failed = {t.case.id for t in store.trials(run, statuses) if t.case.role == "test"}
    if not failed:
        raise NothingToRun(f"Nothing failed in the latest run, {run}.")
    return failed


def _list(units: Sequence[Unit]) -> None:
    from roadtest import chat, ui

    for case in cases_in(units):
        click.echo((chat if chat.owns(case) else ui).outline(case))


def _execute(run: "Run", quiet: bool, json_file: Path | None, junit_file: Path | None) -> int:
    from roadtest import chat, ui

    cases = list(tests_in(run.units))
    jobs = [job for job in (chat, ui) if any(map(job.owns, cases))]
    return common.carry_out(
        run,
        prepare=[partial(job.prepare, cases=list(filter(job.owns, cases))) for job in jobs],
        more_reports=ui.write_workspace if ui in jobs else None,
        quiet=quiet,
        json_file=json_file,
        junit_file=junit_file,
    )
