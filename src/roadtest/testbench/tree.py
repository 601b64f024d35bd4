"""The tree of test themes and test case sets, and how a part of it is selected."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class ActivityStatus(StrEnum):
    NotPlanned = "NotPlanned"
    Planned = "Planned"
    Assigned = "Assigned"
    Running = "Running"
    Skipped = "Skipped"
    Canceled = "Canceled"
    Performed = "Performed"


class VerdictStatus(StrEnum):
    Undefined = "Undefined"
    ToVerify = "ToVerify"
    Fail = "Fail"
    Pass = "Pass"


class TestFilterType(StrEnum):
    TestTheme = "TestTheme"
    TestCaseSet = "TestCaseSet"
    TestCase = "TestCase"


class FilterInfo(BaseModel):
    name: str
    filterType: TestFilterType
    testThemeUID: str | None = None


class FilteringOptions(BaseModel):
    appliedFilters: list[FilterInfo] | None = None
    excludedTestThemes: list[str] | None = None
    labelFilter: str | None = None


@dataclass(frozen=True)
class Selection:
    """A subtree of a cycle or, without one, of a test object version."""

    project_key: str
    tov_key: str | None = None
    cycle_key: str | None = None
    root_uid: str | None = None
    filtering: FilteringOptions | None = None

    @property
    def in_cycle(self) -> bool:
        """TestBench's own client also reads the key 0 as no cycle."""
        return self.cycle_key not in (None, "", "0")


class _Part(BaseModel):
    """Keeps the fields that it does not know, since servers differ by version."""

    model_config = ConfigDict(extra="allow")


class UserReference(_Part):
    key: str
    name: str = ""


class NodeBase(_Part):
    key: str = ""
    uniqueID: str
    name: str = ""
    parentKey: str | None = None
    matchesFilter: bool = True


class NodeSpecification(_Part):
    key: str
    locker: UserReference | None = None


class NodeExecution(_Part):
    key: str
    status: ActivityStatus | str = Field(union_mode="left_to_right")
    verdict: VerdictStatus | str = Field(union_mode="left_to_right")
    execStatus: str = "NotBlocked"
    locker: UserReference | None = None


class Node(_Part):
    elementType: str
    base: NodeBase
    spec: NodeSpecification | None = None
    exec: NodeExecution | None = None


class Tree(_Part):
    root: Node | None = None
    nodes: list[Node] = []
    """Flat, parents first, without the root."""

    def sets(self, filtering: FilteringOptions | None = None) -> list[Node]:
        """Servers before 4.2 cannot exclude themes, so that is done here too."""
        excluded = set((filtering and filtering.excludedTestThemes) or ())
        hidden: set[str | None] = set()
        found = []
        for node in ([self.root] if self.root else []) + self.nodes:
            if node.base.uniqueID in excluded or node.base.parentKey in hidden:
                hidden.add(node.base.key)
            elif node.elementType == "TestCaseSetNode" and node.base.matchesFilter:
                found.append(node)
        return found


Json = dict[str, Any]
