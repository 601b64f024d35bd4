"""The service's logger."""

from roadtest.service.logs import logger

__all__ = ["logger"]
