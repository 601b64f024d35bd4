"""Makes sure that a browser is there: the system's, Playwright's, or the distribution's."""

import os
import shutil
import subprocess
import sys

from roadtest.devices import find_browser
from roadtest.devices.web.executable import how_to_install

PACKAGES = {
    "apt-get": "apt-get update -qq && apt-get install -y -qq chromium",
    "dnf": "dnf install -y chromium",
    "pacman": "pacman -S --noconfirm chromium",
    "zypper": "zypper install -y chromium",
}


def main() -> None:
    if find_browser():
        return
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    print("No browser found; trying Playwright's Chromium.", flush=True)
    download = [sys.executable, "-m", "playwright", "install", "chromium"]
    subprocess.run([*download, *(["--with-deps"] if as_root else [])], capture_output=True)
    for manager, command in PACKAGES.items():
        if as_root and shutil.which(manager) and not find_browser():
            print("Installing the distribution's Chromium.", flush=True)
            env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
            subprocess.run(command, shell=True, env=env, stdout=subprocess.DEVNULL)
    if not find_browser():
        print(f"UI tests need a browser. {how_to_install('chromium')}", file=sys.stderr)


if __name__ == "__main__":
    main()
