"""A stand-in for a TestBench server, for trying out and testing agents. It is not TestBench.

It follows TestBench's published API as far as agents use it, enforces locks, roles, permissions
and body schemas, and keeps everything in memory.
"""

from roadtest.testbench.standin.authoring import Draft, project_from, sample_project
from roadtest.testbench.standin.project import Project
from roadtest.testbench.standin.server import StandIn
from roadtest.testbench.standin.users import User

__all__ = ["Draft", "Project", "StandIn", "User", "project_from", "sample_project"]
