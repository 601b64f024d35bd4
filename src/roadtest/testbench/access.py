"""Roles, permissions and what a token says about itself."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

import jwt


class ProjectRole(StrEnum):
    TestManager = "TestManager"
    TestDesigner = "TestDesigner"
    TestProgrammer = "TestProgrammer"
    Tester = "Tester"
    ReadOnlyTester = "ReadOnlyTester"
    ReadOnlyTestDesigner = "ReadOnlyTestDesigner"
    ReadOnlyTestProgrammer = "ReadOnlyTestProgrammer"
    # What the TestBench AI Service calls the last two.
    ReadOnlyDesigner = ReadOnlyTestDesigner
    ReadOnlyImplementer = ReadOnlyTestProgrammer


class PermissionWithCode(IntEnum):
    """The numbers in a JWT's `perms`."""

    AccessSecuredData = 1
    ReadUserDetails = 2
    ReadUserMemberships = 3
    SynchronizeUsers = 4
    ReadUserSessions = 5
    DeleteUserSession = 6
    ModifyUserData = 7
    DeleteUserAccount = 8
    RestrictProjectUDFs = 9
    ReadProjectDetails = 10
    ReadProjectMembers = 11
    ReadProjectHierarchy = 12
    ModifyProjectDetails = 13
    ModifyUserRolesInProject = 14
    ReadProjectExportOverRMI = 15
    ReadTovReportOverRMI = 16
    ReadCycleReportOverRMI = 17
    ReadTovReport = 18
    ReadCycleReport = 19
    DownloadReportFile = 20
    ReadProjectUDFs = 21
    ModifyProjectUDFs = 22
    ReadProjectDefectsAndTheirAssignments = 23
    ReadTestThemeStatusDistribution = 24
    ReadTovRequirements = 25
    ReadCycleRequirements = 26
    ReadTestThemeTree = 27
    ReadTestThemeDetails = 28
    ReadTestCaseSetDetails = 29
    ReadTestCaseDetails = 30
    ReadReportingJobDetails = 31
    ReadExecutionImportingJobDetails = 32
    ReadDefectsMetricDistribution = 33
    ReadTestLabels = 34
    ModifyTestLabels = 35
    ImportExecutionResults = 36
    ReadTestElements = 37
    ModifyTestElements = 38
    ModifySpecifications = 39
    ModifyGlobalTestLabels = 40
    PrivatizeGlobalTestLabels = 41
    ReadCompleteProjectsList = 42
    ReadOwnProjectsList = 43
    ReadInvisibleProjectContent = 44
    UnlockForeignTestElements = 45
    UnlockForeignSpecs = 46
    ModifySpecManagementInfo = 47
    ModifySpecPriorityAndDueDate = 48
    ReadCompleteUsersList = 49
    ReadActiveUsersList = 50
    ReadOwnUserDetails = 51


@dataclass(frozen=True)
class Claims:
    """What a JWT is limited to. TestBench checks its signature; we only read it."""

    project_key: str | None
    tov_key: str | None
    cycle_key: str | None
    permissions: frozenset[int]


def bare(token: str) -> str:
    """The token without a scheme such as `Bearer`."""
    return (token.split() or [""])[-1]


def claims_of(token: str) -> Claims | None:
    """None for a session token."""
    try:
        payload = jwt.decode(bare(token), options={"verify_signature": False})
    except (jwt.InvalidTokenError, RecursionError):
        return None
    scope, perms = payload.get("scope"), payload.get("perms")
    scope = scope if isinstance(scope, dict) else {}
    project, tov, cycle = (_key(scope.get(name)) for name in ("proj", "tov", "ccl"))
    codes = [code for code in perms if isinstance(code, int)] if isinstance(perms, list) else []
    return Claims(project, tov, cycle, frozenset(codes))


def _key(value: object) -> str | None:
    return str(value) if isinstance(value, str | int) and value != "" else None
