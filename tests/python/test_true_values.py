"""What the commands say and write is what the files hold, to the last digit."""

import gzip
import json
import struct

import numpy as np
import pytest
from PIL import Image
from stores import FIXTURES, info, noise, refusal, voxscope, write_array

ORDINARY = FIXTURES / "ordinary-files"


def save(path, array):
    np.save(path, array)
    return path


def stats(*arguments):
    done = voxscope("stats", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"said": done.stderr}


def rows(found, *keys):
    return [tuple(row[key] for key in keys) for row in found["labels"]]


def write_nrrd(path, voxels, fields):
    header = f"NRRD0004\ntype: uchar\ndimension: {voxels.ndim}\nencoding: raw\n"
    header += f"sizes: {' '.join(map(str, voxels.shape[::-1]))}\n{fields}\n\n"
    path.write_bytes(header.encode() + voxels.astype("u1").tobytes())
    return path


def placed_at(x):
    return f"space: RAS\nspace directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: ({x},0,0)"


@pytest.mark.parametrize("is_in_chunks", [False, True])
def test_info_says_what_its_figures_cover(tmp_path, is_in_chunks):
    series = np.ones((3, 2, 5, 6, 7), "f4")
    series[2, 1, 4, :2] = np.nan
    series[1, 0, 0, 0, 0] = -8
    path = save(tmp_path / "a.npy", series)
    if is_in_chunks:
        path = write_array(tmp_path / "a.zarr", series, (2, 1, 4, 4, 4), first=(0,) * 5)
    found = info(path, "--axes", "tczyx")
    assert (found["min"], found["nan_count"], found["frame"], found["component"]) == (1, 0, 0, 0)
    assert (found["whole"]["min"], found["whole"]["nan_count"]) == (-8, 14)
    assert found["whole"]["mean"] == pytest.approx(np.nanmean(series))
    text = voxscope("info", path, "--axes", "tczyx").stdout
    assert "0 infinite, in frame 0, component 0" in text and "14 NaN" in text


@pytest.mark.parametrize(
    ("dtype", "start"),
    [("f8", 1 + 2**-40), ("f8", 1e300), ("f8", 1e-300), ("i8", -(2**62)), ("u8", 2**64 - 999)]
    + [("i4", 2**30 + 1), ("u4", 2**32 - 999), (">f8", 0.1)],
)
@pytest.mark.parametrize("is_in_chunks", [False, True])
def test_a_slice_keeps_every_digit(tmp_path, dtype, start, is_in_chunks):
    steps = np.arange(60).reshape(3, 4, 5).astype(dtype)
    values = (steps * start if "f" in dtype else steps + np.array(start, dtype)).astype(dtype)
    path = save(tmp_path / "a.npy", values)
    if is_in_chunks:
        path = write_array(tmp_path / "a.zarr", values, (2, 2, 2))
    for options, wanted in [
        (["--axis", "y", "--index", 2], values[:, 2]),
        (["--index", 1, "--slab", 3, "--slab-mode", "maximum"], values.max(0)),
    ]:
        done = voxscope("slice", path, *options, "-o", tmp_path / "out.npy")
        assert (done.returncode, done.stderr) == (0, "")
        assert np.load(tmp_path / "out.npy").tolist() == wanted.tolist()
    assert info(path)["max"] == values.max().item()


@pytest.mark.parametrize("factor", [2.0**900, 2.0**-900])
@pytest.mark.parametrize("command", ["figure", "render"])
def test_doubles_beyond_float32_look_like_any_others(tmp_path, command, factor):
    values = np.random.default_rng(1).random((9, 10, 11))
    pictures = []
    for scale in (1, factor):
        path = save(tmp_path / "a.npy", values * scale)
        options = ["--no-colour-bar"] if command == "figure" else ["--mode", "mip"]
        done = voxscope(command, path, *options, "--size", "99,99", "-o", tmp_path / "a.png")
        assert done.returncode == 0, done.stderr
        pictures.append(np.asarray(Image.open(tmp_path / "a.png"), int))
    assert np.ptp(pictures[0]) > 100 and np.abs(pictures[0] - pictures[1]).max() <= 1
    fetched = json.loads(voxscope("sample", path, "--at", "1.5,2.5,3.5", "--json").stdout)
    assert fetched["real_value"] == values[3, 2, 1] * factor


