"""Commands on volumes in chunks."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from stores import FIXTURES, describe_pyramid, info, noise, refusal, voxscope, write_array

HUGE = (100_000,) * 3


@pytest.mark.parametrize(
    "options",
    [
        "--index 8",
        "--axis x --index 0 --filter linear --zoom 3",
        "--axis y --index 7.3 --filter linear",
        "--index -0.4 --filter linear --address border --border 0.5",
        "--index 18 --slab 6 --slab-mode mean",
        "--axis y --index 30 --address wrap",
        "--index 19.2 --address wrap --normalized --filter linear",
        "--index 3.6 --interpolation cubic",
    ],
)
@pytest.mark.parametrize("ending", ["npy", "png"])
def test_a_slice_has_the_bits_of_the_plain_file(tmp_path, options, ending):
    values = noise(20, 21, 22)
    np.save(tmp_path / "plain.npy", values)
    write_array(tmp_path / "store", values, (8, 8, 8))
    for name in ("plain.npy", "store"):
        output = tmp_path / f"{name}.{ending}"
        assert voxscope("slice", tmp_path / name, "-o", output, *options.split()).returncode == 0
    assert output.read_bytes() == (tmp_path / f"plain.npy.{ending}").read_bytes()


@pytest.mark.parametrize("damage", [b"", b"rubbish", None])
def test_commands_fail_on_a_damaged_chunk_that_they_need(tmp_path, damage):
    values = noise(16, 8, 8)
    store = write_array(tmp_path / "store", values, (8, 8, 8))
    (store / "1.0.0").unlink()
    if damage is None:
        (store / "1.0.0").symlink_to("nowhere")
    else:
        (store / "1.0.0").write_bytes(damage)
    out = tmp_path / "out.npy"
    for command in (["info"], ["slice", "-o", out], ["render", "-o", out], ["diff", store]):
        assert f"{store}: chunk 1.0.0: " in refusal(*command, store)
    assert not out.exists()
    assert voxscope("slice", store, "--index", 7, "-o", out).returncode == 0
    assert np.array_equal(np.load(out), values[7])


@pytest.mark.parametrize("predictor", [1, 2])
@pytest.mark.parametrize("mode", ["I;16", "RGB"])
def test_a_large_tiff_page_is_read_in_strips_whose_checksums_count(tmp_path, predictor, mode):
    values = noise(2100, 2200) % 50 if mode == "I;16" else (noise(1700, 1800, 3) % 50).astype("u1")
    page, out = tmp_path / "page.tif", tmp_path / "out.npy"
    Image.fromarray(values).save(page, compression="tiff_adobe_deflate", tiffinfo={317: predictor})
    assert voxscope("slice", page, "--component", values.ndim * 2 - 4, "-o", out).returncode == 0
    assert np.array_equal(np.load(out), values if mode == "I;16" else values[..., 2])
    whole = page.read_bytes()
    page.write_bytes(whole[:9000] + bytes(300) + whole[9300:])
    assert "the chunk at (0, 0" in refusal("info", page)
    assert voxscope("slice", page, "--axis", "y", "--index", 1600, "-o", out).returncode == 0


def test_info_finds_damage_in_another_frame(tmp_path):
    store = write_array(tmp_path / "store", noise(2, 5, 6, 7), (1, 5, 6, 7), first=(0,) * 4)
    (store / "1.0.0.0").write_bytes(b"rubbish")
    assert "chunk 1.0.0.0" in refusal("info", store)


def test_a_damaged_index_of_a_shard_is_no_empty_shard(tmp_path):
    store = shutil.copytree(FIXTURES / "zarr/v3-shards", tmp_path / "store")
    shard = store / "c/0/0/0"
    whole = shard.read_bytes()
    for content in (whole[:-1], whole[:20], whole[:-20] + b"\xff" * 16 + whole[-4:]):
        shard.write_bytes(content)
        assert "of shard c/0/0/0: the shard's index" in refusal("info", store)


def test_a_store_far_larger_than_memory_answers_what_it_can(tmp_path):
    values = noise(64, 64, 64)
    store = tmp_path / "store"
    write_array(store / "0", values, (64, 64, 64), HUGE, (1000, 2, 1500), fill=7)
    for level in range(1, 11):
        write_array(store / str(level), values[:0], (64, 64, 64), [100_000 >> level] * 3, fill=7)
    describe_pyramid(store, 11)

    found = info(store, "--voxel", "96003,130,64001", "--voxel", "99999,0,0")
    assert (found["dims"], found["voxels"]) == (list(HUGE), [values[1, 2, 3], 7])
    assert found["max"] is found["nan_count"] is None and "--level" in found["notices"][0]
    assert info(store, "--level", 8)["mean"] == 7
    assert "--level" in refusal("render", store, "-o", tmp_path / "a.png")
    assert "over the limit" in refusal("slice", store, "-o", tmp_path / "a.png")


def test_a_fetch_from_a_volume_that_does_not_fit_is_that_of_the_whole(tmp_path):
    values = noise(64, 512, 512)
    np.save(tmp_path / "plain.npy", values)
    write_array(tmp_path / "store", values, (32, 128, 128))
    options = "--at 0.25,1.0003,-0.001 --filter linear --address wrap --normalized --backend cpu"
    plain, store = (
        voxscope("sample", tmp_path / name, "--cache", 16, "--explain", *options.split()).stdout
        for name in ("plain.npy", "store")
    )
    assert plain == store != ""


def test_a_metadata_file_stands_for_its_store_and_a_scene_keeps_its_level(tmp_path):
    store = FIXTURES / "zarr/ome-0.5.zarr"
    assert info(store / "zarr.json")["levels"] == [[7, 6, 5], [4, 3, 5]]
    layer = {"source": {"path": str(store), "level": 1}}
    (tmp_path / "a.json").write_text(json.dumps({"voxscope_scene": 2, "layers": [layer]}))
    assert info(tmp_path / "a.json")["dims"] == [4, 3, 5]
