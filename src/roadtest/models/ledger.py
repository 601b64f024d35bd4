"""The one path of every model call: replayed, given back after a resume, or paid for and kept."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from roadtest.core import jsonio
from roadtest.core.context import RunContext, TrialContext
from roadtest.core.errors import Broken, RoadtestError, TrialError
from roadtest.core.transcript import ModelCallEvent
from roadtest.models.prices import Price, price_in
from roadtest.models.recording import journal
from roadtest.models.recording.cast import interchangeable, note_defaults
from roadtest.models.recording.exchange import Answer, Call
from roadtest.models.recording.keys import Keys
from roadtest.models.recording.tape import Player, Recorder, Tape
from roadtest.models.registry import default_judge, default_model
from roadtest.models.throttle import throttle_for

Send = Callable[[], Awaitable[Answer]]
"""One attempt at the provider."""

# How long a reply that was already asked for is awaited: beside the run, and after its end.
_LATE_SECONDS = 120.0
_LAST_SECONDS = 3.0


async def obtain(
    trial: TrialContext,
    model: str,
    purpose: str,
    request: dict[str, Any],
    send: Send,
    base_url: str | None = None,
) -> Answer:
    """The answer to a request in its plain form, noted in the transcript."""
    run = trial.run
    began = time.monotonic()
    keys = run.scope.value(Keys, lambda: Keys(run.settings))
    if run.redactor.found_in(encoded := jsonio.dumps(request, sort=True)):
        request = run.redactor.data(request)
        encoded = jsonio.dumps(request, sort=True)
    call = Call(model, purpose, request, keys.of(request, encoded))

    source: Literal["live", "replayed", "resumed"]
    if run.settings.mode == "replay":
        played = _player(trial, keys).play(call)
        answer, model, source = played.answer, played.call.model, "replayed"
    else:
        recorder = _recorder(trial, keys) if run.settings.mode == "record" else None
        place = recorder.reserve() if recorder else 0
        if run.resumed and (paid := await _paid_before(trial, keys, call)):
            answer, source = await _priced(paid, price_in(run, model, base_url)), "resumed"
            run.budget.charge(answer.cost)
        else:
            answer, source = await _pay(trial, call, send, base_url), "live"
        if recorder:
            recorder.keep(place, call, answer)

    usage = answer.usage
    counts = usage.input_tokens, usage.output_tokens, usage.cached_tokens
    seconds = round(time.monotonic() - began, 3)
    trial.transcript.add(ModelCallEvent(model, purpose, *counts, answer.cost, seconds, source))
    return answer


def spoil(trial: TrialContext, purpose: str, error: RoadtestError) -> TrialError:
    """Note the error where it counts even if the test or the agent catches it."""
    fault = error if isinstance(error, TrialError) else Broken(str(error))
    (trial.doubts if purpose == "judge" else trial.faults).append(fault)
    return fault


async def _pay(trial: TrialContext, call: Call, send: Send, base_url: str | None) -> Answer:
    run = trial.run
    provider = call.model.partition(":")[0]
    pricing = price_in(run, call.model, base_url)
    abandoned = False

    async def attempt() -> Answer:
        if abandoned:
            raise asyncio.CancelledError
        run.budget.check()
        return await send()

    async def pay() -> Answer:
        if run.budget.limit is not None and not pricing.done():
            await asyncio.shield(pricing)  # or calls could pass the limit before it is known
        answer = await throttle_for(run, provider).call(attempt)
        journal.write(trial, call, answer)
        answer = await _priced(answer, pricing)
        run.budget.charge(answer.cost)
        if answer.cost is None and run.budget.limit is not None:
            run.notice(f"--max-cost leaves out calls to {call.model}: their cost is unknown.")
        return answer

    if provider == "local":  # free, and it would take the processor from the next trial
        return await pay()
    paying = asyncio.ensure_future(pay())
    try:
        return await asyncio.shield(paying)
    except asyncio.CancelledError:
        abandoned = True
        _await_late(run, paying)
        raise


async def _priced(answer: Answer, pricing: "asyncio.Future[Price | None]") -> Answer:
    if answer.cost is not None:
        return answer
    price = pricing.result() if pricing.done() else await asyncio.shield(pricing)
    return Answer(answer.reply, answer.usage, price.of(answer.usage)) if price else answer


def _await_late(run: RunContext, paying: "asyncio.Future[Answer]") -> None:
    """A reply that nobody waits for any more is still billed, so it goes into the journal."""
    late: set[asyncio.Future[Answer]] = run.scope.value(_await_late, set)
    limit = asyncio.get_running_loop().call_later(_LATE_SECONDS, paying.cancel)

    def forget(_: object) -> None:
        limit.cancel()
        late.discard(paying)
        if not paying.cancelled():
            paying.exception()

    async def finish() -> None:
        if waiting := set(late):
            await asyncio.wait(waiting, timeout=min(_LAST_SECONDS, run.settings.grace / 2))
            for future in waiting:
                future.cancel()
            await asyncio.wait(waiting)

    late.add(paying)
    paying.add_done_callback(forget)
    run.scope.defer(finish)


async def _paid_before(trial: TrialContext, keys: Keys, call: Call) -> Answer | None:
    async def load() -> Tape:
        return Tape(keys, await journal.read(trial))

    tape = await asyncio.shield(trial.scope.value(Tape, lambda: asyncio.ensure_future(load())))
    return tape.answer(found, call) if (found := tape.take(call)) else None


def _player(trial: TrialContext, keys: Keys) -> Player:
    run = trial.run
    others = run.scope.value(interchangeable, lambda: interchangeable(run.settings))
    return trial.scope.value(Player, lambda: Player(trial, keys, others))


def _recorder(trial: TrialContext, keys: Keys) -> Recorder:
    run, settings = trial.run, trial.run.settings
    run.scope.value(
        Recorder, lambda: note_defaults(run, default_model(settings), default_judge(settings))
    )
    return trial.scope.value(Recorder, lambda: Recorder(trial, keys))