def test_labels_that_differ_only_in_their_last_bit_stay_apart(tmp_path):
    labels = np.zeros((2, 3, 4), "u8")
    labels[0], labels[1, 0] = 2**64 - 1, 2**64 - 2
    (tmp_path / "names.csv").write_text(f"id,name\n{2**64 - 2},soma\n")
    found = stats(save(tmp_path / "a.npy", labels), "--names", tmp_path / "names.csv")
    assert rows(found, "label", "name", "voxels") == [(2**64 - 2, "soma", 4), (2**64 - 1, None, 12)]


def test_labels_outside_the_scan_are_named(tmp_path):
    scan = write_nrrd(tmp_path / "scan.nrrd", np.ones((2, 2, 4)), placed_at(0))
    labels = np.broadcast_to([1, 2, 2, 3], (2, 2, 4))
    found = stats(scan, "--labels", write_nrrd(tmp_path / "labels.nrrd", labels, placed_at(2)))
    assert rows(found, "label", "voxels") == [(1, 4), (2, 4)]
    assert found["labels_without_a_row"] == [3]
    assert "have no row: 3." in found["said"] and "inside is measured: 2." in found["said"]


def test_a_qform_that_lies_elsewhere_than_the_sform_is_named(tmp_path):
    header = bytearray(gzip.decompress((ORDINARY / "one-hot-labels/scan.nii.gz").read_bytes()))
    # Both codes, no rotation, and an offset; then the sform's rows.
    struct.pack_into("<2h6f", header, 252, 1, 1, 0, 0, 0, 5, 6, 7)
    struct.pack_into("<4f", header, 76, 1, 1, 1, 2)
    for x, is_named in [(5, False), (9, True)]:
        struct.pack_into("<12f", header, 280, 1, 0, 0, x, 0, 1, 0, 6, 0, 0, 2, 7)
        (tmp_path / "a.nii").write_bytes(header)
        assert ("qform" in voxscope("info", tmp_path / "a.nii").stderr) == is_named


@pytest.mark.parametrize("layout", ["first", "last"])
def test_one_hot_classes_are_the_labels_that_they_were_made_of(tmp_path, layout):
    labels = np.random.default_rng(2).integers(0, 6, (7, 8, 9), "u1")
    scan = save(tmp_path / "scan.npy", noise(7, 8, 9))
    one_hot = np.eye(6, dtype="f4")[labels]
    masks = save(tmp_path / "b.npy", one_hot if layout == "last" else np.moveaxis(one_hot, -1, 0))
    wanted = stats(scan, "--labels", save(tmp_path / "a.npy", labels))
    assert (
        len(wanted["labels"]) == 5 and stats(scan, "--labels", masks)["labels"] == wanted["labels"]
    )


def test_masks_that_overlap_count_for_each(tmp_path):
    values, masks = noise(7, 8, 9), np.random.default_rng(3).random((5, 7, 8, 9)) < 0.4
    arguments = [save(tmp_path / "scan.npy", values), "--labels", save(tmp_path / "m.npy", masks)]
    assert "--masks" in stats(*arguments)["said"]
    assert rows(stats(*arguments, "--masks"), "voxels", "max") == [
        (mask.sum(), values[mask].max()) for mask in masks
    ]


def test_contours_that_were_traced_from_a_mask_give_that_mask():
    folder = FIXTURES / "conventions"
    found, wanted = (
        stats(folder / "scan", "--labels", folder / name) for name in ("traced.dcm", "traced.npy")
    )
    assert rows(found, "voxels", "mean", "std") == rows(wanted, "voxels", "mean", "std") != []


def test_uneven_slices_are_measured_with_their_own_steps():
    series = ORDINARY / "dicom-uneven-steps/series"
    found = stats(series, "--labels", series.with_name("parts.nii.gz"))
    assert [row["volume"] for row in found["labels"]] == pytest.approx([6.75, 24], rel=1e-12)
    assert "on average" in voxscope("info", series).stdout


def with_field(folder, field):
    """In NRRD or MetaImage, by how it is written."""
    if ":" in field:
        return write_nrrd(folder / "a.nrrd", np.ones((2, 2, 2)), field)
    start = "ObjectType = Image\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\n"
    (folder / "a.mha").write_text(f"{start}{field}\nElementDataFile = LOCAL\n12345678")
    return folder / "a.mha"


