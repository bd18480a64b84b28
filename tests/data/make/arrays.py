"""Arrays as people save them: NumPy and HDF5."""

import h5py
import hdf5plugin
import numpy as np
from common import BASE, FRAMES, OUT, expect, refused

# Indexed [c, t, z, y, x].
HYPER = np.stack([FRAMES, FRAMES + 5, FRAMES + 9]).astype("u1")
WAVE = (BASE - 50 + 1j * (BASE[::-1] - 60)).astype("c8")
PARTS = np.stack([WAVE.real, WAVE.imag])[:, None]


def axes(letters):
    return ["--axes", letters]


def write_shapes():
    last = np.moveaxis(HYPER[:, 0], 0, -1)
    np.save(OUT / "channels-last.npy", last)
    expect("channels-last.npy", last, "uint8", notices=["--axes zyxc it is 7×6×5 uint8, 3 comp"])
    expect("channels-last.npy", HYPER[:, :1], "uint8", options=axes("zyxc"))
    expect("channels-last.npy", last.T[:, None], "uint8", options=axes("xyzc"))
    length = np.linalg.norm(last, axis=-1)
    expect(
        "channels-last.npy", length, "float32", options=[*axes("zyxc"), "--component", "magnitude"]
    )
    refused("channels-last.npy", "names 3 axes, but it has 4", options=axes("zyx"))
    refused("channels-last.npy", "needs two", options=[*axes("zyxc"), "--component", "phase"])
    np.save(OUT / "five.npy", np.moveaxis(HYPER, 0, 1))
    expect("five.npy", HYPER, "uint8", notices=["read as tczyx"])
    expect("five.npy", HYPER, "uint8", options=axes("nczyx"))
    np.save(OUT / "five-last.npy", np.moveaxis(HYPER, 0, -1))
    expect("five-last.npy", HYPER, "uint8", notices=["read as tzyxc"])
    np.save(OUT / "batch.npy", HYPER[:1, :1])
    expect("batch.npy", BASE, "uint8")
    expect("batch.npy", BASE.T, "uint8", options=axes("xyz"))
    six = np.stack([HYPER, HYPER + 20])
    np.save(OUT / "six.npy", six)
    expect("six.npy", np.concatenate(six, axis=1), "uint8", options=axes("nctzyx"))
    np.save(OUT / "column-major.npy", np.asfortranarray(HYPER[:, 0]))
    expect("column-major.npy", HYPER[:, :1], "uint8", options=axes("xyzc"), notices=["Fortran"])


def write_complex():
    np.save(OUT / "wave.npy", WAVE.astype(">c16"))
    expect("wave.npy", PARTS, "float64")
    expect("wave.npy", abs(WAVE), "float64", options=["--component", "magnitude"])
    expect("wave.npy", np.angle(WAVE), "float64", options=["--component", "phase"])
    coils = np.stack([WAVE, WAVE * 2j])
    np.save(OUT / "coils.npy", coils)
    parts = np.stack([coils[0].real, coils[0].imag, coils[1].real, coils[1].imag])
    expect("coils.npy", parts[:, None], "float32", options=axes("czyx"))
    expect(
        "coils.npy",
        abs(coils)[:, None],
        "float32",
        options=[*axes("czyx"), "--component", "magnitude"],
    )


def write_npz():
    np.savez(OUT / "stored.npz", BASE.astype("i2"), step=0.5, names=["a", "b"], times=np.arange(4))
    expect("stored.npz", BASE, "int16")
    np.savez_compressed(OUT / "packed.npz", image=BASE.astype("f4"), wave=WAVE, note={"a": 1})
    refused("packed.npz", "2 arrays")
    expect("packed.npz", BASE, "float32", dataset="image")
    expect("packed.npz", PARTS, "float32", dataset="wave.npy")
    refused("packed.npz", "not a number", dataset="note")


