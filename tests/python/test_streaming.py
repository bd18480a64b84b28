"""The window on volumes that are not all there."""

import json
import re
import subprocess
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest
from report import wait_until
from stores import FIXTURES, describe_pyramid, noise, serving, write_array


@pytest.fixture
def start(desktop, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def window_on(*arguments):
        subprocess.Popen([desktop.folder / "viewer", *map(str, arguments)])
        return desktop.window()

    return window_on


def test_input_is_answered_while_a_chunk_hangs_and_the_request_is_then_dropped(start, tmp_path):
    values = noise(3, 64, 64)
    # Too large to be fetched whole, so only the views ask for chunks.
    write_array(tmp_path / "a.zarr", values, (1, 64, 64), (100_001, 64, 64), (49_999, 0, 0))
    dropped = threading.Event()

    def hang(handler):
        if handler.path.endswith("/50001.0.0") and handler.connection.recv(1) == b"":
            dropped.set()
            return True
        return False

    with serving(tmp_path) as server:
        server.interfere = hang
        window = start(f"{server.url}/a.zarr", "--filter", "point")
        window.expect("status.voxel", f"(32, 32, 50000) = {values[1, 32, 32]}")
        assert window.text("histogram.partial")
        window.key("Prior")
        wait_until(lambda: "Loading" in (window.text("view.z.state") or ""))
        wait_until(lambda: window.text("view.covered") == "no")
        assert "(32, 32, 50001) = pending" in window.text("status.voxel")
        window.key("Next", "Next")
        window.expect("status.voxel", f"(32, 32, 49999) = {values[0, 32, 32]}")
        assert dropped.wait(5) and len(server.paths("/50001.0.0")) == 1


def test_a_damaged_chunk_is_marked_and_named_until_it_is_mended(start, tmp_path):
    values = noise(16, 16, 16)
    store = write_array(tmp_path / "a.zarr", values, (8, 8, 8))
    sound = (store / "1.1.1").read_bytes()
    (store / "1.1.1").write_bytes(sound[:-9])
    window = start(store)
    window.expect("message.0", "chunk 1.1.1")
    window.expect("status.voxel", "= unreadable")
    assert window.text("view.covered") == "no"
    (store / "1.1.1").write_bytes(sound)
    window.click("message.0.reload")
    window.key("Escape")  # Which takes the pointer off the view.
    window.expect("status.voxel", f"= {values[8, 8, 8]}")
    assert window.text("message.0") is None and window.text("view.covered") == "yes"


def test_a_watched_store_follows_a_chunk_that_is_rewritten(start, tmp_path):
    store = write_array(tmp_path / "a.zarr/0", np.full((8, 8, 8), 5, "u1"), (8, 8, 8))
    window = start(describe_pyramid(store.parent, 1), "--watch")
    window.expect("status.voxel", "= 5")
    (store / "0.0.0").write_bytes(zlib.compress(bytes([6]) * 512))
    window.expect("status.voxel", "= 6")


def test_channels_and_labels_become_layers(start):
    with serving(FIXTURES / "zarr") as server:
        window = start(f"{server.url}/ome-0.5.zarr")
        window.expect("status.layer.2", "1")
        window.key("Right")
        window.expect("status.layer.2", "2 nucleus")
    assert window.text("status.layer.3") is None


def test_a_scene_asks_before_it_connects_and_keeps_no_credentials(start, tmp_path):
    scene = tmp_path / "scene.json"
    with serving(FIXTURES / "zarr") as server:
        layer = {"source": {"path": f"{server.url}/v2-raw?token=secret"}}
        scene.write_text(json.dumps({"voxscope_scene": 2, "layers": [layer]}))
        window = start(scene)
        window.expect("dialog", "Connect")
        assert not server.requests
        window.click("dialog.connect")
        window.expect("volume.name", "v2-raw")
        assert all(path.endswith("?token=secret") for path in server.paths())
    window.key("ctrl+s")
    window.expect("dialog", "Save")
    window.send("type", str(tmp_path / "saved.json"))
    window.key("Return")
    window.expect("message.0", "Saved")
    for file in (tmp_path / "saved.json", tmp_path / "voxscope/preferences.json"):
        assert f"{server.url}/v2-raw" in file.read_text() and "secret" not in file.read_text()


@pytest.mark.parametrize("levels", [1, 11])
def test_a_store_far_larger_than_memory_scrubs_within_the_budget(start, tmp_path, levels):
    block = noise(128, 128, 128)
    for level in range(levels):
        shape = [100_000 >> level] * 3
        middle = [shape[0] // 2 // 128] * 3
        write_array(tmp_path / f"a.zarr/{level}", block, (128,) * 3, shape, middle)
        # Each of its neighbours costs the cache as much.
        for step in np.ndindex(7, 7, 7):
            key = tmp_path / f"a.zarr/{level}" / ".".join(map(str, np.add(middle, step) - 3))
            if not key.exists():
                key.symlink_to(".".join(map(str, middle)))
    window = start(describe_pyramid(tmp_path / "a.zarr", levels), "--cache", 128, "--view", "four")
    window.expect("status.voxel", f"(50000, 50000, 50000) = {block[80, 80, 80]}")
    assert re.match(r"level \d+$|1 voxel in \d+$", window.text("view.z.state"))
    for keys in (["Next"] * 20, ["plus"] * 50, ["Prior"] * 20, ["Next"] * 20):
        window.key(*keys)
        window.expect("view.covered", "yes")
    assert window.text("view.z.state") is None
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{window.pid}/status").read_text())
    assert int(peak[1]) * 1024 < (128 << 20) + 300e6
