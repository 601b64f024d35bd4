"""Excel workbooks: every visible sheet that has a column of steps."""

import datetime
import io
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl

from roadtest.core import limits
from roadtest.core.errors import ConfigError
from roadtest.core.files import read_bytes
from roadtest.ui.readers.columns import Row, has_header
from roadtest.ui.readers.table import scripts_in_table
from roadtest.ui.script import Script

_UNPACKED_BYTES = 10 * limits.FILE_BYTES


def read(path: Path) -> list[Script]:
    sheets = _opened(path)
    with_steps = {name: rows for name, rows in sheets.items() if has_header(rows)}
    if len(with_steps) < 2:
        return scripts_in_table(next(iter((with_steps or sheets).values()), []))
    return [
        script if script.key or script.name else replace(script, name=name)
        for name, rows in with_steps.items()
        for script in scripts_in_table(rows)
    ]


def text_of(path: Path) -> str:
    rows = (row for sheet in _opened(path).values() for row in sheet)
    return "\n".join(" | ".join(filter(None, row.cells)) for row in rows)


def _opened(path: Path) -> dict[str, list[Row]]:
    content = io.BytesIO(read_bytes(path))
    try:
        return _sheets(content)
    except ConfigError:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and ZIP readers raise
        raise ConfigError(
            f"it is not an Excel workbook, or is damaged or has a password ({error}). "
            "Save it again as .xlsx."
        ) from error


def _sheets(content: io.BytesIO) -> dict[str, list[Row]]:
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > _UNPACKED_BYTES:
            raise ConfigError(
                f"it unpacks to more than {_UNPACKED_BYTES // limits.MB} MB. Split the workbook."
            )
    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # exporters state wrong ones
                cells = enumerate(sheet.iter_rows(values_only=True), 1)
                rows = [Row(n, list(map(_text, row))) for n, row in cells if any(map(_text, row))]
                width = max((len(row.cells) for row in rows), default=0)
                for row in rows:
                    row.cells.extend([""] * (width - len(row.cells)))
                sheets[sheet.title] = rows
    return {name: rows for name, rows in sheets.items() if rows}


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value).replace("_x000D_", "")
