"""Options and first steps that commands share, so that they feel the same everywhere."""

import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeVar, cast

import click

if TYPE_CHECKING:
    from roadtest.core.config import Settings
    from roadtest.core.redaction import Redactor
    from roadtest.engine.store import Store

F = TypeVar("F", bound=Callable[..., Any])

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path, resolve_path=True)


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator, listed in this order."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _be_verbose(ctx: click.Context, _: click.Parameter, verbose: bool) -> None:
    if verbose:
        ctx.meta["verbose"] = True
        logging.getLogger("roadtest").setLevel(logging.DEBUG)
        logging.getLogger("roadtest").addHandler(logging.lastResort or logging.NullHandler())
        if logging.lastResort:
            logging.lastResort.setLevel(logging.DEBUG)


verbose_option = click.option(
    "-v", "--verbose", is_flag=True, expose_value=False, callback=_be_verbose,
    help="Show debug output and roadtest's own tracebacks.",
)  # fmt: skip
model_option = click.option("--model", metavar="PROVIDER:NAME", help="The model, or none.")
judge_option = click.option("--judge", metavar="PROVIDER:NAME", help="The judge, if not --model.")
max_cost_option = click.option(
    "--max-cost", type=click.FloatRange(0), metavar="USD", help="Stop once this much is spent."
)
repeat_option = click.option(
    "--repeat", type=click.IntRange(1), metavar="N", help="Run every case N times."
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Send trials to this Dask scheduler, or to `local`."
)
report_options = options(
    click.option("--json", "json_file", type=OUTPUT_FILE, help="Write the results as JSON."),
    click.option("--junit", "junit_file", type=OUTPUT_FILE, help="Write the results as JUnit XML."),
)


def open_project(
    flags: Mapping[str, Any] | None = None, root: Path | None = None
) -> tuple["Settings", "Redactor"]:
    """Load the settings, make the project importable, and keep its secrets off the console."""
    from roadtest.core.config import load_settings
    from roadtest.core.imports import make_importable
    from roadtest.core.redaction import Redactor
    from roadtest.core.secrets import Secrets

    settings = load_settings(root, flags)
    make_importable(settings.root)
    redactor = Redactor(Secrets.load(settings.root, settings.secrets).sensitive())
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        plain = stream.wrapped if isinstance(stream, _Redacting) else stream
        setattr(sys, name, cast(TextIO, _Redacting(plain, redactor)))
    return settings, redactor


def open_store(flags: Mapping[str, Any] | None = None) -> tuple["Settings", "Store"]:
    """For commands that read earlier runs."""
    from roadtest.engine.store import Store

    settings, redactor = open_project(flags)
    return settings, Store.existing(settings.state_dir, redactor)


class _Redacting:
    def __init__(self, wrapped: TextIO, redactor: "Redactor") -> None:
        self.wrapped = wrapped
        self._redactor = redactor

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # click probes for a binary stream this way
            raise TypeError("write() argument must be str")
        clean = self._redactor.text(text)
        try:
            self.wrapped.write(clean)
        except UnicodeEncodeError as error:
            self.wrapped.write(clean.encode(error.encoding, "replace").decode(error.encoding))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)
