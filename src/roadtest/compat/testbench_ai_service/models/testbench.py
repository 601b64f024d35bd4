"""TestBench's enumerations, and the body that changes a specification."""

from typing import Any

from pydantic import BaseModel

from roadtest.testbench.access import PermissionWithCode, ProjectRole
from roadtest.testbench.tree import (
    ActivityStatus,
    FilterInfo,
    FilteringOptions,
    UserReference,
    VerdictStatus,
)
from roadtest.testbench.tree import Node as TestCaseSetNode

__all__ = [
    "ActivityStatus",
    "FilterInfo",
    "FilteringOptions",
    "OptionalUser",
    "PermissionWithCode",
    "ProjectRole",
    "RichTextInfo",
    "SpecificationDetailsForUpdate",
    "TestCaseSetNode",
    "UserReference",
    "VerdictStatus",
]


class OptionalUser(BaseModel):
    optional: str | None = None


class RichTextInfo(BaseModel):
    html: str
    images: list[Any]


class SpecificationDetailsForUpdate(BaseModel):
    description: RichTextInfo | None = None
    reviewComment: RichTextInfo | None = None
    locker: OptionalUser | None = None
    reviewer: OptionalUser | None = None
    responsible: OptionalUser | None = None
    priority: str | None = None
