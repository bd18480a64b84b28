"""`voxscope stats`, beside NumPy."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from report import PROGRAM

SHARED = Path(__file__).parents[3] / "shared"


def run(*arguments):
    return subprocess.run([PROGRAM, "stats", *map(str, arguments)], capture_output=True, text=True)


def stats(*arguments):
    finished = run(*arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def write_nrrd(path, voxels, axes=None, origin=(0, 0, 0)):
    def vector(numbers):
        return "({:.17g},{:.17g},{:.17g})".format(*numbers)

    columns = np.eye(3) if axes is None else axes.T
    header = (
        f"NRRD0004\ntype: {dict(f='double', i='int32')[voxels.dtype.kind]}\ndimension: 3\n"
        f"sizes: {' '.join(map(str, voxels.shape[::-1]))}\nspace: right-anterior-superior\n"
        f"space directions: {' '.join(map(vector, columns))}\nspace origin: {vector(origin)}\n"
        "endian: little\nencoding: raw\n\n"
    )
    path.write_bytes(header.encode() + voxels.tobytes())
    return path


def expect(row, values, voxel_volume=1.0):
    finite = values[np.isfinite(values)]
    wanted = {
        "voxels": values.size,
        "volume": values.size * voxel_volume,
        "mean": finite.mean(),
        "std": finite.std(),
        "min": finite.min(),
        "max": finite.max(),
        "nan_count": np.isnan(values).sum(),
    }
    assert {key: float(row[key]) for key in wanted} == pytest.approx(wanted, rel=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_each_voxel_takes_the_nearest_label_of_a_turned_or_reordered_grid(tmp_path, seed):
    random = np.random.default_rng(seed)
    values = random.normal(1000, 3, (14, 15, 16))
    values[random.random(values.shape) < 0.02] = np.nan
    labels = random.choice(np.array([0, 1, 2, -7, 2**24 + 1], "i4"), (7, 8, 9))
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0] * [1.3, 2, 1.7]
    if seed >= 4:
        axes = random.permutation(np.eye(3)) * random.choice([-1, 1], 3) * [1.13, 2, 1.7]
    origin = np.array([6.01, 7.01, 9.01]) - axes @ [4, 4, 3]
    found = stats(
        write_nrrd(tmp_path / "values.nrrd", values, np.diag([0.8, 1, 1.5])),
        "--labels",
        write_nrrd(tmp_path / "labels.nrrd", labels, axes, origin),
    )
    world = np.indices(values.shape)[::-1].reshape(3, -1).T * [0.8, 1, 1.5]
    index = np.floor((world - origin) @ np.linalg.inv(axes).T + 0.5).astype(int)
    inside = np.all((index >= 0) & (index < [9, 8, 7]), axis=1)
    nearest = labels[tuple(index[inside].T[::-1])]
    assert [row["label"] for row in found["labels"]] == [-7, 1, 2, 2**24 + 1]
    for row in found["labels"]:
        expect(row, values.ravel()[inside][nearest == row["label"]], 1.2)
    expect(stats(tmp_path / "values.nrrd")["all"], values, 1.2)


@pytest.mark.parametrize(("size", "offset"), [(1, 0), (1, 2**50), (2.0**1000, 0), (2.0**-1000, 0)])
def test_values_of_any_size_keep_their_deviation(tmp_path, size, offset):
    values = np.random.default_rng(2).integers(0, 99, (3, 5, 23))
    np.save(tmp_path / "a.npy", values * float(size) + offset)
    found = stats(tmp_path / "a.npy")["all"]
    assert found["std"] / size == pytest.approx(values.std(), rel=1e-5)
    assert found["mean"] / size == pytest.approx(values.mean() + offset, rel=1e-12)


def test_a_box_and_a_sphere(tmp_path):
    values = np.random.default_rng(1).random((9, 10, 11))
    path = write_nrrd(tmp_path / "a.nrrd", values, np.diag([1, 1, 2.0]))
    found = stats(path, "--box", "8,2,3,1,40,5", "--sphere", "9,4,4,3")
    expect(found["box"], values[3:6, 2:, 1:9], 2)
    z, y, x = np.indices(values.shape)
    expect(found["sphere"], values[(x - 9) ** 2 + (y - 4) ** 2 + (2 * z - 8) ** 2 <= 9], 2)


def test_names_in_a_csv_file_stay_text(tmp_path):
    names = ["=cmd|calc", "+1", "-2", "@SUM(A1)", "left,lobe", "Ünï"]
    table = tmp_path / "names.txt"
    table.write_text("".join(f"{label} {name}\n" for label, name in enumerate(names, 1)))
    np.save(tmp_path / "labels.npy", np.arange(8, dtype="f4").reshape(2, 2, 2))
    run(tmp_path / "labels.npy", "--names", table, "-o", tmp_path / "out.csv")
    with open(tmp_path / "out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [f"'{name}" for name in names[:4]] + names[4:] + [""]
    expect(rows[2], np.array([3.0]))


def test_labels_that_cannot_be_right_are_refused(tmp_path):
    np.save(values := tmp_path / "values.npy", np.ones((4, 4, 4)))
    np.save(other := tmp_path / "other.npy", np.ones((4, 4, 5)))
    np.save(blurred := tmp_path / "blurred.npy", np.full((4, 4, 4), 0.5))
    here = write_nrrd(tmp_path / "here.nrrd", np.ones((4, 4, 4)))
    far = write_nrrd(tmp_path / "far.nrrd", np.ones((4, 4, 4)), origin=(90, 0, 0))
    for first, second, cause in [
        (values, other, "voxel by voxel"),
        (values, blurred, "0.5"),
        (here, far, "do not overlap"),
        (values, tmp_path / "absent.npy", "absent.npy"),
    ]:
        finished = run(first, "--labels", second)
        assert (finished.returncode, finished.stdout) == (1, "") and cause in finished.stderr
    assert stats(here, "--labels", far, "--by-index")["labels"][0]["voxels"] == 64


def test_a_public_atlas_gives_its_known_figures():
    known = SHARED / "layers/AllenAtlas-on-ch2.json"
    if not known.exists():
        pytest.skip("the public atlas is not beside the checkout")
    scan, atlas = SHARED / "volumes/nifti/ch2.nii.gz", SHARED / "layers/AllenAtlas.nii.gz"
    rows = stats(scan, "--labels", atlas)["labels"]
    for row, wanted in zip(rows, json.loads(known.read_text()), strict=True):
        assert {key: row[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)


def surface_of(mask):
    padded = np.pad(mask, 1)
    sides = [np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for step in (1, -1)]
    return np.argwhere(mask & ~np.all(sides, 0))[:, ::-1]


def expect_scores(row, own, other, axes):
    both = (own & other).sum()
    assert (row["voxels"], row["against_voxels"]) == (own.sum(), other.sum())
    assert row["dice"] == pytest.approx(2 * both / (own.sum() + other.sum()), rel=1e-12)
    assert row["iou"] == pytest.approx(both / (own | other).sum(), rel=1e-12)
    if not (own.any() and other.any()):
        assert row["hausdorff95"] is None
        return
    distances = np.linalg.norm((surface_of(own)[:, None] - surface_of(other)) @ axes.T, axis=2)
    wanted = max(np.percentile(distances.min(side), 95) for side in (0, 1))
    assert row["hausdorff95"] == pytest.approx(wanted, rel=1e-9)


def balls(*centres):
    z, y, x = np.mgrid[:12, :16, :20]
    labels = np.zeros(x.shape, "i4")
    for label, (a, b, c) in centres:
        labels[(x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2 < 20] = label
    return labels


def test_scores_hold_on_a_finer_and_mirrored_grid(tmp_path):
    axes = np.array([[0.8, 0.1, 0], [0, 1.1, 0], [0, 0.2, 2.5]])
    own = balls((1, (5, 5, 5)), (2, (14, 10, 9)), (3, (15, 2, 1)))
    other = balls((1, (6, 7, 5)), (2, (14, 10, 9)), (9, (3, 13, 9)))
    fine = other.repeat(3, 2)[..., ::-1].copy()
    scan = write_nrrd(tmp_path / "scan.nrrd", np.random.default_rng(1).random(own.shape), axes)
    a = write_nrrd(tmp_path / "a.nrrd", own, axes)
    b = write_nrrd(tmp_path / "b.nrrd", fine, axes * [-1 / 3, 1, 1], axes[:, 0] * (19 + 1 / 3))
    for files in ([scan, "--labels", a], ["--labels", a], [a]):
        rows = stats(*files, "--against", b)["labels"]
        assert [row["label"] for row in rows] == [1, 2, 3, 9]
        for row in rows:
            expect_scores(row, own == row["label"], other == row["label"], axes)
    assert run(scan, "--labels", a, "--against", b, "-o", tmp_path / "a.csv").returncode == 0
    table = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["dice"]) for row in table] == [row["dice"] for row in rows]
    assert table[2]["hausdorff95"] == ""


def test_a_cropped_segmentation_is_scored_against_all_of_the_other(tmp_path):
    own, other = balls((1, (9, 8, 6))), balls((1, (5, 6, 6)))
    a = write_nrrd(tmp_path / "a.nrrd", own[2:11, 4:13, 5:14].copy(), origin=(5, 4, 2))
    b = write_nrrd(tmp_path / "b.nrrd", other)
    expect_scores(
        stats("--labels", a, "--against", b)["labels"][0], own == 1, other == 1, np.eye(3)
    )


def test_every_row_has_numpys_median_and_percentiles(tmp_path):
    values = np.random.default_rng(2).lognormal(0, 3, (30, 40, 50))
    values[3, 4] = np.nan
    labels = (np.arange(values.size).reshape(values.shape) // 25_000).astype("i4")
    scan, mask = write_nrrd(tmp_path / "a.nrrd", values), write_nrrd(tmp_path / "b.nrrd", labels)
    asked = ["--percentiles", "5,95,0.1"]
    rows = stats(scan, "--labels", mask, *asked)["labels"]
    for row, part in (
        (stats(scan, *asked)["all"], values),
        (stats(scan, "--box", "1,2,3,9,9,9", *asked)["box"], values[3:10, 2:10, 1:10]),
        *((row, values[labels == row["label"]]) for row in rows),
    ):
        assert row["median"] == pytest.approx(np.nanmedian(part), rel=1e-14)
        assert row["percentiles"] == pytest.approx(np.nanpercentile(part, [5, 95, 0.1]), rel=1e-12)
    assert "percentiles" not in stats(scan)["all"]
    assert run(scan, "--percentiles", "101").returncode == 2
