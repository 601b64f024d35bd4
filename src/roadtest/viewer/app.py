"""The viewer's pages, put together. A new page is one module in `pages/` and one line here."""

import importlib.util
from pathlib import Path

from aiohttp import web

from roadtest.core import limits
from roadtest.report.templating import TEMPLATES
from roadtest.viewer import guard
from roadtest.viewer.shell import SITE, Site, explain_errors

PAGES = (
    "runs",
    "run",
    "trial",
    "compare",
    "tools",
    "secrets",
)


def build_app(site: Site) -> web.Application:
    app = web.Application(
        middlewares=[guard.admit, explain_errors], client_max_size=limits.FILE_BYTES
    )
    app[SITE] = site
    app.on_response_prepare.append(guard.add_headers)
    for page in PAGES:
        if importlib.util.find_spec(name := f"{__package__}.pages.{page}"):
            app.add_routes(importlib.import_module(name).routes)
    app.router.add_get("/static/base.css", _base_css)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    return app


async def _base_css(_: web.Request) -> web.FileResponse:
    return web.FileResponse(TEMPLATES / "base.css")