def write_hdf5_filters():
    # Chunks that leave bitshuffle a short block, and values after its last group of eight.
    values = np.tile(BASE, (2, 5, 3)).astype("u2") * 300
    filters = {
        "lzf": {"compression": "lzf", "shuffle": True, "fletcher32": True},
        "szip": {"compression": "szip"},
        "blosc": hdf5plugin.Blosc(),
        "blosc-zstd": hdf5plugin.Blosc("zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
        "zstd": hdf5plugin.Zstd(),
        "lz4": hdf5plugin.LZ4(nbytes=4096),
        "bzip2": hdf5plugin.BZip2(),
        "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
        "bitshuffle-lz4": hdf5plugin.Bitshuffle(),
        "bitshuffle-zstd": hdf5plugin.Bitshuffle(nelems=512, cname="zstd"),
    }
    with h5py.File(OUT / "filters.h5", "w") as file:
        for name, settings in filters.items():
            file.create_dataset(name, data=values, chunks=(10, 30, 21), **settings)
            expect("filters.h5", values, "uint16", dataset=name)
        file.create_dataset("zfp", data=BASE.astype("f4"), **hdf5plugin.Zfp())
        refused("filters.h5", "filter 32013", dataset="zfp")


def write_hdf5_links():
    (OUT / "linked").mkdir()
    with h5py.File(OUT / "linked/data.h5", "w", userblock_size=2048) as file:
        file["entry/values"] = BASE.astype("i2")
        file["entry/again"] = file["entry"]
        file["alias"] = h5py.SoftLink("/entry/values")
    expect("linked/data.h5", BASE, "int16")
    expect("linked/data.h5", BASE, "int16", dataset="alias")
    with h5py.File(OUT / "linked/master.nxs", "w") as file:
        file["group"] = h5py.ExternalLink("data.h5", "/entry")
        file["self"] = h5py.ExternalLink("master.nxs", "/")
        file["gone"] = h5py.ExternalLink("absent.h5", "/values")
    expect("linked/master.nxs", BASE, "int16", notices=["/gone to absent.h5"])
    refused("linked/master.nxs", "leads nowhere", dataset="gone")
    with h5py.File(OUT / "linked/elsewhere.h5", "w") as file:
        for name, sources in (("whole", "data data"), ("half", "data no"), ("none", "no no")):
            layout = h5py.VirtualLayout((2, *BASE.shape), "i2")
            for i, source in enumerate(sources.split()):
                layout[i] = h5py.VirtualSource(f"{source}.h5", "/entry/values", BASE.shape)
            file.create_virtual_dataset(name, layout, fillvalue=7)
        BASE.astype("u1").tofile(OUT / "linked/values.bin")
        file.create_dataset("raw", BASE.shape, "u1", external="values.bin")
        file.create_dataset("short", BASE.shape, "u2", external="values.bin")
    path = "linked/elsewhere.h5"
    expect(path, np.stack([BASE, BASE]), "int16", dataset="whole")
    expect(path, np.stack([BASE, BASE * 0 + 7]), "int16", dataset="half", notices=["1 of its 2"])
    refused(path, "no.h5", dataset="none")
    expect(path, BASE, "uint8", dataset="raw")
    refused(path, "too short", dataset="short")


def write_hdf5_meanings():
    path = "meanings.h5"
    vectors = np.moveaxis(HYPER[:, 0], 0, -1).copy()
    with h5py.File(OUT / path, "w") as file:
        file["wave"] = WAVE
        expect(path, PARTS, "float32", dataset="wave")
        file["records"] = vectors.view([(name, "u1") for name in "uvw"])[..., 0]
        expect(path, HYPER[:, :1], "uint8", dataset="records")
        file.create_dataset("arrays", BASE.shape, np.dtype(("u1", (3,))))[...] = vectors
        expect(path, HYPER[:, :1], "uint8", dataset="arrays")
        file["labelled"] = HYPER[:, 0]
        for dimension, label in zip(file["labelled"].dims, ("channel", "z", "y", "x"), strict=True):
            dimension.label = label
        expect(path, HYPER[:, :1], "uint8", dataset="labelled")
        file["tagged"] = vectors
        file["tagged"].attrs["axistags"] = str({"axes": [{"key": k} for k in "zyxc"]}).replace(
            "'", '"'
        )
        file["tagged"].attrs["element_size_um"] = [3, 2, 1]
        expect(path, HYPER[:, :1], "uint8", [1, 2, 3], "um", dataset="tagged")
        file["packed"] = BASE.astype("i2")
        file["packed"].attrs.update(scale_factor=0.5, add_offset=100, _FillValue=0)
        expect(path, np.where(BASE == 0, np.nan, BASE / 2 + 100), "int16", dataset="packed")
        file.create_dataset("partial", BASE.shape, "u1", chunks=(1, 6, 7))[:3] = BASE[:3]
        written = BASE * (np.arange(5) < 3)[:, None, None]
        expect(path, written, "uint8", dataset="partial", notices=["never written"])
        file["truth"] = BASE > 50
        expect(path, BASE > 50, "bool", dataset="truth")
        file.create_dataset("two", data=BASE % 2 * 5, dtype=h5py.enum_dtype({"A": 0, "B": 5}, "i1"))
        expect(path, BASE % 2 * 5, "int8", dataset="two")
