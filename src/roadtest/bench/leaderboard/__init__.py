"""One page that ranks every benchmark run in the store."""

import base64
import io
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from roadtest.bench.leaderboard.plot import plot
from roadtest.bench.leaderboard.standings import Board
from roadtest.core.files import write_file
from roadtest.core.limits import MB
from roadtest.engine.store import Store
from roadtest.report.images import image_file
from roadtest.report.templating import base_css, environment

_EMBEDDED_BYTES = 40 * MB
_PIXELS = 960


def write_leaderboard(store: Store, boards: list[Board], path: Path) -> None:
    pictures = _Pictures(store, path.parent)
    template = environment(Path(__file__).parent).get_template("page.html")
    write_file(
        path, template.render(boards=boards, css=base_css(), plot=plot, picture=pictures.source)
    )


class _Pictures:
    """Screenshots are part of the page until it is as large as a browser likes; then linked."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder
        self._left = _EMBEDDED_BYTES

    def source(self, run: str, name: str) -> str | None:
        from PIL import Image

        if not (path := image_file(self._store.run_folder(run), name)):
            return None
        if self._left > 0:
            with (
                suppress(OSError, ValueError, Image.DecompressionBombError),
                Image.open(path) as image,
            ):
                small = image.convert("RGB")
                small.thumbnail((_PIXELS, _PIXELS))
                small.save(encoded := io.BytesIO(), "JPEG", quality=70)
                self._left -= len(text := base64.b64encode(encoded.getvalue()).decode())
                return f"data:image/jpeg;base64,{text}"
            return None
        try:
            return quote(Path(os.path.relpath(path, self._folder)).as_posix())
        except ValueError:  # on another drive
            return path.as_uri()
