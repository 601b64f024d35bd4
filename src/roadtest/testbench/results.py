"""The zip that imports a test case set's execution into a cycle."""

from roadtest.testbench.report import SetFiles, file_of, zipped
from roadtest.testbench.tree import Json


def results_zip(files: SetFiles, case_uids: list[str]) -> bytes:
    """The protocol for those test cases, from what `files` now says of their execution."""
    details = files.details
    cases = [_case_entry(files.cases[uid]) for uid in case_uids]
    entry = {
        "testCaseSetKey": details["key"],
        "executionKey": details["exec"]["key"],
        "durationMillis": sum(case["durationMillis"] for case in cases),
        "comments": {"html": details["exec"]["comments"]},
        "testCases": cases,
    }
    for summary in details["testCases"]:
        if summary["uniqueID"] in case_uids:
            execution = files.cases[summary["uniqueID"]]["exec"]
            for field in ("status", "execStatus", "verdict", "comments"):
                summary["exec"][field] = execution[field]
    return zipped(
        {
            "protocol.json": [entry],
            file_of(details["uniqueID"]): details,
            **{file_of(uid): files.cases[uid] for uid in case_uids},
        }
    )


def _case_entry(case: Json) -> Json:
    execution = case["exec"]
    result = {field: execution[field] for field in ("status", "execStatus", "verdict")}
    if execution.get("time"):
        result["timestamp"] = execution["time"]
    entry = {
        "uniqueID": case["uniqueID"],
        "testCaseExecutionKey": execution["key"],
        "durationMillis": execution.get("actualDuration") or 0,
        "result": result,
        "comments": {"html": execution.get("comments") or ""},
        "defects": execution.get("defects") or [],
    }
    if tester := execution.get("tester"):
        entry["testerKey"] = tester["key"]
    return entry
