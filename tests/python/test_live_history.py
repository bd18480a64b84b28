"""The past of a live array, its first NaN, and the look that a program gives it."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest
from conftest import xdotool
from report import PROGRAM, wait_until

import voxscope


def test_earlier_updates_are_scrubbed_and_compared_while_more_come(desktop, ramp):
    view = voxscope.show(ramp, time=0, history=20)
    for step in range(1, 31):
        view.update(ramp + step, time=step / 4)
    window = desktop.window()
    window.expect("scrub.time", "step 30, t = 7.5")
    window.key("bracketleft", "bracketleft")
    window.expect("status.voxel", "= 154")
    window.click("tab.compare")
    window.click("compare.frame")
    for step in range(31, 100):
        view.update(ramp + step, time=step / 4)
    window.expect("status.timing", "update 99")
    window.expect("scrub.time", "step 28, t = 7")
    window.click("scrub.newest")
    view.update(ramp + 100)
    window.expect("status.layer.0", "226")
    window.expect("status.layer.1", "154")
    window.expect("compare.volume.largest", "72")


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "g", "c8"])
def test_a_suspended_window_rewinds_to_the_first_nan(desktop, ramp, dtype):
    view = voxscope.show(ramp.astype(dtype), name="u", history=5)
    window = desktop.window()
    window.expect("status.voxel", "= 126")
    os.kill(window.pid, signal.SIGSTOP)
    for step in range(1, 600):
        array = (ramp + step).astype(dtype)
        array[1, 2, 3] = np.inf if step == 200 else array[1, 2, 3]
        array[0] = np.nan if step > 200 else array[0]
        view.update(array, time=step / 100)
        assert view.first_bad_update() == (("u", 200, 2) if step >= 200 else None)
    os.kill(window.pid, signal.SIGCONT)
    window.expect("status.voxel", "voxel (3, 2, 1) = inf")
    window.expect("message.0", "step 200, t = 2")
    window.click("message.0.good")
    window.expect("status.voxel", "voxel (3, 2, 1) = 252")
    window.click("scrub.newest")
    window.expect("scrub.time", "step 599")

    view = voxscope.show(ramp.astype(dtype), name="u")
    window.expect("scrub.time", "step 0")
    assert (view.first_bad_update(), window.text("message.0")) == (None, None)


@pytest.mark.parametrize(("has_mask", "wanted"), [(False, "step 2"), (True, "step 4")])
def test_the_window_stays_at_the_first_nan_of_a_slow_run(desktop, ramp, has_mask, wanted):
    ramp[0] = np.nan if has_mask else 0
    view = voxscope.show(ramp, name="u")
    window = desktop.window()
    for step in range(1, 5):
        ramp[1, 2, 3] = np.nan if step >= 2 else 0
        view.update(ramp)
        window.picture(view)
    assert window.text("scrub.time") == wanted
    window.click("scrub.newest")
    view.update(ramp)
    window.expect("scrub.time", "step 5")


def test_a_new_run_is_followed_though_the_last_ended_at_its_first_nan(desktop, ramp):
    view = voxscope.show(ramp, name="u")
    window = desktop.window()
    view.update(ramp * np.nan)
    window.expect("message.0", "step 1")
    view = voxscope.show(ramp, name="u")
    for _ in range(3):
        view.update(ramp)
    window.expect("scrub.time", "step 3")


def test_the_contrast_follows_a_growing_field_unless_it_is_given(desktop, ramp):
    view = voxscope.show(ramp, name="u")
    window = desktop.window()
    view.update(1000 * ramp)
    window.expect("contrast.high", "282000")
    view = voxscope.show(ramp, name="u", contrast=(-1, np.float32(7)), colour_map="viridis")
    view.update(1000 * ramp)
    window.expect("contrast.map", "viridis")
    assert (window.text("contrast.low"), window.text("contrast.high")) == ("-1", "7")
    view = voxscope.show(ramp, name="u", look={"contrast": {"map": "hot"}, "name": "heat"})
    window.expect("contrast.map", "hot")
    assert window.text("contrast.high") == "282"
    with pytest.warns(RuntimeWarning, match="look of u is not used.*viridis"):
        window.picture(voxscope.show(ramp, name="u", colour_map="virids"))


def test_vectors_and_a_scene_that_is_saved_with_its_arrays(desktop, ramp, tmp_path):
    wind = np.asfortranarray(np.stack([ramp, 0 * ramp, ramp * 4 / 3]).astype(">f8"))
    view = voxscope.show(0 * wind, name="../wind", spacing=(1, 2, 3), vectors="arrows")
    view.update(wind)
    window = desktop.window()
    window.expect("status.voxel", "= 210 of (126, 0, 168)")
    assert int(window.text("view.z.vectors")) > 50
    (tmp_path / "a-___wind-step1.npy").write_text("the user's")
    window.key("ctrl+s")
    window.expect("dialog.arrays", ".npy")
    window.key("ctrl+a")
    xdotool("type", tmp_path / "a.json")
    window.key("Return")
    wait_until((tmp_path / "a.json").exists)
    assert (tmp_path / "a-___wind-step1.npy").read_text() == "the user's"
    command = [PROGRAM, "info", tmp_path / "a.json", "--voxel", "4,3,2", "--json"]
    info = json.loads(subprocess.check_output(command))
    assert (info["dims"], info["spacing"], info["voxels"]) == ([9, 7, 5], [1, 2, 3], [210])
