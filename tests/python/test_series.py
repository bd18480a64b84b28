"""Folders, globs and lists as one series, and the times in files, on the command line."""

import csv
import json
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image
from report import PROGRAM

STEPS = [0, 5, 100]


def run(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)


def json_of(*arguments):
    finished = run(*arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def field(step):
    return np.arange(5 * 6 * 7, dtype="f4").reshape(5, 6, 7) + 1000 * step


def vti(array, time=None):
    extent = " ".join(f"0 {length - 1}" for length in array.shape[::-1])
    stamp = f'<DataArray type="Float64" Name="TimeValue" format="ascii">{time}</DataArray>'
    return (
        f'<VTKFile type="ImageData"><ImageData WholeExtent="{extent}">'
        + ("" if time is None else f"<FieldData>{stamp}</FieldData>")
        + f'<Piece Extent="{extent}"><PointData><DataArray type="Float32" Name="u" format="ascii">'
        + " ".join(map(str, array.ravel()))
        + "</DataArray></PointData></Piece></ImageData></VTKFile>"
    )


def write_steps(folder, ending=".npy", make=field):
    folder.mkdir(exist_ok=True)
    for step in STEPS:
        path, array = folder / f"u_{step}{ending}", make(step)
        if ending == ".npy":
            np.save(path, array)
        elif ending == ".vti":
            path.write_text(vti(array, step / 4))
        elif ending == ".tif":
            first, *rest = map(Image.fromarray, array)
            first.save(path, save_all=True, append_images=rest)
        else:
            array.tofile(path)
    (folder / "log_1.txt").write_text("no volume")
    return folder


@pytest.mark.parametrize("ending", [".npy", ".vti", ".tif", ".raw"])
def test_a_folder_or_a_glob_is_one_series_in_numeric_order(tmp_path, ending):
    folder = write_steps(tmp_path / "run [1]", ending)
    layout = ["--dims", "7,6,5", "--dtype", "float32"] * (ending == ".raw")
    expanded = [] if ending == ".tif" else [sorted(folder.glob("u_*"))]
    for paths in [[folder], [folder / f"u_*{ending}"], *expanded]:
        for frame, step in enumerate(STEPS):
            info = json_of("info", *paths, *layout, "--frame", frame, "--voxel", "1,2,3")
            assert (info["dims"], info["frames"], info["steps"]) == ([7, 6, 5], 3, STEPS)
            assert (info["frame"], info["voxels"]) == (frame, [field(step)[3, 2, 1]])
            assert info["time"] == (step / 4 if ending == ".vti" else None)
    assert "no frame 3; they run from 0 to 2" in run("info", folder, *layout, "--frame", 3).stderr


def test_a_folder_of_unlike_volumes_is_no_series(tmp_path):
    for name in ["t1.npy", "flair.npy"]:
        np.save(tmp_path / name, field(0))
    assert run("info", tmp_path).returncode == 1


def test_each_step_may_have_a_folder_and_a_short_axis_is_a_vector(tmp_path):
    for step in STEPS:
        (tmp_path / f"step{step}").mkdir()
        np.save(tmp_path / f"step{step}/v.npy", np.stack([field(step), -field(step)]))
    info = json_of("info", tmp_path / "step*/v.npy", "--frame", 2, "--component", 1)
    assert (info["frames"], info["components"], info["max"]) == (3, 2, -100_000)


def test_a_pvd_gives_the_order_and_the_times(tmp_path):
    folder = write_steps(tmp_path / "out", ".vti")
    times = {100: 0.5, 0: 1.5, 5: 4}
    entries = [f'<DataSet timestep="{t}" file="out/u_{step}.vti"/>' for step, t in times.items()]
    # It has not been closed, as while the solver runs.
    (tmp_path / "a.pvd").write_text('<VTKFile type="Collection"><Collection>' + "\n".join(entries))
    info = json_of("info", tmp_path / "a.pvd")
    assert (info["times"], info["min"]) == ([0.5, 1.5, 4], 100_000)
    (tmp_path / "b.pvd").write_text('<VTKFile><Collection><DataSet file="builtin:ramp"/>')
    command = [PROGRAM, "info", "b.pvd"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 1
    (folder / "u_5.vti").unlink()
    assert "u_5.vti" in run("info", tmp_path / "a.pvd", "--frame", 2).stderr


def test_a_step_of_another_shape_is_named_and_no_step_is_overwritten(tmp_path):
    folder = write_steps(tmp_path / "run")
    assert run("slice", folder, "-o", folder / "u_100.npy").returncode == 1
    assert np.array_equal(np.load(folder / "u_100.npy"), field(100))
    np.save(folder / "u_5.npy", np.zeros((5, 6, 8)))
    for arguments in [("info", "--frame", 1), ("stats", "--over-time")]:
        finished = run(arguments[0], folder, *arguments[1:])
        assert finished.returncode == 1
        assert "u_5.npy: it is 8×6×5 float64, and the first step is 7×6×5" in finished.stderr


def nifti(path, array, step, first, unit_code):
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 4, *array.shape[::-1], 1, 1, 1)
    struct.pack_into("<2h", header, 70, 16, 32)
    struct.pack_into("<9f", header, 76, 1, 1, 1, 1, step, 0, 0, 0, 352)
    struct.pack_into("<B12xf", header, 123, 2 + unit_code, first)
    header[344:347] = b"n+1"
    path.write_bytes(header + array.tobytes())
    return path


def test_a_files_own_times(tmp_path):
    array = np.stack([field(step) for step in STEPS])
    info = json_of("info", nifti(tmp_path / "a.nii", array, 0.72, 10, 8))
    assert (info["times"], info["time_unit"]) == (pytest.approx([10, 10.72, 11.44], 1e-15), "s")
    assert json_of("info", nifti(tmp_path / "b.nii", array, 1, 0, 0))["times"] is None
    assert json_of("info", tmp_path / "a.nii", "--axes", "czyx")["times"] is None
    header = "NRRD0004\ntype: float\ndimension: 4\nsizes: 7 6 5 3\nendian: little\nencoding: raw\n"
    header += 'kinds: space space space time\nspacings: 1 1 1 40\nunits: "" "" "" "msec"\n\n'
    (tmp_path / "a.nrrd").write_bytes(header.encode() + array.tobytes())
    info = json_of("info", tmp_path / "a.nrrd")
    assert (info["times"], info["time_unit"]) == ([0, 40, 80], "ms")


def test_means_over_time_equal_numpys_for_a_folder_and_a_4d_file(tmp_path):
    array = np.stack([np.sin(field(step)) for step in STEPS])
    labels = (np.arange(210).reshape(5, 6, 7) % 3).astype("u1")
    np.save(tmp_path / "labels.npy", labels)
    folder = write_steps(tmp_path / "run", ".vti", lambda step: np.sin(field(step)))
    whole = nifti(tmp_path / "a.nii", array, 2, 0, 16)
    for path, times in [(folder, [0, 1.25, 25]), (whole, [0, 2, 4])]:
        found = json_of("stats", path, "--over-time", "--box", "1,1,1,3,4,2")
        assert found["times"] == times
        wanted = array[:, 1:3, 1:5, 1:4].mean((1, 2, 3), "f8")
        assert found["curves"][0]["mean"] == pytest.approx(wanted, 1e-9)
        found = json_of("stats", path, "--over-time", "--labels", tmp_path / "labels.npy")
        assert [curve["label"] for curve in found["curves"]] == [1, 2]
        wanted = array[:, labels == 2].mean(1, "f8")
        assert found["curves"][1]["mean"] == pytest.approx(wanted, 1e-9)
    assert run("stats", folder, "--over-time", "-o", tmp_path / "a.csv").returncode == 0
    head, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert head == ["frame", "u_*.vti in all", "step", "time"]
    wanted = [[i, array[i].mean(dtype="f8"), step, step / 4] for i, step in enumerate(STEPS)]
    assert np.array(rows, float) == pytest.approx(np.array(wanted), 1e-9)


def test_labels_may_be_a_series_too_and_diff_reads_every_step(tmp_path):
    folder = write_steps(tmp_path / "run")
    masks = write_steps(tmp_path / "masks", make=lambda step: (field(0) == step).astype("u1"))
    found = json_of("stats", folder, "--over-time", "--labels", masks)
    assert found["curves"][0]["mean"] == [1001 * step for step in STEPS]
    other = write_steps(tmp_path / "other", make=lambda step: field(step) + 2 * (step == 5))
    found = json_of("diff", folder, other)
    assert (found["largest"], found["frame"], found["differing"]) == (2, 1, 210)


def test_a_movie_of_a_series_has_each_step_and_its_stamp(tmp_path):
    folder = write_steps(tmp_path / "run", ".vti", lambda step: np.full((5, 6, 7), step))
    options = ["--movie", "time", "--size", "400,300", "--window", "0,255", "--no-letters"]
    options += ["--no-scale-bar", "--no-colour-bar"]
    assert run("figure", folder, *options, "-o", tmp_path / "a.png").returncode == 0
    pictures = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("a-*.png"))]
    assert [picture[140, 200, 0] for picture in pictures] == STEPS
    assert len({picture[-19:].tobytes() for picture in pictures}) == 3
    run("figure", folder, *options, "--no-time-stamp", "-o", tmp_path / "a.png")
    assert not np.asarray(Image.open(tmp_path / "a-0000.png")).any()


def test_a_figure_draws_vectors_or_says_why_not(tmp_path):
    np.save(tmp_path / "v.npy", np.stack([np.ones((20, 30)), np.zeros((20, 30))], -1))
    np.save(tmp_path / "u.npy", np.arange(600.0).reshape(20, 30))
    options = ["--vectors", "streamlines", "--size", "400,300", "-o", tmp_path / "a.png"]
    assert run("figure", tmp_path / "u.npy", tmp_path / "v.npy", *options).returncode == 0
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png"), int).transpose(2, 0, 1)
    is_yellow = red - blue > 80
    assert (is_yellow.sum(1) > 250).sum() > 5 and is_yellow.sum(0).max() < 150
    assert "two or three components" in run("figure", tmp_path / "u.npy", *options).stderr
