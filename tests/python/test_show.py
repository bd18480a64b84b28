"""What the window makes of arrays and updates."""

import numpy as np
import pytest

import voxscope

MIDDLE = "voxel (4, 3, 2) = 126"


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class OnlyInterface:
    def __init__(self, array):
        self.array = array
        self.__array_interface__ = array.__array_interface__


class Bfloat16(OnlyInterface):
    """As ml_dtypes has it."""

    dtype = "bfloat16"

    def __init__(self, array):
        super().__init__((array.view(np.uint32) >> 16).astype(np.uint16).view("V2"))


class OnDisk:
    """As netCDF4 has a variable, or with `attrs` as h5py and Zarr have."""

    def __init__(self, array, **attrs):
        self.array, self.attrs = array, attrs

    def __array__(self, dtype=None, copy=None):
        return self.array


class Lazy(OnDisk):
    """As dask has it."""

    __dask_graph__ = None

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.array)

    def compute(self):
        return self.array


def test_a_texture_has_the_values_that_the_file_would_give():
    stored = np.array([-1, -56, 3, 100], "i1")
    for array, wanted in [
        (OnDisk(np.ma.masked_equal(stored, 3)), [-1, -56, np.nan, 100]),
        (Lazy(np.ma.masked_equal(stored, 3)), [-1, -56, np.nan, 100]),
        (OnDisk(stored, _Unsigned=b"true", _FillValue=np.int8(-1)), [np.nan, 200, 3, 100]),
        (OnDisk(stored.astype(">i2"), valid_range=[0, 99]), [np.nan, np.nan, 3, np.nan]),
    ]:
        found = voxscope.Texture(array).sample(np.arange(4.0)[:, None] + 0.5)
        np.testing.assert_array_equal(found.ravel(), wanted)


def test_any_layout_and_type_gives_the_same_picture(desktop, ramp):
    ramp %= 127
    view = voxscope.show(ramp)
    window = desktop.window()
    window.key("f")
    expected = window.picture(view)
    assert len(np.unique(expected)) > 50
    spread = np.zeros((10, 7, 27), np.float32)
    spread[::-2, :, ::3] = ramp
    for array in [
        np.asfortranarray(ramp),
        spread[::-2, :, ::3],
        *(ramp.astype(dtype) for dtype in (">f4", "f2", "f8", "g", "u1", ">i2", "i8")),
        OnlyDlpack(spread[::-2, :, ::3]),
        OnlyInterface(np.asfortranarray(ramp)),
        Bfloat16(ramp),
        ramp.tolist(),
    ]:
        view.update(np.zeros_like(ramp))
        view.update(array)
        assert np.array_equal(window.picture(view), expected), getattr(array, "dtype", array)


@pytest.mark.parametrize(
    ("change", "axes", "text"),
    [
        (lambda a: a > 100, None, "voxel (4, 3, 2) = 1"),
        (lambda a: a + 2j, None, MIDDLE),
        (lambda a: np.ma.masked_equal(a.astype(int), 126), None, "= nan"),
        (lambda a: OnDisk(np.ma.masked_equal(a, 126)), None, "= nan"),
        (lambda a: OnDisk(a.astype("i2"), scale_factor=0.5, add_offset=[1]), None, "= 64"),
        (lambda a: np.broadcast_to(a, (2, 1, *a.shape)), "nczyx", MIDDLE),
        (lambda a: a[None, None], "zyx", MIDDLE),
        (lambda a: a.T, "xyz", MIDDLE),
        (lambda a: a[2], None, "voxel (4, 3, 0) = 126"),
    ],
)
def test_kinds_of_array(desktop, ramp, change, axes, text):
    voxscope.show(change(ramp), axes=axes)
    desktop.window().expect("status.voxel", text)


def test_spacing_is_along_x_y_and_z(desktop, ramp):
    voxscope.show(ramp, name="u", spacing=(1, 10, 100), axes="zyx")
    desktop.window().expect("status.voxel", "(4, 30, 200)")


def test_an_update_keeps_the_view_the_sampler_and_the_contrast(desktop, ramp):
    view = voxscope.show(ramp)
    window = desktop.window()
    window.expect("status.voxel", MIDDLE)
    window.key("Prior", "f")
    window.expect("status.voxel", "voxel (4, 3, 3) = 189")
    before = window.picture(view)
    settings = [window.text(name) for name in ("contrast.high", "sampler.filter.point")]
    for step in range(200):
        assert view.update(ramp * (1 - step / 398))
    window.expect("status.voxel", "voxel (4, 3, 3) = 94.5")
    window.expect("status.timing", "update 200")
    assert [window.text(name) for name in ("contrast.high", "sampler.filter.point")] == settings
    assert settings[1] == "on"
    assert window.picture(view).mean() < 0.8 * before.mean()


def test_the_contrast_waits_for_values_that_differ(desktop, ramp):
    view = voxscope.show(np.zeros_like(ramp))
    window = desktop.window()
    window.expect("status.voxel", "= 0")
    view.update(ramp)
    window.expect("contrast.high", "282")
    view.update(ramp / 2)
    window.expect("status.voxel", "= 63")
    assert window.text("contrast.high") == "282"


