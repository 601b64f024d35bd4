"""`main` for scripts that start a suite themselves. It hands over to the `roadtest` command."""

import subprocess
import sys


def main() -> None:
    arguments = sys.argv[1:] if sys.argv[1:2] == ["init"] else ["run", *sys.argv[1:]]
    sys.exit(subprocess.call([sys.executable, "-m", "roadtest", *arguments]))
