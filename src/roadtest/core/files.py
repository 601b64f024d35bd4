"""Reading text as people really save it, and writing without leaving half a file."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from roadtest.core import limits
from roadtest.core.errors import ConfigError, StoreError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise ConfigError(
                f"{path} has {size / limits.MB:.0f} MB, over the limit of "
                f"{limit // limits.MB} MB. Split it into smaller files."
            )
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """A user's file in UTF-8, -16 or -32 or Windows-1252, with any line ending turned into LF."""
    try:
        return decode(read_bytes(path, limit))
    except UnicodeError as error:
        raise ConfigError(f"{path} is not a text file. Save it as UTF-8.") from error


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and (head := data[:2048]).count(0) > len(head) / 5:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise
        text = data.decode("cp1252")
    if "\0" in text:
        raise UnicodeError("binary data")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is written in full."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot write {path}: {error.strerror}. Check the free space and the permissions."
        ) from error


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
