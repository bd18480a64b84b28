"""Random clicks, drags and keys on the real window, which must neither end nor hang.

It takes minutes, so ctest leaves it out. VOXSCOPE_ACTIONS and VOXSCOPE_SEED change the run.
"""

import subprocess
import time

import numpy as np
import pytest
from randomly import act_at_random, waves
from report import wait_until
from stores import describe_pyramid, serving, write_array

import voxscope


class Hands:
    def __init__(self, window):
        self.window = window

    def key(self, name):
        self.window.key(name)

    def move(self, x, y):
        self.window.send("mousemove", x, y)

    def scroll(self, is_up):
        self.window.send("click", "--repeat", 3, "--delay", 5, 4 if is_up else 5)

    def click(self):
        self.window.send("click", "--delay", 0, 1)

    def drag_to(self, x, y, button):
        self.window.send("mousedown", button)
        self.window.send("mousemove", x, y, "mouseup", button)

    def retype(self, text):
        self.window.send("key", "ctrl+a", "type", "--", text)
        self.window.send("key", "Return")


def shake(window, between=lambda step: None):
    act_at_random(window, Hands(window), between)


@pytest.fixture
def open_window(desktop):
    def start(*arguments):
        subprocess.Popen([desktop.folder / "viewer", *arguments])
        window = desktop.window()
        wait_until(lambda: window.text("volume.name"))
        return window

    return start


def test_layers_of_several_cases(tmp_path, open_window):
    for case in range(4):
        np.save(tmp_path / f"scan_{case}.npy", np.stack([waves(case + t) for t in range(5)]))
        np.save(tmp_path / f"mask_{case}.npy", (2 * waves(case)).clip(0).astype("u1"))
    np.save(heat := tmp_path / "heat.npy", np.where(waves(2) > 1, np.nan, waves(3)))
    shake(open_window(tmp_path / "scan_0.npy", tmp_path / "mask_0.npy", heat))


def test_a_pyramid_from_a_slow_server(tmp_path, open_window):
    values = (10000 * (waves(0, 256) + 1)).astype("u2")
    for level in range(3):
        part = values[:: 2**level, :: 2**level, :: 2**level]
        write_array(tmp_path / f"a.zarr/{level}", part, (32, 32, 32))
    describe_pyramid(tmp_path / "a.zarr", 3)
    with serving(tmp_path) as server:
        server.interfere = lambda _: time.sleep(0.05)
        shake(open_window(f"{server.url}/a.zarr", "--cache", "16"))


def test_a_growing_series_with_vectors(tmp_path, open_window):
    def write(step):
        if step % 40 == 0:
            parts = [waves(step / 100 + part, 32) for part in range(3)]
            np.save(tmp_path / f"run/u_{step}.npy", np.stack(parts, -1))
            (tmp_path / f"run/u_{step - 800}.npy").unlink(missing_ok=True)

    (tmp_path / "run").mkdir()
    write(0)
    shake(open_window(tmp_path / "run", "--watch", "--vectors", "arrows"), write)


def test_live_updates(desktop):
    view = voxscope.show(waves(0), history=20)
    view.add((waves(0) > 1).astype("u1"), labels=True)
    window = desktop.window()
    wait_until(lambda: window.text("volume.name"))

    def update(step):
        values = waves(step / 9, 48 if step % 400 < 300 else 31)
        view.update(np.where(values > 1.5, np.nan, values) if step == 100 else values, time=step)

    shake(window, update)
