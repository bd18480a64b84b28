"""What serves by itself, and when that ends."""

import socket
import subprocess
import sys

import pytest
from conftest import Served
from PIL import Image
from report import PROGRAM, Report, wait_until

SHOW = "import numpy as np, voxscope\nview = voxscope.show(np.full((3, 4, 5), 1.5))\n"


def run(*arguments):
    return subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=30
    )


def only_viewer(folder):
    (report,) = wait_until(lambda: list(folder.glob("*.report")))
    return Report(report)


@pytest.mark.parametrize("display", ["", ":none"])
def test_a_file(open_tab, tmp_path, monkeypatch, display):
    monkeypatch.setenv("DISPLAY", display)
    server = Served(tmp_path, ["builtin:ramp"])
    open_tab(server).page.keyboard.press("Control+q")
    assert server.process.wait(30) == 0
    errors = server.process.stderr.read()
    assert "ssh -L" in errors and ("no display" in errors) == bool(display)


def test_the_port_is_optional(tmp_path):
    Served(tmp_path, ["--serve", "builtin:ramp"]).expect("volume.name", "amp")


def test_what_cannot_be_served_ends_at_once(tmp_path):
    (tmp_path / "cut.npy").write_bytes(b"\x93NUMPY\1\0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            ([tmp_path / "missing.nii"], "missing.nii"),
            ([tmp_path / "cut.npy"], "cut.npy"),
            (["--serve", taken.getsockname()[1]], "already in use"),
            (["--serve", 70000], "65535"),
            (["--serve", "--listen", "nowhere"], "no IP address"),
        ]:
            done = run(*arguments)
            assert done.returncode in (1, 2) and cause in done.stderr


def test_a_capture(new_page, tmp_path):
    command = [PROGRAM, "capture", "-o", tmp_path / "a.vxcap", "--", "sh", "-c", "exit 7"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as capturing:
        page = new_page()
        page.goto(capturing.stdout.readline())
        page.wait_for_function("() => !document.querySelector('p').textContent")
        page.keyboard.press("Control+q")
        assert capturing.wait(30) == 7


def test_show_outlives_its_program_for_a_while(open_tab, tmp_path):
    script = tmp_path / "viewer"
    script.write_text(script.read_text().replace("--size", "--idle 0.1 --size"))
    done = subprocess.run(
        [sys.executable, "-c", SHOW + "print(view.url)"], capture_output=True, text=True, check=True
    )
    assert done.stdout in done.stderr and "ssh -L" in done.stderr
    viewer = only_viewer(tmp_path)
    tab = open_tab(viewer, url=done.stdout)
    viewer.expect("status.voxel", "= 1.5")
    tab.page.close()
    wait_until(lambda: not viewer.is_running())


def test_a_scripts_screenshot_leaves_no_server(tmp_path):
    path = tmp_path / "a.png"
    subprocess.run([sys.executable, "-c", f"{SHOW}view.screenshot({str(path)!r})"], check=True)
    assert Image.open(path).size == (1280, 720)
    viewer = only_viewer(tmp_path)
    wait_until(lambda: not viewer.is_running())
    assert viewer.text("status.voxel").endswith("= 1.5")
