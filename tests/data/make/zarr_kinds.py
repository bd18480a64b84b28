"""Zarr stores, as zarr-python and TensorStore write them. They go to a folder of their own."""

import json
import shutil
import warnings

import numcodecs
import numpy as np
import tensorstore
import zarr
from common import BASE, FRAMES, OUT, expect, refused
from zarr import codecs
from zarr.codecs import numcodecs as wrapped

STORES = OUT.with_name("zarr")
warnings.simplefilter("ignore")


def array(name, values, chunks=(4, 6, 4), **options):
    made = zarr.create_array(
        STORES / name, shape=values.shape, dtype=values.dtype, chunks=chunks, **options
    )
    made[...] = values
    return made


def edit(file, **changes):
    path = STORES / file
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def write_version_2():
    compressors = {
        "raw": None,
        "blosc": numcodecs.Blosc("lz4", shuffle=1),
        "gzip": numcodecs.GZip(),
        "bz2": numcodecs.BZ2(),
        "lzma": numcodecs.LZMA(),
        "lz4": numcodecs.LZ4(),
    }
    for name, compressor in compressors.items():
        array(f"v2-{name}", BASE.astype("i2"), (5, 6, 4), zarr_format=2, compressors=compressor)
        expect(f"v2-{name}", BASE, "int16")
    nested = {"name": "v2", "separator": "/"}
    array("v2-fortran", BASE.astype(">f8"), zarr_format=2, order="F", chunk_key_encoding=nested)
    expect("v2-fortran", BASE, "float64")
    filters = {
        "delta": ("u2", [numcodecs.Delta("<u2"), numcodecs.Shuffle(2), numcodecs.CRC32()]),
        "narrow-delta": (">i4", [numcodecs.Delta(">i4", "i1"), numcodecs.Adler32()]),
        "scaled": ("f4", [numcodecs.FixedScaleOffset(-10, 2, "<f4", "u1")]),
        "astype": ("f8", [numcodecs.BitRound(20), numcodecs.AsType("<f2", "<f8")]),
    }
    for name, (dtype, steps) in filters.items():
        made = array(f"v2-{name}", BASE.astype(dtype), (5, 6, 7), zarr_format=2, filters=steps)
        expect(f"v2-{name}", made[...], np.dtype(dtype).name)
    array("v2-packbits", BASE > 50, (5, 6, 7), zarr_format=2, filters=[numcodecs.PackBits()])
    refused("v2-packbits", "packbits")

    holes = BASE.astype(">f4")
    holes[4:, :, 4:] = np.nan
    array("v2-fill", holes, zarr_format=2, fill_value=np.nan, attributes={"missing": np.nan})
    expect("v2-fill", holes, "float32")


def write_version_3():
    turned = [codecs.TransposeCodec(order=(1, 2, 0)), codecs.TransposeCodec(order=(0, 2, 1))]
    packing = [codecs.GzipCodec(), codecs.ZstdCodec(), codecs.Crc32cCodec()]
    big = codecs.BytesCodec(endian="big")
    array("v3-turned", BASE.astype("u2"), filters=turned, serializer=big, compressors=packing)
    expect("v3-turned", BASE, "uint16")
    delta = [wrapped.Delta(dtype="int32")]
    array("v3-numcodecs", BASE.astype("i4"), (5, 6, 7), filters=delta, compressors=wrapped.Zlib())
    expect("v3-numcodecs", BASE, "int32")

    sparse = BASE.astype("i8")
    sparse[:2, :3, :4] = sparse[4:] = -5
    array("v3-shards", sparse, (2, 3, 4), shards=(4, 6, 8), fill_value=-5)
    expect("v3-shards", sparse, "int64")
    both = (BASE + 1j * (BASE + 1)).astype("c8")
    both[:4, :, :4] = 2 + 3j
    array("v3-complex", both, fill_value=2 + 3j)
    expect("v3-complex", np.stack([both.real, both.imag])[:, None], "float32")
    last = np.moveaxis(FRAMES, 0, -1).astype("u1")
    names = ("z", "y", "x", "channel")
    array("v3-named", last, (5, 6, 4, 2), dimension_names=names, attributes={"scale_factor": 0.5})
    expect("v3-named", FRAMES[:, None] / 2, "uint8")

    shards = {"chunk_shape": [2, 2, 4], "codecs": [{"name": "blosc"}], "index_location": "start"}
    metadata = {
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [6, 6, 4]}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
        "codecs": [{"name": "sharding_indexed", "configuration": shards}],
    }
    spec = {"driver": "zarr3", "kvstore": f"file://{STORES}/v3-tensorstore", "metadata": metadata}
    made = tensorstore.open(spec, create=True, shape=BASE.shape, dtype="float16").result()
    made.write(BASE.astype("f2")).result()
    expect("v3-tensorstore", BASE, "float16")

    array("v3-extension", BASE.astype("u1"), (5, 6, 7))
    edit("v3-extension/zarr.json", storage_transformers=[{"name": "scramble"}])
    refused("v3-extension", "storage_transformers")


