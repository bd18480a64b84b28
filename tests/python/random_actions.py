"""Random clicks, drags and keys on the real window, which must neither end nor hang.

It takes minutes, so ctest leaves it out. VOXSCOPE_ACTIONS and VOXSCOPE_SEED change the run.
"""

import os
import random
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from report import wait_until
from stores import describe_pyramid, serving, write_array

import voxscope

ACTIONS = int(os.environ.get("VOXSCOPE_ACTIONS", 3400))
SEED = int(os.environ.get("VOXSCOPE_SEED", 1))
KEYS = (
    "1 2 3 4 5 6 7 a b c f g h i j l m n o p r s t v w x y z space plus minus Prior Next Home End "
    "Left Right Up Down bracketleft bracketright Escape F5 ctrl+z ctrl+z ctrl+y ctrl+Left "
    "ctrl+Right ctrl+g ctrl+f"
)
NUMBERS = ["0", "1", "2", "7", "-3", "0.5", "100", "1e9", "1e-30", "nan", "3 4 5"]
# These would write files, end the run, or leave the data that it is about.
AVOIDED = ("dialog", "menu.file", "menu.lessons", "layers.remove", "welcome")


def act(window, choose):
    controls = window.controls()
    areas = {name: area for name, (area, _) in controls.items() if min(area[2:]) > 0}
    views = [name for name in areas if name.startswith(("view.", "tile."))]

    def somewhere(names):
        left, top, width, height = areas[choose.choice(names)]
        return "mousemove", left + choose.randrange(width), top + choose.randrange(height)

    kind = choose.random()
    if "dialog" in controls:
        window.key("Escape")
    elif kind < 0.35 or not views:
        window.key(choose.choice(KEYS.split()))
    elif kind < 0.55:
        window.send(*somewhere(views))
        if kind < 0.42:
            window.send("click", "--repeat", 3, "--delay", 5, choose.choice([4, 5]))
        else:
            button = choose.choice([1, 1, 2, 3])
            window.send("mousedown", button)
            window.send(*somewhere(views), "mouseup", button)
    else:
        window.send(*somewhere([name for name in areas if not name.startswith(AVOIDED)]))
        window.send("click", 1)
        if kind > 0.88 and "dialog" not in window.controls():
            window.send("key", "ctrl+a", "type", "--", choose.choice(NUMBERS))
            window.send("key", "Return")


def shake(window, between=lambda step: None):
    choose = random.Random(SEED)
    process = Path(f"/proc/{window.pid}")
    for step in range(ACTIONS):
        between(step)
        act(window, choose)
        if (step + 1) % max(ACTIONS // 10, 1) == 0:
            private = (process / "status").read_text().split("RssAnon:")[1].split()[0]
            files, threads = (len(os.listdir(process / part)) for part in ("fd", "task"))
            print(f"{step + 1}: {private} kB, {files} files, {threads} threads", flush=True)
    assert window.is_running()


@pytest.fixture
def open_window(desktop):
    def start(*arguments):
        subprocess.Popen([desktop.folder / "viewer", *arguments])
        window = desktop.window()
        wait_until(lambda: window.text("volume.name"))
        return window

    return start


def waves(phase, side=48):
    z, y, x = np.ogrid[:side, :side, :side]
    return (np.sin(x / 5 + phase) * np.cos(y / 7) + z / side).astype("f4")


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
