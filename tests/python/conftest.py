"""Real windows on a virtual display. Each writes a report of its controls, which tests read."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import voxscope

PROGRAM = (Path(voxscope.install_prefix()) / "bin/voxscope").resolve()


def wait_until(condition, complaint=lambda: "", seconds=30):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, complaint()
        time.sleep(0.01)
    return result


def xdotool(*arguments):
    # Through bash, since it may be a function there.
    subprocess.run(["bash", "-c", 'xdotool "$@"', "-", *map(str, arguments)], check=True)


class Window:
    def __init__(self, report):
        self.report = report
        self.pid = int(report.stem)

    def controls(self):
        rows = (line.split("\t") for line in self.report.read_text().splitlines())
        return {row[0]: ([int(n) for n in row[1:5]], row[5]) for row in rows if len(row) > 5}

    def text(self, control):
        return self.controls().get(control, (None, None))[1]

    def expect(self, control, part):
        """Waits until the window has settled with this in a control's text."""

        def has_it():
            return self.text("settled") == "yes" and part in (self.text(control) or "")

        wait_until(has_it, lambda: f"{control} lacks {part!r}:\n{self.report.read_text()}")

    def send(self, *arguments):
        marks = self.text("marks")
        xdotool(*arguments)
        xdotool("key", "F12")
        wait_until(lambda: self.text("marks") != marks)

    def key(self, *keys):
        # With no window manager, the keys go to the window under the pointer.
        self.send("mousemove", 401, 6, "mousemove", 400, 5, "key", *keys)

    def click(self, control):
        left, top, width, height = self.controls()[control][0]
        self.send("mousemove", left + width // 2, top + height // 2)
        self.send("click", 1)

    def picture(self, view):
        """The pixels of the slice view, once it shows all that has been sent."""
        path = self.report.with_suffix(".png")
        view.screenshot(path)
        left, top, width, height = self.controls()["view.z"][0]
        return np.asarray(Image.open(path), int)[top : top + height, left : left + width]

    def is_running(self):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return Path(f"/proc/{self.pid}/stat").read_text().split()[2] != "Z"
        return False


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
    command = "Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def desktop(display, tmp_path, monkeypatch):
    viewer = tmp_path / "viewer"
    viewer.write_text(
        '#!/bin/sh\necho $$ >>"$0.pids"\n'
        'exec "$PROGRAM" "$@" --size 1280,720 --report "${0%/*}/$$.report"\n'
    )
    viewer.chmod(0o755)
    settings = {"VOXSCOPE_VIEWER": viewer, "PROGRAM": PROGRAM, "XDG_CONFIG_HOME": tmp_path}
    for name, value in {**settings, "DISPLAY": display}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    xdotool("mousemove", 400, 5)  # Off the views, or the status bar would follow it.
    yield Desktop(tmp_path)
    for window in list(voxscope._view._windows):
        window.viewer.close()
    for pids in tmp_path.glob("viewer.pids"):
        for pid in pids.read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


@pytest.fixture
def ramp():
    """Its middle voxel, where the crosshair starts, is (4, 3, 2) and holds 126."""
    return np.arange(5 * 7 * 9, dtype=np.float32).reshape(5, 7, 9) - 31
