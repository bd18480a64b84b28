"""Files as people save them give the right values, and damaged ones a clear error."""

import json
import shutil

import numpy as np
import pytest
from stores import FIXTURES, voxscope

FOLDER = FIXTURES / "ordinary-files"
CASES = json.loads((FOLDER / "expected.json").read_text())


def assert_holds(found, wanted):
    if isinstance(wanted, dict):
        for key, part in wanted.items():
            assert_holds(found[key], part)
    elif isinstance(wanted, list):
        for one, other in zip(found, wanted, strict=True):
            assert_holds(one, other)
    elif wanted != "*":
        assert found == (pytest.approx(wanted, rel=1e-5) if isinstance(wanted, float) else wanted)


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_it_gives_the_values_that_it_was_made_of(case, tmp_path, monkeypatch):
    monkeypatch.chdir(FOLDER)
    done = voxscope(*(tmp_path / word if word == "OUT.npy" else word for word in case["args"]))
    assert done.returncode == 0, done.stderr
    if "npy" in case:
        assert np.load(tmp_path / "OUT.npy").ravel().tolist() == case["npy"]
    else:
        assert_holds(json.loads(done.stdout), case["expect"])


@pytest.mark.parametrize("share", [0.02, 0.3, 0.6, 0.85])
@pytest.mark.parametrize(
    "path",
    [
        "ordinary-files/seg-nrrd-layers/overlapping.seg.nrrd",
        "ordinary-files/dicom-seg-segments/seg.dcm",
        "ordinary-files/dicom-rtstruct/structures.dcm",
        "ordinary-files/imaris/cells.ims",
        "ordinary-files/vtkhdf-image/image.vtkhdf",
        "ordinary-files/netcdf3/classic.nc",
        "conventions/frames.mgh",
        "conventions/frames.mgz",
        "conventions/lone.nc",
        "conventions/openpmd.h5",
        "conventions/views.h5",
        "conventions/views.xml",
        "conventions/xarray.nc",
        "conventions/raw.n5/0/0/0",
        "conventions/zstd.n5/1/0/1",
        "conventions/raw.n5/attributes.json",
    ],
)
def test_a_truncated_file_is_refused(tmp_path, path, share):
    store, ending, key = path.partition(".n5/")
    source = FIXTURES / (store + ending)
    opened = tmp_path / source.name
    (shutil.copytree if key else shutil.copy)(source, opened)
    cut = opened / key
    cut.write_bytes(cut.read_bytes()[: int(share * cut.stat().st_size)])
    done = voxscope("info", opened)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert source.name in done.stderr