def write_groups():
    group = zarr.open_group(STORES / "group", mode="w")
    group.create_array("a/u", data=BASE.astype("u1"), chunks=BASE.shape)
    group.create_array("v", data=BASE.astype("u1") + 1, chunks=BASE.shape)
    group.create_array("x", data=np.arange(7))
    zarr.consolidate_metadata(STORES / "group")
    refused("group", "it holds 2 arrays")
    refused("group", "leads out of the store", dataset="../v2-raw")
    expect("group", BASE, "uint8", dataset="a/u")


def pyramid(group, version, values, axes, scale, **more):
    """Two levels, of which the second has every other row and column."""
    datasets = []
    for level in (0, 1):
        part = values[..., :: 1 + level, :: 1 + level]
        group.create_array(str(level), data=part, chunks=part.shape)
        sizes = [*scale[:-2], *(size * (1 + level) for size in scale[-2:])]
        steps = [{"type": "scale", "scale": sizes}]
        datasets.append({"path": str(level), "coordinateTransformations": steps})
    shift = {"type": "translation", "translation": [0] * (len(scale) - 3) + [3000, 20, 10]}
    image = {"axes": axes, "datasets": datasets, "coordinateTransformations": [shift]}
    describe(group, version, multiscales=[image], **more)


def describe(group, version, **attributes):
    group.attrs.update({"ome": {"version": "0.5", **attributes}} if version == 3 else attributes)


def write_ome():
    units = {"z": "nanometer", "y": "micrometer", "x": "micrometer"}
    space = [{"name": name, "type": "space", "unit": unit} for name, unit in units.items()]
    channels = [{"label": "DAPI", "color": "0000FF"}, {"label": "actin", "color": "#FF8000"}]
    about_labels = {
        "colors": [{"label-value": 2, "rgba": [255, 0, 0, 255]}],
        "properties": [{"label-value": 2, "name": "nucleus"}],
    }
    for version, name in ((2, "ome-0.4.zarr"), (3, "ome-0.5.zarr")):
        root = zarr.open_group(STORES / name, mode="w", zarr_format=version)
        axes = [{"name": "stain", "type": "channel"}, *space]
        scale = [2000, 0.5, 0.25]
        pyramid(root, version, FRAMES.astype("u2"), axes, [1, *scale], omero={"channels": channels})
        labels = root.create_group("labels")
        describe(labels, version, labels=["cells"])
        cells = labels.create_group("cells")
        pyramid(
            cells, version, (BASE % 3).astype("i8"), space, scale, **{"image-label": about_labels}
        )
        place = {"origin": [10, 20, 3]}
        expect(name, FRAMES[:, None], "uint16", [0.25, 0.5, 2], "um", **place)
        coarse = FRAMES[:, None, :, ::2, ::2]
        expect(name, coarse, "uint16", [0.5, 1, 2], "um", options=["--level", "1"], **place)
        expect(name, BASE % 3, "int64", [0.25, 0.5, 2], "um", dataset="labels/cells", **place)
        expect(name, coarse, "uint16", [0.5, 1, 2], "um", dataset="1", **place)
        refused(name, "there is no level 2", options=["--level", "2"])
    shutil.make_archive(STORES / "folder", "zip", STORES, "ome-0.4.zarr")
    expect("folder.zip", FRAMES[:, None], "uint16", [0.25, 0.5, 2], "um", **place)
    with zarr.storage.ZipStore(STORES / "shards.zip", mode="w") as store:
        zarr.create_array(store, data=BASE.astype("u1"), chunks=(2, 3, 4), shards=(4, 6, 8))
    expect("shards.zip", BASE, "uint8")
    refused("v2-raw", "no pyramid", options=["--level", "1"])
