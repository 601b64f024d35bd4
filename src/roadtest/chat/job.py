"""One chat test as a trial."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from roadtest.chat.discovery import load_module
from roadtest.chat.session import TestSession
from roadtest.checks.conversation import Conversation
from roadtest.checks.evaluation import SILENT, explain
from roadtest.core.context import TrialContext
from roadtest.core.errors import (
    Broken,
    RoadtestError,
    TrialError,
    TrialSealed,
    describe,
    user_traceback,
)
from roadtest.core.threads import in_thread
from roadtest.core.transcript import CheckEvent, MessageEvent, NoteEvent
from roadtest.core.verdict import Status, Verdict


async def run_case(trial: TrialContext) -> Verdict:
    case, root = trial.case, trial.run.settings.root
    if "error" in case.data:
        raise Broken(case.data["error"])

    def test() -> object:
        module = load_module(root, case.file, case.data["package"])
        return module.run(TestSession.of(trial))

    return await run_test(trial, test)


async def run_test(trial: TrialContext, test: Callable[[], Any]) -> Verdict:
    """Run the user's code, sync or async, on a thread of its own."""

    def to_the_end() -> object:
        result = test()
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise Broken("The test is a generator, so its body never ran. Take out the `yield`.")
        # Checks block, so an async test gets a loop that it shares with no one.
        return asyncio.run(result) if inspect.iscoroutine(result) else result

    try:
        result = await in_thread(to_the_end)
    except (asyncio.CancelledError, TrialSealed):
        raise
    except BaseException as error:  # pytest's outcomes are no Exception
        return verdict_of_error(trial, error)
    if result is False:
        return Verdict(
            Status.WARNING, "The test returned False, which fails nothing. Use `assert`."
        )
    return verdict_of_return(trial)


def verdict_of_error(trial: TrialContext, error: BaseException) -> Verdict:
    if isinstance(error, TrialError):
        return error.verdict()
    if isinstance(error, RoadtestError):
        return Verdict(Status.BROKEN, str(error))
    if type(error).__name__ in ("SkipTest", "Skipped"):  # unittest's and pytest's
        return Verdict(Status.SKIPPED, str(error))
    trial.transcript.add(NoteEvent("traceback", user_traceback(error)))
    failed = isinstance(error, AssertionError) or type(error).__name__ == "Failed"  # pytest.fail
    return Verdict(Status.FAILED if failed else Status.BROKEN, describe(error))


def verdict_of_return(trial: TrialContext) -> Verdict:
    """A test may catch a failed check on purpose. One that was UNCLEAR is in `trial.doubts`."""
    transcript = trial.transcript
    checks = list(transcript.of(CheckEvent))
    if not checks:
        talks = {message.conversation for message in transcript.of(MessageEvent)}
        if talks and all(Conversation(transcript.events, n).agent_is_silent for n in talks):
            return Verdict(Status.UNCLEAR, SILENT)
        return Verdict(Status.WARNING, "The test recorded no check.")
    caught = ", ".join(check.name for check in checks if check.status is Status.FAILED)
    return Verdict(Status.PASSED, caught and f"The test caught the failure of {caught}.")


def verdict_of_script(trial: TrialContext, error: BaseException | None) -> Verdict:
    """Nobody sees how a script ends, so any check that failed counts, caught or not."""
    for check in trial.transcript.of(CheckEvent):
        if check.status is Status.FAILED:
            return Verdict(Status.FAILED, explain(check))
    return verdict_of_error(trial, error) if error else verdict_of_return(trial)
