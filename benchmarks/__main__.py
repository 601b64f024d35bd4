"""`make bench`: run every benchmark, and rewrite the table in the manual."""

import importlib
import os
import platform
import re
from pathlib import Path

from benchmarks.figures import Figure, table

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
BENCHMARKS = ("conversations", "startup", "scale", "ui_step", "bench_overhead", "service_trigger")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.machine()
    return (
        f"Measured on {os.cpu_count()} cores ({processor}), {platform.system()}, "
        f"Python {platform.python_version()}."
    )


def main() -> None:
    # Linux counts a parent's memory toward a new child's peak, so those that report memory come
    # first, and each benchmark is imported only when its turn has come.
    figures: list[Figure] = []
    for name in BENCHMARKS:
        measured = importlib.import_module(f"benchmarks.{name}").measure()
        print(table(measured), end="\n\n", flush=True)
        figures += measured
    text = f"{table(figures)}\n\n{machine()}"
    before, start, rest = PAGE.read_text().partition("<!-- figures -->\n")
    PAGE.write_text(f"{before}{start}{text}\n{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    main()
