"""Rendering the prompts that ship with roadtest, which live in files beside the code."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Template


@cache
def read_template(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip()


def render(path: Path, /, **values: Any) -> str:
    """Render a packaged Jinja2 template. Values are inserted as they are, never evaluated."""
    return _compiled(path).render(values).strip()


@cache
def _compiled(path: Path) -> "Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    return environment.from_string(read_template(path))
