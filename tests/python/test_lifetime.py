"""Neither side may take the other down, hold it up, or leave anything behind."""

import fcntl
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import xdotool
from report import PROGRAM, wait_until

import voxscope

SHOW = "view = voxscope.show(np.full((3, 4, 5), 7.5))\n"


def holds_slots(pid="self"):
    return "voxscope-slot" in Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.parametrize("ending", ["", "raise SystemExit", "import os; os.kill(os.getpid(), 9)"])
def test_the_window_outlives_its_script(desktop, ending):
    done = desktop.run(SHOW + ending)
    assert (done.stdout, done.stderr) == ("", "")
    window = desktop.window()
    window.expect("status.voxel", "= 7.5")
    window.key("f")
    wait_until(lambda: not holds_slots(window.pid))


def test_the_window_holds_none_of_the_programs_files(desktop):
    reader, writer = os.pipe()
    with open(reader) as pipe:
        with open(writer, "w") as end, open(fcntl.fcntl(end, fcntl.F_DUPFD, 50), "w") as passed:
            desktop.run(SHOW, pass_fds=[passed.fileno()])
        assert select.select([pipe], [], [], 10)[0]
    assert desktop.window().is_running()


def test_an_interactive_prompt(desktop):
    lines = f"import numpy as np, voxscope\n{SHOW}view.update(np.full((3, 4, 5), 2.5))\n"
    done = subprocess.run([sys.executable, "-i"], input=lines, capture_output=True, text=True)
    assert done.stdout == "True\n"
    desktop.window().expect("status.voxel", "= 2.5")


@pytest.mark.parametrize("how", ["close", "quit", "crash"])
def test_the_program_outlives_its_window(desktop, ramp, how):
    view = voxscope.show(ramp)
    window = desktop.window()
    window.expect("status.voxel", "= 126")
    if how == "close":
        view.close()
    elif how == "quit":
        window.key("f")
        xdotool("key", "ctrl+q")
    else:
        os.kill(window.pid, signal.SIGKILL)
    wait_until(lambda: not window.is_running() and not holds_slots())
    assert not view.is_open
    assert view.update(ramp) is False


def test_windows_leave_no_files_or_threads(desktop, ramp):
    def held():
        return [len(os.listdir(f"/proc/self/{folder}")) for folder in ("fd", "task")]

    counts = []
    for _ in range(4):
        voxscope.show(ramp).close()
        wait_until(lambda: not holds_slots())
        counts.append(held())
    # The kernel still lists a thread for a moment after it has been joined.
    wait_until(lambda: all(now <= first for now, first in zip(held(), counts[0], strict=True)))


def test_a_stopped_viewer_holds_nothing_up(desktop, ramp):
    view = voxscope.show(ramp)
    window = desktop.window()
    os.kill(window.pid, signal.SIGSTOP)
    for step in range(5000):
        view.update(ramp + step)
    os.kill(window.pid, signal.SIGCONT)
    window.expect("status.voxel", "= 5125")


def test_a_stopped_viewer_holds_up_no_arrays_that_change_their_size(desktop, ramp):
    view = voxscope.show(ramp)
    window = desktop.window()
    window.expect("status.voxel", "= 126")
    os.kill(window.pid, signal.SIGSTOP)
    for step in range(1000):
        view.update(np.full((3, 3, 3 + 40 * (step % 5) ** 2), step, "f4"))
    assert len(os.listdir("/proc/self/fd")) < 100
    os.kill(window.pid, signal.SIGCONT)
    window.expect("status.voxel", "= 999")


def test_a_package_without_its_module_says_so(tmp_path):
    package = Path(voxscope.__file__).parent
    shutil.copytree(package, tmp_path / "voxscope", ignore=shutil.ignore_patterns("*.so", "bin"))
    command = [sys.executable, "-c", "import voxscope"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "compiled module is not built" in done.stderr


def test_a_forked_child_leaves_the_window_alone(desktop):
    done = desktop.run(
        f"""{SHOW}import os, sys, warnings
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    try:
        view.update(np.zeros(3))
    except RuntimeError as error:
        sys.exit(print(error))
os.wait()
print(view.update(np.full((3, 4, 5), 2.5)))"""
    )
    assert "only in the process that made it" in done.stdout
    assert (done.stdout.split()[-1], done.stderr) == ("True", "")
    desktop.window().expect("status.voxel", "= 2.5")


def test_a_viewer_that_cannot_start(desktop, tmp_path):
    viewer = tmp_path / "viewer"
    viewer.write_text(viewer.read_text().replace("--size", "--serve --listen nowhere --size"))
    assert "the viewer could not start: cannot listen" in desktop.run(SHOW).stderr


def test_the_command(desktop):
    def run(*words):
        command = [sys.executable, "-m", "voxscope", *words]
        return subprocess.run(command, capture_output=True, text=True)

    assert run("sample", "builtin:ramp", "--at", "3,2,1").stdout == "123\n"
    assert "only for show()" in run("--live").stderr


def test_cpp_from_the_host(desktop, tmp_path):
    command = [PROGRAM.parent / "programs/show_host", tmp_path / "a.png"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.startswith("voxscope: cannot show nothing: an array of shape")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    desktop.window().expect("status.layer.0", "118")
    desktop.window().expect("status.layer.1", "0")
    for control, text in [
        ("contrast.high", "150"),
        ("contrast.map", "viridis"),
        ("scrub.time", "0.25"),
    ]:
        desktop.window().expect(control, text)
