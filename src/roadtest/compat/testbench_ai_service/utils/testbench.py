"""Calls to TestBench over an agent's connection. They block, unless they are `async`."""

import asyncio
from typing import Any

from pydantic import BaseModel
from testbench2robotframework.model import TestCaseSetDetails
from testbench2robotframework.model_utils import from_dict

from roadtest.service.agent import selected_tree
from roadtest.service.context import ExecutionContext
from roadtest.testbench.access import ProjectRole
from roadtest.testbench.catalog import CatalogSet, load_catalog
from roadtest.testbench.connection import blocking
from roadtest.testbench.tree import FilteringOptions, Node, Selection


def get_user_key(conn: Any) -> str:
    return blocking(conn, lambda testbench: testbench.user_key())


def get_project_name(conn: Any, project_key: str) -> str:
    return blocking(conn, lambda testbench: testbench.project_name(project_key))


def get_project_roles(conn: Any, project_key: str) -> list[ProjectRole]:
    return blocking(conn, lambda testbench: testbench.roles()).get(project_key, [])


def is_json_based_tov(conn: Any, project_key: str, tov_key: str) -> bool:
    return blocking(conn, lambda testbench: testbench.takes_json_results(project_key, tov_key))


def get_test_case_set_nodes(conn: Any, context: ExecutionContext) -> list[Node]:
    tree = blocking(conn, lambda testbench: selected_tree(testbench, context))
    return tree.sets(context.filtering)


def get_locked_spec_uids(conn: Any, context: ExecutionContext) -> set[str]:
    nodes = get_test_case_set_nodes(conn, context)
    return {node.base.uniqueID for node in nodes if node.spec and node.spec.locker}


def get_test_case_set_details(conn: Any, project_key: str, test_case_set_key: str) -> Any:
    details = blocking(
        conn, lambda testbench: testbench.set_details(project_key, test_case_set_key)
    )
    return from_dict(TestCaseSetDetails, details)


def get_test_case_set_catalog(
    conn: Any,
    project_key: str,
    tov_key: str | None,
    cycle_key: str | None = None,
    root_uid: str | None = None,
    filtering: FilteringOptions | None = None,
) -> dict[str, CatalogSet]:
    selection = Selection(project_key, tov_key, cycle_key, root_uid, filtering)
    return load_catalog(blocking(conn, lambda testbench: testbench.report(selection)))


async def patch_test_structure_element_spec(
    conn: Any, project_key: str, spec_key: str, spec_update: BaseModel
) -> Any:
    url = f"{conn.server_url}2/projects/{project_key}/specifications/{spec_key}"
    changes = spec_update.model_dump(mode="json", exclude_unset=True)
    return (await asyncio.to_thread(conn.session.patch, url, json=changes)).json()