def test_a_number_is_read_whole_or_not_at_all(tmp_path):
    assert info(with_field(tmp_path, "spacings: 1,5 1,5 2,5"))["spacing"] == [1.5, 1.5, 2.5]
    for field, first in [("Offset = 1,5 2,5 3,5", 1.5), ("Offset = \N{MINUS SIGN}1 2.5 3.5", -1)]:
        assert np.abs(info(with_field(tmp_path, field))["affine"])[:3, 3].tolist() == [
            abs(first),
            2.5,
            3.5,
        ]
    for name, field in [
        ("spacings", "spacings: 1.5mm 1 1"),
        ("space origin", "space dimension: 3\nspace origin: (1x,2,3)"),
        ("ElementSpacing", "ElementSpacing = 1 1"),
    ]:
        assert name in refusal("info", with_field(tmp_path, field))


@pytest.mark.parametrize(
    ("ending", "text", "names"),
    [
        ("txt", "1 Lesion #1\n2 Lesion #2\n", ["Lesion #1", "Lesion #2"]),
        ("txt", '1 b\n2 a "q", b\n', ["b", 'a "q", b']),
        ("csv", 'label,name\r\n1,"a, ""b"""\r\n2,\u00e4\r\n', ['a, "b"', "\u00e4"]),
        ("csv", "\ufeffName;Value\nleft;1\nright;2\n", ["left", "right"]),
        ("csv", "color,name,index\n#ff0000,a,1\n# note\n#00ff00,b,2\n", ["a", "b"]),
        ("json", '{"labels": {"background": 0, "a": 1, "b": 2}}', ["a", "b"]),
        ("json", '{"labels": {"0": "background", "1": "a", "2": "b"}}', ["a", "b"]),
    ],
)
def test_names_are_kept_whole(tmp_path, ending, text, names):
    table = tmp_path / f"dataset.{ending}"
    table.write_text(text)
    found = stats(save(tmp_path / "a.npy", np.array([[[1, 2]]], "u1")), "--names", table)
    assert [row["name"] for row in found["labels"]] == names


def test_what_is_said_twice_is_refused(tmp_path):
    volume = save(tmp_path / "a.npy", np.array([[[1, 2]]], "u1"))
    (tmp_path / "names.txt").write_text("1 a\n2 b\n1 c\n")
    assert "line 3" in refusal("stats", volume, "--names", tmp_path / "names.txt")
    (tmp_path / "scene.json").write_text('{"version": 2, "frame": 0, "frame": 1}')
    assert "frame" in refusal("info", tmp_path / "scene.json")


@pytest.mark.parametrize("is_labels", [True, False])
def test_no_output_replaces_a_table_that_the_scene_names(tmp_path, is_labels):
    save(tmp_path / "a.npy", np.array([[[1, 2]]], "u1"))
    table = tmp_path / "names.csv"
    table.write_text("1,a\n2,b\n")
    scene = json.loads((FIXTURES / "scene-2.json").read_text())
    layer = {"source": {"path": "a.npy"}, "is_labels": is_labels, "labels": {"table": "names.csv"}}
    scene = {key: scene[key] for key in list(scene)[:2]} | {"layers": [layer]}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    assert "input file" in refusal("stats", tmp_path / "scene.json", "-o", table)
    assert table.read_text() == "1,a\n2,b\n"


def test_a_shorter_movie_leaves_nothing_of_a_longer_one(tmp_path):
    (tmp_path / "m-0009.png").write_text("not of any movie")
    for steps in (5, 2):
        options = ["--movie", "slices", "--steps", steps, "--size", "32,32"]
        assert (
            voxscope("figure", "builtin:ramp", *options, "-o", tmp_path / "m.png").returncode == 0
        )
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["m-0000", "m-0001", "m-0009"]


def test_a_store_without_any_chunk_says_so(tmp_path):
    store = write_array(tmp_path / "a.zarr", noise(4, 4, 4), (2, 2, 2))
    (store / "0.0.0").unlink()
    assert voxscope("info", store).stderr == ""
    for chunk in store.glob("*.*.*"):
        chunk.unlink()
    for command in (["info"], ["stats"], ["slice", "-o", tmp_path / "a.npy"]):
        assert "No chunk of it was found" in voxscope(*command, store).stderr


def test_measures_leave_out_what_a_program_never_wrote():
    found = stats("builtin:capture", "--dataset", "4/buffer-1/after")["all"]
    assert (found["voxels"], found["unwritten_count"]) == (3840, 768)
    assert found["nan_count"] == 0 and 0 <= found["min"] < found["max"] < 1e4
