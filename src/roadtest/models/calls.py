"""One model call, as part of the current trial."""

import time
from dataclasses import replace

from roadtest.core.context import current_trial
from roadtest.core.errors import BudgetSpent, ProviderError
from roadtest.core.redaction import Redactor
from roadtest.core.transcript import ModelCallEvent
from roadtest.models.base import Model, Reply, Request
from roadtest.models.registry import connection_for, model_for
from roadtest.models.throttle import Throttle


async def ask(request: Request, *, purpose: str, model: str | Model | None = None) -> Reply:
    """Get a reply from `model`, by default the run's, and note the call in the transcript."""
    trial = current_trial()
    trial.ensure_open()
    run = trial.run
    chosen = model_for(run, model) if model is None or isinstance(model, str) else model
    request = _without_secrets(request, run.redactor)

    def throttle() -> Throttle:
        connection = connection_for(run.settings, chosen.name)
        return Throttle(connection.retries, connection.concurrency)

    async def attempt() -> Reply:
        run.budget.check()
        return await chosen.complete(request)

    began = time.monotonic()
    try:
        provider = chosen.name.partition(":")[0]
        reply = await run.scope.value((Throttle, provider), throttle).call(attempt)
    except (ProviderError, BudgetSpent) as error:
        (trial.doubts if purpose == "judge" else trial.faults).append(error)
        raise
    run.budget.charge(reply.cost)
    usage = reply.usage
    trial.transcript.add(
        ModelCallEvent(
            chosen.name,
            purpose,
            usage.input_tokens,
            usage.output_tokens,
            usage.cached_tokens,
            reply.cost,
            round(time.monotonic() - began, 3),
        )
    )
    return reply


def _without_secrets(request: Request, redactor: Redactor) -> Request:
    messages = [
        replace(
            message,
            text=redactor.text(message.text),
            tool_calls=[
                replace(c, arguments=redactor.data(c.arguments)) for c in message.tool_calls
            ],
        )
        for message in request.messages
    ]
    return replace(request, messages=messages)
