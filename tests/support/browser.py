import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def launch_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("Chromium is not on PATH; install it or set CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        yield browser
        browser.close()


class Tab:
    """One page for many tests, since each new one starts a process of the browser."""

    def __init__(self, browser):
        self.context = browser.new_context()
        self.context.set_default_timeout(120_000)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("request", lambda sent: sent.url.startswith(self.own) or self.faults.append(sent.url))
        self.faults = []
        self.own = ("data:",)

    def visit(self, address, place=""):
        """Load a page anew. A request to anything but `address`, and what lies below it, is a fault."""
        self.own += (address,)
        self.page.set_viewport_size({"width": 1280, "height": 800})
        self.page.goto(address + place)
        return self.page

    def leave(self):
        """The faults since the last call."""
        self.page.goto("about:blank")
        faults, self.faults, self.own = self.faults, [], ("data:",)
        return faults
