"""A project's own tasks: each row is judged by whatever reference it brings."""

from dataclasses import replace
from types import ModuleType
from typing import Any

from roadtest.bench.evaluators import answer, lexbench, outcome, rubrics
from roadtest.bench.evaluators.hearing import Hearing, Ruling


def check(reference: dict[str, Any]) -> None:
    for evaluator in _evaluators(reference):
        evaluator.check(reference)


async def evaluate(hearing: Hearing) -> Ruling:
    """A row with both an answer and rubrics has to pass both."""
    rulings: list[Ruling] = []
    for evaluator in _evaluators(hearing.reference) or [outcome]:
        rulings.append(await evaluator.evaluate(hearing))
        if rulings[-1].passed is False:
            return rulings[-1]
    last = next((ruling for ruling in rulings if ruling.passed is None), rulings[-1])
    return replace(last, reasoning=" ".join(ruling.reasoning for ruling in rulings))


def _evaluators(reference: dict[str, Any]) -> list[ModuleType]:
    if isinstance(reference.get("reference_answer"), dict):
        return [lexbench]
    keys = {key for key, value in reference.items() if value not in (None, "", [], {})}
    wanted = ((answer, {*answer.KEYS, "match"}), (rubrics, set(rubrics.KEYS)))
    return [evaluator for evaluator, own in wanted if keys & own]
