import io
import json
import os
import zipfile
from importlib import metadata

import pytest
from aiohttp import web

from tests.support.server import Loopback


class Index(Loopback):
    """A company's package index (PEP 503). `releases` maps (name, version) to requirements."""

    def __init__(self, releases):
        self.wheels = {
            f"{name}-{version}-py3-none-any.whl": wheel(name, version, requires)
            for (name, version), requires in releases.items()
        }
        self.requests = []

    async def handle(self, request):
        self.requests.append(request.path)
        last = request.path.strip("/").rpartition("/")[2]
        if last in self.wheels:
            return web.Response(body=self.wheels[last])
        links = [f'<a href="/files/{n}">{n}</a>' for n in self.wheels if n.startswith(f"{last}-")]
        return web.Response(
            text="".join(links), content_type="text/html", status=200 if links else 404
        )


def wheel(name, version, requires):
    info = f"{name}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(f"{name}.py", f"__version__ = {version!r}")
        archive.writestr(f"{info}/METADATA", "\n".join(["Metadata-Version: 2.1", *fields, ""]))
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return content.getvalue()


def write_tool(project, name, dependencies, modules):
    project.write(
        f"utils/custom_tools/{name}.py",
        f"""
        # /// script
        # dependencies = {json.dumps(dependencies)}
        # ///
        import {", ".join(modules)}
        from roadtest import tool

        @tool
        def {name}():
            return " ".join(module.__version__ for module in [{", ".join(modules)}])
        """,
    )


@pytest.fixture
def index(project, tmp_path):
    releases = {
        ("acme", "1.9"): [],
        ("acme", "1.10"): ["acmecore", "pydantic<2"],
        ("acmecore", "3.0"): [],
        ("hypothesis", "0.1"): [],
    }
    with Index(releases) as server:
        (pip_settings := tmp_path / "pip.conf").write_text(
            f"[global]\nindex-url = {server.url}/simple\nextra-index-url =\nfind-links =\n"
        )
        project.env |= {name: None for name in os.environ if name.startswith(("PIP_", "UV_"))}
        project.env |= {
            "PIP_CONFIG_FILE": str(pip_settings),
            "UV_NO_CONFIG": "1",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }
        yield server


def test_packages_come_once_from_the_users_index_and_the_higher_pin_wins(project, index):
    write_tool(project, "old", ["acme==1.9", "Pillow==9.0.0"], ["acme", "acmecore", "PIL"])
    # hypothesis is in this environment too, but is not roadtest's, so the pin decides.
    pins = ["ACME==1.10", "hypothesis==0.1", "absent; python_version < '3'"]
    write_tool(project, "new", pins, ["pydantic", "hypothesis"])
    first = project.roadtest("tools", "call", "old")
    assert first.output.endswith(f"1.10 3.0 {metadata.version('pillow')}\n"), first.output
    assert (
        "Warning: utils/custom_tools/old.py:2 pins acme 1.9 and utils/custom_tools/new.py:2 pins "
        "1.10. Both get 1.10, the higher one."
    ) in first.output
    assert "old.py:2 asks for Pillow==9.0.0, but roadtest ships pillow" in first.output
    assert not any(d.name == "acme" for d in metadata.distributions())

    index.requests.clear()
    second = project.roadtest("tools", "call", "new")
    assert second.output.endswith(f"{metadata.version('pydantic')} 0.1\n"), second.output
    assert "Installing" in first.output
    assert "Installing" not in second.output
    assert index.requests == []


def test_a_package_that_cannot_be_resolved_names_its_file(project, index, tmp_path):
    with Index({("acmecore", "3.0"): []}) as own:
        project.write("uv.toml", f'[[index]]\nurl = "{own.url}/simple"\ndefault = true')
        project.env["UV_NO_CONFIG"] = None
        write_tool(project, "fine", ["acmecore==3.0"], ["acmecore"])
        write_tool(project, "typo", ["acme==1.9"], ["acme"])
        result = project.roadtest("tools", "list")
    assert result.code == 3
    assert "Cannot install acme==1.9 (utils/custom_tools/typo.py:2). Check" in result.output
    assert index.requests == [], "uv's own settings come before pip's"
    assert not any(path.is_dir() for path in (tmp_path / "cache/roadtest/tool-packages").iterdir())


@pytest.mark.slow
def test_a_real_package_runs_and_its_second_start_installs_nothing(project, tmp_path):
    project.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    write_tool(project, "version", ["inflection==0.5.0"], ["inflection"])
    first = project.roadtest("tools", "call", "version")
    assert first.output == "Installing for custom tools: inflection==0.5.0\n0.5.0\n"
    project.env |= {"UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
    assert project.roadtest("tools", "call", "version").output == "0.5.0\n"