def test_layers_go_by_name(desktop, ramp):
    view = voxscope.show({"u": ramp, "v": -ramp})
    name = view.add(ramp.astype(np.int64) % 5, labels=True)
    view.update(2 * ramp, name="v")
    window = desktop.window()
    for layer, value in enumerate(["126", "252", "1"]):
        window.expect(f"status.layer.{layer}", value)
    view.update({name: np.full(ramp.shape, 4), "u": ramp + 1})
    for layer, value in enumerate(["127", "252", "4"]):
        window.expect(f"status.layer.{layer}", value)
    assert repr(view) == "<voxscope.View of u, v, labels>"


def test_a_layer_that_the_user_removes_stays_away(desktop, ramp):
    view = voxscope.show(ramp)
    view.add(-ramp, "v")
    window = desktop.window()
    window.expect("status.layer.1", "-126")
    window.click("layers.1")
    window.click("layers.remove")
    view.update({"v": ramp, "array": ramp + 1})
    window.expect("status.voxel", "= 127")
    assert window.text("status.layer.1") is None


def test_an_update_may_change_the_shape(desktop, ramp):
    view = voxscope.show(ramp)
    window = desktop.window()
    window.expect("status.voxel", MIDDLE)
    view.update(np.full((3, 3, 3), 8.0))
    window.expect("status.voxel", "= 8")
    view.update(np.full((6, 4), 9.0))
    window.expect("status.voxel", "voxel (2, 3, 0) = 9")


def test_paths(desktop, ramp, tmp_path):
    for name, factor in [("a.npy", 1), ("b é.npy", 2)]:
        np.save(tmp_path / name, factor * ramp)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:200])
    view = voxscope.show(tmp_path / "a.npy")
    window = desktop.window()
    window.expect("status.voxel", MIDDLE)
    window.key("Prior")
    with pytest.warns(RuntimeWarning, match="cut.npy.*truncated"):
        view.update(tmp_path / "cut.npy")
        window.picture(view)
    view.update(str(tmp_path / "b é.npy"))
    window.expect("status.voxel", "voxel (4, 3, 3) = 378")
    view.update(3 * ramp)
    window.expect("status.voxel", "voxel (4, 3, 3) = 567")
    assert (window.text("status.layer.1"), window.text("contrast.high")) == (None, "846")


def test_loops_and_names_come_back_to_their_window(desktop, ramp):
    for step in range(5):
        voxscope.show(ramp + step)
    desktop.window().expect("status.voxel", "= 130")
    views = [voxscope.show(ramp, name="u"), voxscope.show(ramp[0], name="u"), voxscope.show(ramp)]
    for view in views:
        view.screenshot(desktop.folder / "a.png")
    assert len((desktop.folder / "viewer.pids").read_text().split()) == 3


def test_a_screenshot_says_why_it_fails(desktop, ramp, tmp_path):
    with voxscope.show(ramp) as view:
        with pytest.raises(ValueError, match=r"\.png"):
            view.screenshot(tmp_path / "a.jpg")
        with pytest.raises(RuntimeError, match="absent"):
            view.screenshot(tmp_path / "absent/a.png")
    with pytest.raises(RuntimeError, match="closed"):
        view.screenshot(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("array", "arguments", "error", "text"),
    [
        (None, {}, TypeError, "this is a NoneType"),
        (np.array(["a"]), {}, TypeError, "holds <U1"),
        (np.zeros(3, "M8[s]"), {}, TypeError, "datetime64"),
        (np.zeros(3, "f4,f4"), {}, TypeError, "holds"),
        (np.zeros((3, 0)), {}, ValueError, "holds no values"),
        (np.float32(1), {}, ValueError, "a single number"),
        (np.zeros([1] * 9), {}, ValueError, "8 axes"),
        (np.broadcast_to(0, [10**5] * 3), {}, ValueError, "larger than this machine's memory"),
        ("absent.npy", {}, FileNotFoundError, "absent.npy"),
        ({}, {}, ValueError, "dictionary"),
        (np.zeros((2, 3)), {"axes": "zyx"}, ValueError, r"names 3 axes, but the shape is \(2, 3\)"),
        (np.zeros((2, 3)), {"axes": "hw"}, ValueError, "letters"),
        (np.zeros((2, 3)), {"spacing": (1, 0, 1)}, ValueError, "positive"),
        (np.zeros((2, 3)), {"spacing": "1,1"}, TypeError, "spacing"),
        (np.zeros((2, 3)), {"name": 3}, TypeError, "name"),
        (np.zeros((2, 3)), {"name": "é" * 64}, ValueError, "127 bytes"),
        (np.zeros((2, 3)), {"labels": np.zeros((2, 3))}, TypeError, "view.add"),
    ],
)
def test_a_wrong_argument_opens_no_window(desktop, array, arguments, error, text):
    with pytest.raises(error, match=text):
        voxscope.show(array, **arguments)
    assert not (desktop.folder / "viewer.pids").exists()
