"""Statistics and reports. All of them read the store and nothing else."""

from roadtest.report.files import write_reports
from roadtest.report.summary import Summary, summarize

__all__ = ["Summary", "summarize", "write_reports"]
