"""What a benchmark reports: each figure beside a floor that was measured in the same run."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    subject: str
    """Who did the work: roadtest, a peer, or the floor itself."""
    value: float
    unit: str
    floor: float | None = None
    """What `value` is divided by; None for a figure that stands alone."""
    target: str = ""


def table(figures: Iterable[Figure]) -> str:
    rows = ["| Work | By | Measured | Ratio | Target |", "|---|---|--:|--:|--:|"]
    previous = ""
    for figure in figures:
        ratio = f"{figure.value / figure.floor:.2f}×" if figure.floor else ""
        value = f"{figure.value:.3g}" if figure.value < 100 else f"{figure.value:,.0f}"
        work = "" if figure.work == previous else figure.work
        rows.append(
            f"| {work} | {figure.subject} | {value} {figure.unit} | {ratio} | {figure.target} |"
        )
        previous = figure.work
    return "\n".join(rows)
