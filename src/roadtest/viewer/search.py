"""A run's trials, worst first, by status and by the text in them."""

from collections.abc import Iterator
from typing import Any

from roadtest.core import jsonio
from roadtest.engine.store import Store
from roadtest.report.overview import WORST_FIRST
from roadtest.report.summary import COUNTED, UNJUDGED

_STATUS = f"coalesce(status, '{UNJUDGED}')"
_RANK = " ".join(f"WHEN '{status}' THEN {rank}" for rank, status in enumerate(WORST_FIRST))
_LISTED = f"""
    SELECT id FROM results
    WHERE run = ?1 AND ?2 IN ('', {_STATUS}) AND (?2 = '' OR {COUNTED} OR status != 'PASSED')
    ORDER BY CASE {_STATUS} {_RANK} END, id
"""
_TEXTS = """
    SELECT case_body, reason, coalesce(events, x'5b5d') FROM results
    LEFT JOIN transcripts ON trial = id WHERE id = ?
"""
_NOT_TEXT = frozenset({"kind", "role", "loader", "call_id", "status", "source", "purpose", "data"})


def listed(store: Store, run: str, status: str = "") -> list[int]:
    return [trial for (trial,) in store.db.rows(_LISTED, run, status)]


def containing(store: Store, trials: list[int], words: str) -> Iterator[int]:
    """Those whose case, reason or transcript holds `words`, in any letter case."""
    wanted = words.casefold()
    as_stored = jsonio.dumps(wanted)[1:-1].decode()
    for trial in trials:
        for case, reason, events in store.db.rows(_TEXTS, trial):
            # The stored JSON rules most trials out, and only the rest are parsed.
            if wanted in reason.casefold() or (
                as_stored in (case + events).decode().casefold()
                and any(
                    _holds(item, wanted) for item in [jsonio.loads(case), *jsonio.loads(events)]
                )
            ):
                yield trial


def _holds(fields: dict[str, Any], wanted: str) -> bool:
    for name, value in fields.items():
        if name in _NOT_TEXT or not isinstance(value, str | list | dict):
            continue
        items = value if isinstance(value, list) else [value]
        texts = (item if isinstance(item, str) else jsonio.dumps(item).decode() for item in items)
        if any(wanted in text.casefold() for text in texts):
            return True
    return False
