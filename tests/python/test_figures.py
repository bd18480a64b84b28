"""`voxscope figure`, with no display."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image
from report import PROGRAM

BARE = ["--no-letters", "--no-scale-bar", "--no-colour-bar"]


def figure(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [PROGRAM, "figure", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment | variables)


@pytest.fixture
def draw(tmp_path):
    def pixels(*arguments):
        finished = figure(*arguments, "-o", tmp_path / "figure.png")
        assert finished.returncode == 0, finished.stderr
        return np.asarray(Image.open(tmp_path / "figure.png"), int)

    return pixels


def save(path, array):
    np.save(path, array)
    return path


def write_nrrd(path, voxels, directions):
    header = (
        f"NRRD0004\ntype: float\ndimension: 3\nsizes: {' '.join(map(str, voxels.shape[::-1]))}\n"
        f"space: right-anterior-superior\nspace directions: {directions}\n"
        "endian: little\nencoding: raw\n\n"
    )
    path.write_bytes(header.encode() + voxels.astype("<f4").tobytes())
    return path


@pytest.fixture
def steps(tmp_path):
    """Each of its five slices is a shade brighter."""
    return save(tmp_path / "steps.npy", np.arange(5.0)[:, None, None] * np.ones((5, 20, 20)))


def test_the_patients_right_is_on_the_left_however_the_scan_is_stored(tmp_path, draw):
    right_is_bright = np.ones((4, 20, 20)) * (np.arange(20) >= 10)
    ras = write_nrrd(tmp_path / "ras.nrrd", right_is_bright, "(1,0,0) (0,1,0) (0,0,1)")
    las = write_nrrd(tmp_path / "las.nrrd", right_is_bright[..., ::-1], "(-1,0,0) (0,1,0) (0,0,1)")
    for scan in (ras, las):
        picture = draw(scan, "--size", "200,200", *BARE)
        assert (picture[100, 50].tolist(), picture[100, 150].tolist()) == ([255] * 3, [0] * 3)
    assert draw(ras, "--size", "200,200", "--orientation", "neurological")[100, 150, 0] == 255


def test_it_is_rendered_at_its_size_and_not_stretched(tmp_path, draw):
    stripes = save(tmp_path / "a.npy", np.ones((1, 10, 1)) * (np.arange(2000) % 2))
    picture = draw(stripes, "--size", "6001,101", "--filter", "point", *BARE)
    assert picture.shape == (101, 6001, 3)
    assert np.count_nonzero(np.diff(picture[50, :, 0])) == 2000


@pytest.mark.parametrize("size", ["1,1", "3,2", "2,700"])
@pytest.mark.parametrize("view", ["four", "montage", "gallery"])
def test_a_tiny_one_has_its_size(steps, draw, size, view):
    assert "{1},{0}".format(*draw(steps, "--size", size, "--view", view).shape) == size


def test_a_bare_one_has_only_the_volume_and_each_mark_is_a_choice(steps, draw):
    options = [steps, "--size", "400,300", "--window", "0,4", "--background", "#102030"]
    bare = draw(*options, *BARE)
    assert np.unique(bare.reshape(-1, 3), axis=0).tolist() == [[16, 32, 48], [128] * 3]
    for mark in ("--letters", "--scale-bar", "--colour-bar", "--crosshair"):
        others = [flag for flag in BARE if flag != mark.replace("--", "--no-")]
        assert np.any(draw(*options, *others, mark) != bare), mark


def test_a_scale_bar_is_as_long_as_it_says(steps, draw):
    # 20 voxels and their margin fill 424 pixels, so the bar of 5 voxels has 100.
    picture = draw(steps, "--size", "424,480", "--index", 0, "--no-letters", "--no-colour-bar")
    assert np.count_nonzero(picture[..., 0] > 128, axis=1).max() == 100


@pytest.mark.parametrize("view", ["single", "volume"])
def test_a_transparent_one_laid_on_white_is_the_white_one(draw, view):
    options = ["builtin:planet", "--size", "160,120", "--view", view, *BARE, "--background"]
    clear = draw(*options, "transparent")
    alpha = clear[..., 3:] / 255
    assert alpha.max() == 1 and (view == "single" or alpha.min() == 0)
    assert np.abs(clear[..., :3] * alpha + 255 * (1 - alpha) - draw(*options, "white")).max() < 3


def test_a_surface_has_a_smooth_outline(draw):
    options = [
        "--view",
        "volume",
        "--mode",
        "iso",
        "--size",
        "90,70",
        "--background",
        "transparent",
    ]
    alpha = draw("builtin:planet", *options, *BARE)[..., 3]
    assert set(np.round(alpha / 64).ravel()) == {0, 1, 2, 3, 4}


def middles_of(folder):
    return [np.asarray(Image.open(path))[30, 30, 0] for path in sorted(folder.glob("m-*.png"))]


def test_a_movie_sweeps_the_slices_or_plays_time(tmp_path, steps):
    options = ["--size", "60,60", "--window", "0,4", "-o", tmp_path / "m.png", *BARE]
    figure(steps, "--movie", "slices", *options)
    assert middles_of(tmp_path) == [0, 64, 128, 191, 255]
    series = save(tmp_path / "series.npy", 4 - np.load(steps)[:, None])
    figure(series, "--axes", "tzyx", "--movie", "time", *options)
    assert middles_of(tmp_path) == [255, 191, 128, 64, 0]


def test_a_turn_starts_from_the_still_and_goes_round(tmp_path, draw):
    options = ["builtin:planet", "--size", "80,60"]
    figure(*options, "--movie", "turn", "--steps", 3, "-o", tmp_path / "m.png")
    pictures = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("m-*.png"))]
    assert np.array_equal(pictures[0], draw(*options, "--view", "volume"))
    assert len({picture.tobytes() for picture in pictures}) == 3


@pytest.mark.parametrize("side", [60, 61])
def test_an_mp4_holds_the_same_pictures_whatever_its_name(tmp_path, steps, side):
    movie = tmp_path / "-y $(a); b:%d.mp4"
    finished = figure(steps, "--size", f"{side},{side}", "--window", "0,4", "-o", movie, *BARE)
    assert finished.returncode == 0, finished.stderr
    command = ["ffmpeg", "-v", "error", "-i", f"file:{movie}", "-pix_fmt", "rgb24"]
    raw = subprocess.run([*command, "-f", "rawvideo", "-"], capture_output=True, check=True).stdout
    frames = np.frombuffer(raw, np.uint8).reshape(5, side, side, 3).astype(int)
    assert np.abs(frames[:, 30, 30, 1] - [0, 64, 128, 191, 255]).max() <= 3


def test_a_missing_or_failing_ffmpeg_is_named_and_loses_nothing(tmp_path, steps):
    movie = tmp_path / "m.mp4"
    movie.write_text("old")
    assert "ffmpeg: cannot run it" in figure(steps, "-o", movie, PATH=str(tmp_path)).stderr
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no encoder >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    assert "ffmpeg failed: no encoder" in figure(steps, "-o", movie, PATH=str(tmp_path)).stderr
    assert movie.read_text() == "old"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["absent.npy"], "absent.npy"),
        (["--index", 5], "no slice 5"),
        (["--frame", 1], "no frame 1"),
        (["--movie", "time"], "more than one frame"),
        (["--movie", "turn", "--view", "single"], "3D view"),
        (["--background", "red"], "hexadecimal"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, steps, options, cause):
    finished = figure(steps, *options, "-o", tmp_path / "a.png")
    assert finished.returncode != 0 and cause in finished.stderr
    assert not list(tmp_path.glob("*.png"))


def test_only_ct_has_the_colours_of_flesh_in_3d(tmp_path, draw):
    z, y, x = np.ogrid[-12:12, -12:12, -12:12]
    ball = (x * x + y * y + z * z < 100).astype("f4")

    def redness(voxels):
        path = save(tmp_path / "ball.npy", voxels)
        picture = draw(path, "--view", "volume", "--size", "60,60", *BARE)
        return (picture[..., 0] - picture[..., 2])[25:35, 25:35].mean()

    assert redness(ball * 1400 - 1000) > 30
    assert redness(ball) < 5


def test_inches_from_a_file_are_doubted(tmp_path):
    path = tmp_path / "a.tif"
    notes = "ImageJ=1.51u\nimages=1\nunit=inch\n"
    Image.new("L", (9, 9)).save(path, description=notes, dpi=(0.25, 0.25))
    assert "spacing is in inches" in figure(path, "-o", tmp_path / "a.png").stderr


def extents_of(mask):
    rows, columns = np.nonzero(mask)
    return np.ptp(columns) + 1, np.ptp(rows) + 1


def test_panels_share_one_scale_and_no_letter_lies_on_a_slice(tmp_path, draw):
    scan = write_nrrd(tmp_path / "a.nrrd", np.ones((20, 80, 40)), "(1,0,0) (0,1,0) (0,0,1)")
    options = ["--view", "four", "--size", "800,800", "--window", "0,4", "--background", "ff0000"]
    picture = draw(scan, *options, "--positions", "--no-scale-bar", "--no-colour-bar")
    is_slice = (picture == 64).all(2)
    panels = is_slice[:400, :400], is_slice[:400, 400:], is_slice[400:, :400]
    scale = extents_of(panels[0])[1] / 80
    for panel, millimetres in zip(panels, [(40, 80), (80, 20), (40, 20)], strict=True):
        assert extents_of(panel) == pytest.approx(np.multiply(millimetres, scale), abs=1.5)
        assert panel.sum() == np.prod(extents_of(panel))


def test_a_size_in_millimetres_is_in_the_file(tmp_path, steps):
    finished = figure(steps, "--size-mm", "85,40", "--dpi", 600, "-o", tmp_path / "a.png")
    assert finished.returncode == 0, finished.stderr
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (2008, 945)
        assert image.info["dpi"] == pytest.approx((600, 600), abs=0.02)


def test_labels_get_one_view_and_a_key_on_request(tmp_path, draw):
    scan = save(tmp_path / "a.npy", np.random.default_rng(0).random((9, 30, 30)))
    mask = np.zeros((9, 30, 30), "u1")
    mask[3:6, 5:15, 5:15], mask[0, 20:, 20:] = 1, 2
    names = tmp_path / "names.txt"
    names.write_text("1 Near 255 0 0 0\n2 Far 0 255 0 0\n")
    files = scan, save(tmp_path / "b.npy", mask), names, "--size", "400,400", *BARE
    assert np.array_equal(draw(*files), draw(*files, "--view", "single"))
    foot = draw(*files, "--label-key")[-20:]
    assert (foot == [255, 0, 0]).all(2).sum() > 30
    assert not (foot == [0, 255, 0]).all(2).any()


def test_a_perspective_view_has_its_scale_bar(draw):
    options = ["builtin:ramp", "--view", "volume", "--size", "300,300", "--no-letters"]
    assert draw(*options)[-30:, :60].any()
    assert not draw(*options, "--no-scale-bar")[-30:, :60].any()


def test_a_label_shows_inside_a_scan_and_not_behind_it(tmp_path, draw):
    z, y, x = np.mgrid[:64, :64, :64]
    radius = np.sqrt((x - 32) ** 2 + (y - 32) ** 2 + (z - 44) ** 2)
    mask = save(tmp_path / "mask.npy", (radius < 6).astype("u1"))

    def shows_colour(voxels, *options):
        scan = save(tmp_path / "scan.npy", voxels * (100 + x / 100))
        picture = draw(scan, mask, "--view", "volume", "--size", "120,120", *BARE, *options)
        return np.ptp(picture, axis=2).max() > 40

    wall = (z > 12) & (z < 28)
    assert shows_colour(radius < 18)
    assert not shows_colour(wall)
    assert shows_colour(wall, "--crop", "0,0,30,63,63,63")


def test_render_shows_only_the_crop_box(tmp_path):
    voxels = np.random.default_rng(1).random((9, 8, 7)).astype("f4")
    options = ["--mode", "mip", "--axis", "z", "--crop", "1,2,3,4,6,5", "-o", tmp_path / "b.npy"]
    subprocess.run([PROGRAM, "render", save(tmp_path / "a.npy", voxels), *options], check=True)
    wanted = np.full((8, 7), np.nan, "f4")
    wanted[2:7, 1:5] = voxels[3:6, 2:7, 1:5].max(0)
    assert np.array_equal(np.load(tmp_path / "b.npy"), wanted, equal_nan=True)


def test_an_orthographic_view_has_the_scale_of_the_slices(tmp_path, draw):
    z, y, x = np.mgrid[:40, :40, :40] - 19.5
    ball = save(tmp_path / "ball.npy", (x * x + y * y + z * z < 225).astype("u1"))
    scene = {
        "voxscope_scene": 3,
        "layers": [{"source": {"path": str(ball)}, "is_labels": True}],
        "rendering": {"camera": {"yaw": 0, "pitch": 0, "zoom": 3, "perspective": False}},
    }
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    options = ["--view", "pair", "--size", "600,300", "--background", "transparent", *BARE]
    opacity = draw(tmp_path / "scene.json", *options)[..., 3] / 255
    # A pixel on the ball's edge counts by how much of it is covered.
    in_3d = [round(opacity[:, 300:].sum(axis).max()) for axis in (1, 0)]
    assert in_3d == pytest.approx(extents_of(opacity[:, :300] > 0), abs=1)
