"""Logging in the worker: every record once."""

import logging
import sys


def set_up() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.addFilter(lambda record: not _printed_elsewhere(record, handler))
    logging.basicConfig(level=logging.INFO, handlers=[handler])


def _printed_elsewhere(record: logging.LogRecord, ours: logging.Handler) -> bool:
    """SDKs add a console handler of their own and still pass their records on to the root."""
    logger: logging.Logger | None = logging.getLogger(record.name)
    while logger:
        for handler in logger.handlers:
            console = getattr(handler, "stream", None) in (sys.stdout, sys.stderr)
            if console and handler is not ours and record.levelno >= handler.level:
                return True
        logger = logger.parent
    return False
