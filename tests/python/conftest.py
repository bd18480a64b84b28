"""Real windows on a virtual display. Each writes a report of its controls, which tests read."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from report import Report, kill_viewers, reporting_viewer, virtual_display, wait_until

import voxscope


def xdotool(*arguments):
    # Through bash, since it may be a function there.
    subprocess.run(["bash", "-c", 'xdotool "$@"', "-", *map(str, arguments)], check=True)


class Window(Report):
    def send(self, *arguments):
        marks = self.text("marks")
        xdotool(*arguments)
        xdotool("key", "--delay", 0, "F12")
        wait_until(lambda: self.text("marks") != marks)

    def key(self, *keys):
        # With no window manager, the keys go to the window under the pointer.
        self.send("mousemove", 401, 6, "mousemove", 400, 5, "key", *keys)

    def click(self, control):
        self.send("mousemove", *self.centre(control))
        self.send("click", "--delay", 0, 1)

    def picture(self, view):
        """The pixels of the slice view, once it shows all that has been sent."""
        path = self.report.with_suffix(".png")
        view.screenshot(path)
        left, top, width, height = self.controls()["view.z"][0]
        return np.asarray(Image.open(path), int)[top : top + height, left : left + width]


class Desktop:
    def __init__(self, folder):
        self.folder = folder

    def windows(self):
        return [Window(report) for report in sorted(self.folder.glob("*.report"))]

    def window(self):
        (only,) = wait_until(self.windows)
        return only

    def run(self, script, **options):
        """A Python script, which has imported NumPy and voxscope."""
        return subprocess.run(
            [sys.executable, "-c", f"import numpy as np, voxscope\n{script}"],
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )


@pytest.fixture(scope="session")
def display():
    if given := os.environ.get("VOXSCOPE_TEST_DISPLAY"):
        yield given
        return
    with virtual_display("1280x720") as made:
        yield made


@pytest.fixture
def desktop(display, tmp_path, monkeypatch):
    settings = {"VOXSCOPE_VIEWER": reporting_viewer(tmp_path), "XDG_CONFIG_HOME": tmp_path}
    for name, value in {**settings, "DISPLAY": display}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    xdotool("mousemove", 400, 5)  # Off the views, or the status bar would follow it.
    yield Desktop(tmp_path)
    for window in list(voxscope._view._windows):
        window.viewer.close()
    kill_viewers(tmp_path)


@pytest.fixture
def ramp():
    """Its middle voxel, where the crosshair starts, is (4, 3, 2) and holds 126."""
    return np.arange(5 * 7 * 9, dtype=np.float32).reshape(5, 7, 9) - 31
