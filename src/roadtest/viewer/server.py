"""Serving the viewer on loopback until it is interrupted."""

import os
import socket
import sys
import threading
import webbrowser

from aiohttp import web

from roadtest.core.errors import ConfigError
from roadtest.report import terminal
from roadtest.viewer.app import build_app
from roadtest.viewer.shell import Site

HOST = "127.0.0.1"
DEFAULT_PORT = 7623


def serve(site: Site, start: str, port: int | None, open_browser: bool | None) -> None:
    app = build_app(site)
    with _listen(port) as listener:
        link = f"http://{HOST}:{listener.getsockname()[1]}{start}?token={site.token}"

        def announce(_: object) -> None:
            terminal.show(f"The viewer is at {link}", "Press Ctrl-C to stop it.")
            if open_browser or (open_browser is None and terminal.is_terminal() and _has_screen()):
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

        web.run_app(app, sock=listener, print=announce, access_log=None, shutdown_timeout=1)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = os.strerror(error.errno) if error.errno else error
        raise ConfigError(
            f"Cannot listen on port {port}: {reason}. Choose another with --port."
        ) from error


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    on_linux = sys.platform.startswith("linux")
    return not on_linux or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
