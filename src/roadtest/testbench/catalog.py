"""A report's test case sets as testbench2robotframework objects, and as text for a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from testbench2robotframework.json_reader import TestCaseSet
from testbench2robotframework.model import TestCaseDetails, TestCaseSetDetails
from testbench2robotframework.model_utils import from_dict

from roadtest.testbench.report import BadReport, Report, SetFiles, file_of
from roadtest.testbench.richtext import visible_text


@dataclass(frozen=True)
class StepView:
    name: str
    parameters: dict[str, str]
    call: Any
    """The `KeywordCall`."""


@dataclass(frozen=True)
class CaseView:
    uniqueID: str
    testSteps: list[StepView]
    details: Any
    """The `TestCaseDetails`."""


class CatalogSet(TestCaseSet):  # type: ignore[misc]
    @property
    def testCases(self) -> list[CaseView]:
        """The short way to steps that published examples of custom agents use."""
        return [
            CaseView(uid, [_step(call) for call in case.testSequence if not call.parentID], case)
            for uid, case in self.test_cases.items()
        ]


def load_set(files: SetFiles) -> CatalogSet:
    try:
        cases = {uid: from_dict(TestCaseDetails, case) for uid, case in files.cases.items()}
        return CatalogSet(from_dict(TestCaseSetDetails, files.details), cases)
    except (TypeError, ValueError, AttributeError) as error:
        uid = files.details.get("uniqueID")
        raise BadReport(f"The test case set {uid} cannot be read: {error}") from None


def load_catalog(report: Report) -> dict[str, CatalogSet]:
    uids = (uid for uid in report.set_uids if file_of(uid) in report)
    return {uid: load_set(report.set_files(uid)) for uid in uids}


def test_case_set_as_str(test_case_set: Any) -> str:
    """The name, then one indented line for each step. `${name}` is a column of the parameters."""
    lines = [test_case_set.details.name]
    for call in test_case_set.details.testSequence:
        spec = call.spec
        parts = [spec.name, *(f"{p.name}={_argument(p)}" for p in spec.callParameters or ())]
        if spec.keywordType and spec.keywordType.value == "Textual":
            text = " ".join(visible_text(spec.description or "").split())
            parts += [text] if text and text != spec.name else []
        else:
            parts.append(f"step_type:{spec.callType.value.lower()}")
        lines.append("".join(f"    {part}" for part in parts))
    return "\n".join(lines)


def parameter_combinations_as_str(test_case_set: Any) -> str:
    """A Markdown table with one row for each test case."""
    rows = {
        uid: {parameter.name: parameter.value or "" for parameter in case.parameters}
        for uid, case in test_case_set.test_cases.items()
    }
    names = sorted({name for values in rows.values() for name in values})
    return "\n".join(
        [
            _row(["uniqueID", *(f"${{{name}}}" for name in names)]),
            _row(["---"] * (len(names) + 1)),
            *(_row([uid, *(values.get(n, "") for n in names)]) for uid, values in rows.items()),
        ]
    )


# Its name is fixed by the agents that import it, and pytest would collect it in their tests.
test_case_set_as_str.__test__ = False  # type: ignore[attr-defined]


def _step(call: Any) -> StepView:
    values = {p.name: p.value or "" for p in call.spec.callParameters or ()}
    return StepView(call.spec.name, values, call)


def _argument(parameter: Any) -> str:
    if parameter.parameterValue:
        return f"${{{parameter.parameterValue.name}}}"
    fixed = parameter.representativeValue or parameter.instanceArrayValue
    return repr(fixed.name if fixed else parameter.value or "-")


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(c.splitlines()).replace("|", "\\|") for c in cells) + " |"
