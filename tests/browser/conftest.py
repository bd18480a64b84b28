"""A real browser, on servers that have no display."""

import io
import os
import shutil
import subprocess
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from report import Report, kill_viewers, reporting_viewer, wait_until


class Served(Report):
    """A running server. `url` has the key."""

    def __init__(self, folder, arguments):
        self.process = subprocess.Popen(
            [os.environ["VOXSCOPE_VIEWER"], *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=folder,
        )
        super().__init__(folder / f"{self.process.pid}.report")
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        self.port, self.key = urlsplit(self.url).port, urlsplit(self.url).fragment
        wait_until(self.report.exists)


class Tab:
    """Each action waits until the server has taken it."""

    def __init__(self, page, server, density):
        self.page, self.server, self.density = page, server, density

    def until(self, condition, complaint=lambda: ""):
        """Playwright takes events only while it is called."""
        return wait_until(lambda: self.page.wait_for_timeout(5) or condition(), complaint)

    def wait_until_taken(self):
        marks = self.server.text("marks")
        self.page.keyboard.press("F12")
        self.until(lambda: self.server.text("marks") != marks)

    def settle(self):
        self.wait_until_taken()
        self.server.expect("settled", "yes")

    def wait_for_frames(self):
        self.page.wait_for_function(
            "() => document.querySelector('canvas:not(.stale)')?.width"
            " === Math.round(innerWidth * devicePixelRatio)"
        )
        self.settle()

    def place(self, control):
        return [n / self.density for n in self.server.centre(control)]

    def click(self, control):
        self.page.mouse.click(*self.place(control))
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def pixels(self):
        """As they are on the screen."""
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), int)


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not installed"
    with sync_playwright() as playwright:
        # Playwright at times loses a frame that moves to another process, as a notebook's does.
        options = ["--disable-site-isolation-trials"]
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture(autouse=True)
def no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("VOXSCOPE_VIEWER", str(reporting_viewer(tmp_path)))
    yield
    kill_viewers(tmp_path)


@pytest.fixture
def serve(tmp_path):
    return lambda *arguments: Served(tmp_path, [*arguments, "--serve", 0])


@pytest.fixture
def new_page(chromium):
    contexts, errors = [], []

    def make(size=(1280, 720), density=1):
        contexts.append(
            chromium.new_context(
                viewport={"width": size[0], "height": size[1]},
                device_scale_factor=density,
                permissions=["clipboard-read", "clipboard-write"],
            )
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: "/lab" in page.url or errors.append(error))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def open_tab(new_page):
    def make(server, size=(1280, 720), density=1, url=None):
        tab = Tab(new_page(size, density), server, density)
        tab.page.goto(url or server.url)
        tab.wait_for_frames()
        return tab

    return make
