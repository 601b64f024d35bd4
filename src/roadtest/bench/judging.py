"""`eval` and `attribute`: asking a judge about stored trials, and keeping each reply at once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from roadtest.bench.attempt import Attempt
from roadtest.bench.data.known import MINIWOB
from roadtest.bench.data.sets import find_data, load_tasks
from roadtest.bench.evaluators import evaluator_module, failures, lexbench
from roadtest.bench.evaluators.hearing import Hearing, Ruling
from roadtest.bench.experiment import LABEL, RESULTS_FILE, Experiment
from roadtest.bench.panel import BY_CODE, Panel
from roadtest.bench.settings import JOB, with_recordings
from roadtest.core.context import TrialContext
from roadtest.core.errors import ConfigError
from roadtest.core.imports import import_object
from roadtest.core.threads import call_user
from roadtest.core.verdict import Status, Verdict
from roadtest.engine.records import Outcome, RunRecord, TrialRecord
from roadtest.engine.run import Observer, Run
from roadtest.engine.store import Store
from roadtest.engine.trial import run_trial


@dataclass
class Sitting:
    """One pass of a judge over a stored run."""

    store: Store
    record: RunRecord
    panel: Panel
    force: bool = False

    def __post_init__(self) -> None:
        self.experiment = Experiment.of(self.record)
        self._file = self.panel.results_file(self.experiment)

    def to_judge(self) -> list[TrialRecord]:
        """What ended by a crash, a timeout, its page's reward or a person's word is left alone."""

        def wanted(verdict: Verdict | None) -> bool:
            if verdict is None:
                return True
            if verdict.by == "person" or RESULTS_FILE not in verdict.details:
                return False
            if self.force or verdict.status is Status.UNCLEAR:
                return True
            return bool(self.panel.judge) and verdict.details[RESULTS_FILE] != self._file

        if self.experiment.data == MINIWOB:
            return []
        return [trial for trial in self.store.trials(self.record.id) if wanted(trial.verdict)]

    def to_label(self) -> list[TrialRecord]:
        def category(trial: TrialRecord) -> str:
            label = trial.verdict.details.get(LABEL) if trial.verdict else None
            return str(label["category"]) if label else failures.UNLABELLED

        failed = self.store.trials(self.record.id, [Status.FAILED])
        return [trial for trial in failed if self.force or category(trial) == failures.UNLABELLED]

    async def judge(self, trials: list[TrialRecord], observer: Observer) -> None:
        rows = await self._rows() if any("reference" not in t.case.data for t in trials) else {}

        async def decide(trial: TrialRecord, hearing: Hearing) -> Verdict:
            if "reference" not in trial.case.data:
                if trial.case.id not in rows:
                    raise ConfigError(f"{self.experiment.data} has no task {trial.case.id}.")
                hearing = replace(hearing, **rows[trial.case.id])
            if earlier := self._paid_before(trial):
                return earlier
            ruling = await self._ruling(hearing)
            status = {True: Status.PASSED, False: Status.FAILED, None: Status.UNCLEAR}[
                ruling.passed
            ]
            return Verdict(status, ruling.reasoning, score=ruling.score, details=ruling.details)

        def final(trial: TrialRecord, outcome: Outcome) -> Verdict:
            verdict = outcome.verdict or Verdict(Status.UNCLEAR)
            if verdict.by != "run":
                return verdict
            # Never BROKEN with `retry`: that would make --resume pay for the task itself again.
            status = verdict.status if verdict.status.conclusive else Status.UNCLEAR
            by = (
                (self.panel.judge or BY_CODE)
                if outcome.events or not verdict.status.conclusive
                else BY_CODE
            )
            details = {
                **verdict.details,
                RESULTS_FILE: self._file,
                "attempt_started": trial.started,
            }
            return Verdict(status, verdict.reason, by, False, verdict.score, details)

        await self._each(trials, "judge", decide, final, observer)

    async def label(self, trials: list[TrialRecord], observer: Observer) -> None:
        async def decide(trial: TrialRecord, hearing: Hearing) -> Verdict:
            return Verdict(Status.FAILED, details=await failures.label(hearing, trial.reason))

        def final(trial: TrialRecord, outcome: Outcome) -> Verdict:
            assert trial.verdict and outcome.verdict
            label = outcome.verdict.details
            if outcome.verdict.status is not Status.FAILED:
                label = {"category": failures.UNLABELLED, "reasoning": outcome.verdict.reason}
                observer.notice(f"{trial.case.id} got no label: {outcome.verdict.reason}")
            label = {"codes": [], **label, "by": self.panel.judge}
            return replace(trial.verdict, details={**trial.verdict.details, LABEL: label})

        await self._each(trials, "label", decide, final, observer)

    async def _each(
        self,
        trials: list[TrialRecord],
        purpose: str,
        decide: Callable[[TrialRecord, Hearing], Awaitable[Verdict]],
        final: Callable[[TrialRecord, Outcome], Verdict],
        observer: Observer,
    ) -> None:
        settings = with_recordings(
            self.panel.settings, self.experiment.data, self.experiment.agent, purpose
        )
        context = Run(self.store, settings, JOB, [], run_id=self.record.id).context
        context.notice = observer.notice
        queue = iter(trials)

        async def one(trial: TrialRecord) -> None:
            attempt = Attempt.among(self.store.events(trial.id)) or Attempt({})
            task, reference = trial.case.data["task"], trial.case.data.get("reference", {})
            hearing = Hearing(
                task, reference, attempt, context.folder, self.panel.judge, self.panel.options
            )
            observer.started(trial.case, trial.repeat)
            outcome = await run_trial(
                TrialContext(context, trial.case, trial.repeat),
                settings.timeout,
                loader=lambda _: decide(trial, hearing),
            )
            self.store.add_verdict(trial.id, final(trial, outcome), outcome.events)
            observer.finished(self.store.trial(trial.id))

        async def work() -> None:
            for trial in queue:
                if context.budget.exhausted:
                    return
                await one(trial)

        observer.began(self.record.id, len(trials))
        try:
            await asyncio.gather(*(work() for _ in range(settings.concurrency)))
        finally:
            await context.scope.close(settings.grace)
        if context.budget.exhausted:
            observer.notice("The judge reached --max-cost. Run the command again to go on.")

    async def _ruling(self, hearing: Hearing) -> Ruling:
        name, attempt = self.experiment.evaluator, hearing.attempt
        if ":" in name:
            passed = await call_user(
                import_object(name), hearing.task, hearing.reference, attempt.result
            )
            passed, reason = (
                passed if isinstance(passed, tuple) else (passed, f"Decided by {name}.")
            )
            if not isinstance(passed, bool | None):
                raise ConfigError(f"{name} returned {passed!r}. It must be True, False or None.")
            return Ruling(passed, str(reason))
        if not (attempt.answer.strip() or attempt.actions or attempt.images):
            # Where refusing is right, silence must not pass for a refusal.
            unknown = name in ("own", "lexbench") and lexbench.rewards_refusal(hearing.reference)
            return Ruling(
                None if unknown else False, "The agent left no answer, action or screenshot."
            )
        ruling: Ruling = await evaluator_module(name).evaluate(hearing)
        return ruling

    def _paid_before(self, trial: TrialRecord) -> Verdict | None:
        """This judge's verdict on this same attempt, from before another judge was tried."""
        for verdict in [] if self.force else reversed(self.store.verdicts(trial.id)):
            same = verdict.details.get(RESULTS_FILE) == self._file and verdict.status.conclusive
            if same and verdict.details.get("attempt_started") == trial.started:
                return verdict
        return None

    async def _rows(self) -> dict[str, dict[str, Any]]:
        """Imported results do not hold their references, so the data set is read for them."""
        root = self.panel.settings.root
        data = find_data(root, self.experiment.data)
        tasks = await load_tasks(data, data.split(self.experiment.split), root)
        return {task.id: {"task": task.info, "reference": task.reference} for task in tasks}
