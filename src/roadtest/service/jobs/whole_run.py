"""The one trial of an agent that takes all its items in a single `run`."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from roadtest.core.context import TrialContext
from roadtest.core.transcript import MessageEvent, ModelCallEvent
from roadtest.core.verdict import Status, Verdict
from roadtest.models.prices import price_in
from roadtest.models.recording import journal
from roadtest.models.recording.exchange import reply_of
from roadtest.service.jobs.ledger import Debt
from roadtest.testbench.connection import blocking
from roadtest.testbench.tree import Node

if TYPE_CHECKING:
    from roadtest.service.jobs.job import Job

INTERRUPTED = (
    "The service stopped while this agent ran. The run is not repeated, since the agent does not "
    "set RESTARTABLE = True. Check what it had written, and trigger it again."
)


async def work(job: "Job", trial: TrialContext) -> Verdict:
    ledger = job.place.ledger
    if ledger.checkpoint(job.id, "started") and not job.entry.agent.RESTARTABLE:
        job.interrupted = True
        await _recover_answers(trial)
        return Verdict(Status.BROKEN, INTERRUPTED)
    if job.hosted is None:  # after a restart; `run` may rely on what `precheck` left in `self`
        job.hosted = await job.host_agent()
        await job.hosted.precheck(job.context)
    hosted = job.hosted
    hosted.conn.watch_locks(_LockWatch(job, hosted.conn).watching)
    ledger.keep(job.id, "started", True)
    items = list(job.record.order.items)
    await hosted.thread.call(
        _run, hosted.agent, job.context, hosted.conn, job.llm_client(trial), items
    )
    return Verdict(Status.PASSED, details={"items": job.record.order.items})


async def _run(agent: Any, *arguments: Any) -> None:
    try:
        if asyncio.iscoroutine(result := agent.run(*arguments)):
            await result
    except Exception:
        # `gather` raises at the first item that fails, while the others are still being paid for.
        others = asyncio.all_tasks() - {asyncio.current_task()}
        await asyncio.gather(*others, return_exceptions=True)
        raise


async def _recover_answers(trial: TrialContext) -> None:
    """What was paid for before the interruption can at least be read, and is counted."""
    for number, exchange in enumerate(await journal.read(trial)):
        answer, model = exchange.answer, exchange.call.model
        price, usage = await price_in(trial.run, model), answer.usage
        cost = price.of(usage) if price and answer.cost is None else answer.cost
        counts = usage.input_tokens, usage.output_tokens, usage.cached_tokens
        trial.transcript.add(ModelCallEvent(model, "agent", *counts, cost, source="resumed"))
        trial.transcript.add(MessageEvent("agent", reply_of(answer).text, conversation=number))


class _LockWatch:
    """Writes down each lock before the agent takes it, so that none outlives the job."""

    def __init__(self, job: "Job", conn: Any) -> None:
        self._job, self._conn = job, conn
        self._before: dict[str, Node] | None = None
        self._reading = threading.Lock()

    @contextmanager
    def watching(self, spec_key: str, locks: bool) -> Iterator[None]:
        context, ledger = self._job.context, self._job.place.ledger
        if locks and (node := self._unlocked_before().get(spec_key)):
            keys = context.user_key, context.project_key, context.tov_key, context.cycle_key
            ledger.owe(Debt(self._job.id, *keys, spec_key, node.base.uniqueID, node.base.key, True))
        yield
        if not locks and (debt := ledger.debt(context.user_key, context.project_key, spec_key)):
            ledger.forget(debt)

    def _unlocked_before(self) -> dict[str, Node]:
        with self._reading:
            if self._before is None and self._job.context.tov_key:
                everything = replace(self._job.context.selection(), root_uid=None, filtering=None)
                tree = blocking(self._conn, lambda testbench: testbench.tree(everything))
                nodes = [node for node in (tree.root, *tree.nodes) if node]
                self._before = {
                    node.spec.key: node
                    for node in nodes
                    if node.spec and node.base.key and not node.spec.locker
                }
        return self._before or {}
