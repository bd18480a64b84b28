"""The model against results recorded on a GPU; tests/data/README.md describes the files."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from voxscope import Texture

DATA = Path(__file__).parents[1] / "data"


def assert_same_bits(results, expected, case):
    is_nan = np.isnan(results) & np.isnan(expected.view(results.dtype))
    assert np.all((results.view(np.uint32) == expected) | is_nan), case


def settings_of(run):
    settings = {key: run[key] for key in ("filter", "address", "normalized", "border")}
    return {**settings, "read_mode": run["read_mode"].replace("_", "-")}


def coordinates_of(folder, run):
    return np.load(folder / ("normalized_coords.npy" if run["normalized"] else "texel_coords.npy"))


def test_every_recorded_tex3d():
    count = 0
    for case in json.loads((DATA / "hardware/cases.json").read_text())["samples"]:
        folder = DATA / "hardware" / case["group"]
        texture = Texture(np.load(folder / "volume.npy"), **settings_of(case))
        results = texture.sample(coordinates_of(folder, case))
        assert results.dtype == case["result_type"]
        assert_same_bits(results, np.load(folder / "results.npy")[case["row"]], case)
        count += len(results)
    assert count == 352_800


def test_every_recorded_fetch_of_the_other_kinds():
    count = 0
    for case in json.loads((DATA / "hardware-kinds/cases.json").read_text()):
        folder = DATA / "hardware-kinds" / case["name"]
        first, *mips = (np.load(folder / f"level{i}.npy") for i in range(case["levels"]))
        for run, expected in zip(case["runs"], np.load(folder / "results.npy"), strict=True):
            mip_filter = run.get("mip_filter", "point")
            texture = Texture(
                first, kind=case["kind"], mips=mips, mip_filter=mip_filter, **settings_of(run)
            )
            results = texture.sample(coordinates_of(folder, run), component=run.get("component", 0))
            assert_same_bits(results, expected, (case["name"], run))
            count += len(results)
    assert count == 111_200


def test_descriptors_are_refused_as_cuda_refuses_them():
    for case in json.loads((DATA / "hardware/cases.json").read_text())["descriptors"]:
        texels = np.zeros((2, 2, 2), case["dtype"])
        settings = {"filter": case["filter"], "read_mode": case["read_mode"].replace("_", "-")}
        if case["status"] == "cudaSuccess":
            assert Texture(texels, **settings).sample([1, 1, 1]) == 0
        else:
            with pytest.raises(ValueError, match=case["status"]):
                Texture(texels, **settings)


def test_it_keeps_a_copy_of_any_layout(ramp):
    at = np.moveaxis(np.indices(ramp.shape)[::-1], 0, -1) + 0.5
    for array in (ramp.copy(), np.asfortranarray(ramp), ramp.astype(">f4"), ramp.copy()[::-1]):
        expected = array.copy()
        texture = Texture(array)
        array[...] = 0
        assert np.array_equal(texture.sample(at), expected)


def test_wide_types_are_narrowed_aloud():
    with pytest.warns(UserWarning, match="sampled as float32"):
        assert Texture([0.1, 0.2]).sample(1.5) == np.float32(0.2)


def test_a_number_type_from_outside_numpy_is_sampled_as_float32():
    # It is registered as JAX's bfloat16 is, and needs no other package.
    rational = pytest.importorskip("numpy._core._rational_tests").rational
    with pytest.warns(UserWarning, match="No texture holds rational"):
        assert Texture(np.array([rational(1, 2), rational(3, 4)])).sample(1.5) == 0.75


def test_explain():
    texture = Texture(np.float32([[[1, 2]]]), filter="linear", address="wrap", normalized=True)
    about = texture.explain(0.1, 0.5, 0.5)
    assert about.value == texture.sample([0.1, 0.5, 0.5]) == 1.30078125
    assert (about.axes[0].requested, about.axes[0].texels) == ((-1, 0), (1, 0))
    assert {it.at: it.weight * 256 for it in about.texels} == {(1, 0, 0): 77, (0, 0, 0): 179}
    assert "179/256 for the second; wrap reads 1 and 0" in str(about)


@pytest.mark.parametrize(
    ("make", "error", "text"),
    [
        (lambda a: Texture(a, filter="cubic"), ValueError, "point, linear"),
        (lambda a: Texture(a, address=("wrap", "wrap")), ValueError, "one for each axis"),
        (lambda a: Texture(a, border="red"), ValueError, "border must be"),
        (lambda a: Texture(a, normalized="no"), TypeError, "True or False"),
        (lambda a: Texture(a[..., :3], kind="2d"), ValueError, "1, 2 or 4 channels"),
        (lambda a: Texture(a[:0]), ValueError, "cudaErrorInvalidValue"),
        (lambda a: Texture(a + 1j), TypeError, "real numbers"),
        (lambda a: Texture(a, mips=[a]), ValueError, "mipmapped"),
        (lambda a: Texture(a, kind="mipmapped-3d", mips=[a]), ValueError, r"\(2, 3, 4\)"),
        (lambda a: Texture(a).sample([[1, 2]]), ValueError, r"takes \(x, y, z\)"),
        (lambda a: Texture(a, kind="layered-2d").sample([1, 2, 0.5]), ValueError, "whole"),
        (lambda a: Texture(a).explain(1, 2, 3, channel=1), ValueError, "no such channel"),
    ],
)
def test_wrong_arguments(ramp, make, error, text):
    with pytest.raises(error, match=text):
        make(ramp)


def test_importing_loads_no_array_library():
    script = "import sys, voxscope; print({'numpy', 'torch', 'cupy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
