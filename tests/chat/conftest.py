import textwrap

import pytest


@pytest.fixture
def write_tests(project):
    """Writes one test file for each keyword, whose value is the body of `run`."""

    def write(**bodies):
        for name, body in bodies.items():
            body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
            source = f"from roadtest import *\n\nname = {name!r}\n\ndef run(session):\n{body}\n"
            project.write(f"tests/test_{name}.py", source.encode())

    project.write(
        "agents.py",
        """
        def echo(messages):
            return "You said: " + messages[-1]["content"]

        def silent(messages):
            return ""
        """,
    )
    return write
