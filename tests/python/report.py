"""What tests of the window and of the browser share."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import voxscope

PROGRAM = (Path(voxscope.install_prefix()) / "bin/voxscope").resolve()


def wait_until(condition, complaint=lambda: "", seconds=30):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, complaint()
        time.sleep(0.003)
    return result


class Report:
    """The file that a viewer keeps with --report, named after its process."""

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

    def centre(self, control):
        left, top, width, height = self.controls()[control][0]
        return left + width // 2, top + height // 2

    def is_running(self):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return Path(f"/proc/{self.pid}/stat").read_text().split()[2] != "Z"
        return False


def reporting_viewer(folder):
    """A script that starts voxscope with such a report, and lists its processes in viewer.pids."""
    viewer = folder / "viewer"
    viewer.write_text(
        '#!/bin/sh\necho $$ >>"$0.pids"\n'
        f'exec "{PROGRAM}" "$@" --size 1280,720 --report "${{0%/*}}/$$.report"\n'
    )
    viewer.chmod(0o755)
    return viewer


def kill_viewers(folder):
    for pids in folder.glob("viewer.pids"):
        for pid in pids.read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


@contextlib.contextmanager
def virtual_display(size):
    command = f"Xvfb -displayfd 1 -screen 0 {size}x24 -nolisten tcp -noreset"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
