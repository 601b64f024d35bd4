"""Statistics and reports. All of them read the store and nothing else."""

from pathlib import Path

from roadtest.core import jsonio
from roadtest.core.config import Settings
from roadtest.core.files import write_file
from roadtest.engine.store import Store
from roadtest.report.summary import Summary, summarize

__all__ = ["Summary", "summarize", "write_reports"]


def write_reports(
    store: Store,
    run: str,
    settings: Settings,
    *,
    json_file: Path | None = None,
    junit_file: Path | None = None,
) -> dict[str, Path]:
    """Write a run's reports, and return the path of each by its kind."""
    if not json_file:
        return {}
    summary = summarize(store, run)
    trials = [
        {
            "case": trial.case.id,
            "repeat": trial.repeat,
            "status": trial.status,
            "reason": trial.reason,
            "checks": [event for event in store.events(trial.id) if event.kind == "check"],
            "steps": [event for event in store.events(trial.id) if event.kind == "step"],
            "model_calls": trial.spending.model_calls,
        }
        for trial in store.trials(run)
        if trial.counted
    ]
    totals = {
        "trials": summary.trials,
        "statuses": summary.statuses,
        "pass_rate": summary.pass_rate,
        "model_calls": summary.spending.model_calls,
    }
    write_file(
        json_file, jsonio.dumps({"format": 1, "run": run, "summary": totals, "trials": trials})
    )
    return {"json": json_file}
