"""Listing the desktop's windows, and bringing one to the front."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from roadtest.core.errors import Broken


@dataclass(frozen=True, slots=True)
class Window:
    handle: int | str
    title: str


class X11Windows:
    """Works with a window manager, and without one, as under Xvfb."""

    def list(self) -> list[Window]:
        """The frontmost first."""
        from Xlib import X, display, error  # type: ignore[import-untyped]

        found = []
        with closing(display.Display()) as server:
            for window in self._clients(server):
                with suppress(error.XError):  # it closed meanwhile
                    name = self._property(server, window, "_NET_WM_NAME")
                    title = name.decode(errors="replace") if name else window.get_wm_name()
                    managed = self._property(server, window, "WM_STATE")
                    if title and (managed or window.get_attributes().map_state == X.IsViewable):
                        found.append(Window(window.id, str(title)))
        return found[::-1]

    def focus(self, window: Window) -> None:
        from Xlib import X, display, protocol

        with closing(display.Display()) as server:
            root, target = (
                server.screen().root,
                server.create_resource_object("window", window.handle),
            )
            if self._property(server, root, "_NET_SUPPORTING_WM_CHECK"):
                request = protocol.event.ClientMessage(
                    window=target,
                    client_type=server.intern_atom("_NET_ACTIVE_WINDOW"),
                    data=(32, [2, X.CurrentTime, 0, 0, 0]),
                )
                root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
            else:
                target.configure(stack_mode=X.Above)
                target.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
            server.sync()

    def _clients(self, server: Any) -> Iterator[Any]:
        root = server.screen().root
        if (managed := self._property(server, root, "_NET_CLIENT_LIST_STACKING")) is None:
            return (window for window in root.query_tree().children)
        return (server.create_resource_object("window", handle) for handle in managed)

    def _property(self, server: Any, window: Any, name: str) -> Any:
        found = window.get_full_property(server.intern_atom(name), 0)
        return found.value if found else None


class Win32Windows:
    _TOP, _NEXT, _RESTORE = 0, 2, 9

    def __init__(self) -> None:
        import ctypes

        self._ctypes: Any = ctypes
        self._system = self._ctypes.windll.user32

    def list(self) -> list[Window]:
        found = []
        title = self._ctypes.create_unicode_buffer(512)
        handle = self._system.GetTopWindow(self._TOP)
        while handle:
            if self._system.IsWindowVisible(handle) and self._system.GetWindowTextW(
                handle, title, 512
            ):
                found.append(Window(handle, title.value))
            handle = self._system.GetWindow(handle, self._NEXT)
        return found

    def focus(self, window: Window) -> None:
        if self._system.IsIconic(window.handle):
            self._system.ShowWindow(window.handle, self._RESTORE)
        self._system.SetForegroundWindow(window.handle)


class MacWindows:
    """An application counts as one window, under its name."""

    def list(self) -> list[Window]:
        front = self._script("get name of first process whose frontmost is true")
        names = self._script("get name of every process whose visible is true").split(", ")
        return [Window(name, name) for name in dict.fromkeys([front, *names])]

    def focus(self, window: Window) -> None:
        self._script("set frontmost of process (item 1 of argv) to true", window.title)

    def _script(self, order: str, *arguments: str) -> str:
        script = f'on run argv\ntell application "System Events" to {order}\nend run'
        command = ["osascript", "-e", script, "--", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        if done.returncode:
            raise Broken(
                f"Cannot list windows: {done.stderr.strip()} Allow your terminal under Privacy & "
                "Security, in Accessibility and Automation."
            )
        return done.stdout.strip()


def system_windows() -> X11Windows | Win32Windows | MacWindows:
    systems: dict[str, type[Win32Windows | MacWindows]] = {
        "win32": Win32Windows,
        "darwin": MacWindows,
    }
    return systems.get(sys.platform, X11Windows)()
