"""Every paid reply of a run, written down as it arrives, so that `--resume` never pays again."""

import asyncio
import os
from array import array
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from roadtest.core import jsonio
from roadtest.core.context import TrialContext
from roadtest.core.threads import in_thread
from roadtest.models.base import Usage
from roadtest.models.recording.exchange import Answer, Call, Exchange
from roadtest.models.recording.keys import Key

FILE = "journal.jsonl"
FORMAT = 1

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


def write(trial: TrialContext, call: Call, answer: Answer) -> None:
    """One unbuffered append, which is safe from `kill -9` and from other writers."""
    run = trial.run
    line = jsonio.dumps(
        {
            "format": FORMAT,
            "case": trial.case.id,
            "repeat": trial.repeat,
            "model": call.model,
            "key": call.key,
            "answer": answer,
        }
    )
    if run.redactor.found_in(line):
        line = jsonio.dumps(run.redactor.data(jsonio.loads(line)))
    path = f"{run.folder}/{FILE}"
    try:
        try:
            file = os.open(path, _APPEND, 0o666)
        except FileNotFoundError:
            run.folder.mkdir(parents=True, exist_ok=True)
            file = os.open(path, _APPEND, 0o666)
        try:
            # The break comes first, so that a line which a crash cut short spoils only itself.
            os.write(file, b"\n" + line)
        finally:
            os.close(file)
    except OSError as error:
        run.notice(f"Cannot write {path}: {error.strerror}. --resume would pay for replies again.")


async def read(trial: TrialContext) -> list[Exchange]:
    """What this trial paid for before the run was resumed, oldest first. Requests are not kept."""
    path = trial.run.folder / FILE
    indexing = trial.run.scope.value(path, lambda: asyncio.ensure_future(in_thread(_index, path)))
    index = await asyncio.shield(indexing)
    if not (starts := index.pop((trial.run.redactor.text(trial.case.id), trial.repeat), None)):
        return []
    found = []
    with suppress(OSError), path.open("rb") as file:
        for start in starts:
            file.seek(start)
            with suppress(ValueError, KeyError, TypeError):
                line = jsonio.loads(file.readline())
                answer = Answer(**{**line["answer"], "usage": Usage(**line["answer"]["usage"])})
                found.append(Exchange(Call(line["model"], "", {}, Key(**line["key"])), answer))
    return found


def _index(path: Path) -> dict[tuple[str, int], "array[int]"]:
    starts: dict[tuple[str, int], array[int]] = defaultdict(lambda: array("q"))
    position = 0
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError, KeyError, TypeError):
                if (entry := jsonio.loads(line))["format"] == FORMAT:
                    starts[entry["case"], entry["repeat"]].append(position)
            position += len(line)
    return starts
