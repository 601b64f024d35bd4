"""Transcripts to and from other tools: JSON Lines and ATIF in, ATIF and CSV out."""

from roadtest.report.interchange.atif_export import export_atif
from roadtest.report.interchange.csv_export import export_csv
from roadtest.report.interchange.importing import import_run

__all__ = ["export_atif", "export_csv", "import_run"]
