"""The entry point of the process that a cluster's worker starts for a run."""

import sys
from pathlib import Path

from roadtest import compat
from roadtest.engine.cluster.host import serve

if __name__ == "__main__":
    compat.install()
    serve(Path(sys.argv[1]))
