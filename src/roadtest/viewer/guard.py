"""Who may use the viewer. Any web page can send requests to loopback, so each one is checked."""

import hmac
import re

from aiohttp import web
from aiohttp.typedefs import Handler

from roadtest.viewer.shell import refusal, site

TOKEN_HEADER = "X-Roadtest-Token"

# Any port will do, so that the viewer also works through a forwarded one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@web.middleware
async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):  # another site's name that was pointed at this machine
        return web.Response(status=403, text="The viewer answers only as 127.0.0.1 or localhost.")
    if request.method not in ("GET", "HEAD"):
        if request.headers.get("Origin") != f"http://{host}":
            return refusal(403, "Changes are taken only from the viewer's own pages.")
        token = request.headers.get(TOKEN_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(token, site(request).token.encode()):
            return refusal(403, "To make changes, open the link that `roadtest view` printed.")
    return await handler(request)


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    is_file = isinstance(response, web.FileResponse)
    response.headers.setdefault("Cache-Control", "no-cache" if is_file else "no-store")
