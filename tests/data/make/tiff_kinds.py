"""TIFF stacks from microscopes and from Python."""

import struct

import numpy as np
import tifffile
from common import BASE, FRAMES, OUT, expect, refused

# Indexed [c, t, z, y, x].
HYPER = np.stack([FRAMES, FRAMES + 5]).astype("u1")
PLANES = BASE.astype("u2")


def save(name, pages, description=None, **options):
    (OUT / name).parent.mkdir(exist_ok=True)
    options = {"metadata": None, "photometric": "minisblack", **options}
    tifffile.imwrite(OUT / name, pages, description=description, **options)


def write_imagej():
    lines = "ImageJ=1.54f\nimages=20\nchannels=2\nslices=5\nframes=2\norder=tzc\ncf=0\nc0=7\nc1=0.5"
    save("ordered.tif", HYPER.transpose(0, 2, 1, 3, 4), lines)
    expect("ordered.tif", HYPER / 2 + 7, "uint8")
    save(
        "curved.tif",
        PLANES,
        "ImageJ=1.54f\ncf=4\nc0=1\nc1=2\nunit=nm\nxorigin=2",
        resolution=(2, 2),
    )
    expect(
        "curved.tif",
        BASE,
        "uint16",
        [0.5, 0.5, 1],
        "nm",
        origin=[-1, 0, 0],
        notices=["calibration"],
    )


def write_shapes():
    save("named.tif", HYPER.transpose(2, 0, 1, 3, 4), metadata={"axes": "ZCTYX"})
    expect("named.tif", HYPER, "uint8")
    save("unnamed.tif", HYPER, metadata={})
    expect("unnamed.tif", HYPER.swapaxes(0, 1), "uint8", notices=["tczyx"])
    expect("unnamed.tif", HYPER, "uint8", options=["--axes", "ctzyx"])
    save("two-last.tif", np.moveaxis(HYPER[:, 0], 0, -1), metadata={"axes": "ZYXC"})
    expect("two-last.tif", HYPER[:, :1], "uint8")
    save("three-slices.tif", PLANES[:3], metadata={}, photometric="rgb", planarconfig="separate")
    expect("three-slices.tif", BASE[:3], "uint16")
    colours = np.stack([BASE, BASE + 1, BASE + 2]).astype("u1")
    save("unlisted.tif", np.moveaxis(colours, 0, -1), metadata={}, photometric="rgb", truncate=True)
    expect("unlisted.tif", colours[:, None], "uint8")
    save("wave.tif", (BASE + 1j * (BASE + 1)).astype("c8"), byteorder=">", compression="zlib")
    expect("wave.tif", FRAMES[:, None], "float32")
    save("twelve.tif", PLANES * 36, bitspersample=12)
    expect("twelve.tif", BASE * 36, "uint16")
    save("turned.tif", PLANES, photometric="miniswhite", extratags=[(274, "H", 1, 3)])
    expect("turned.tif", BASE, "uint16", notices=["inverted", "Orientation"])
    with tifffile.TiffWriter(OUT / "two-sizes.tif") as file:
        file.write(PLANES[0, :3])
        file.write(FRAMES.astype("u1"))
    refused("two-sizes.tif", "7×6×10 uint8")
    expect("two-sizes.tif", FRAMES, "uint8", dataset="1")
    tile = np.arange(256, dtype="u1").reshape(16, 16)
    save(
        "sparse.tif",
        iter([tile, None]),
        shape=(16, 32),
        dtype="u1",
        tile=(16, 16),
        compression="zlib",
        extratags=[(42113, "s", 0, "9")],
    )
    expect("sparse.tif", np.hstack([tile, tile * 0 + 9]), "uint8")


def ome(own, runs, channels=1):
    pixels = f'DimensionOrder="XYZCT" SizeX="7" SizeY="6" SizeZ="5" SizeC="{channels}" SizeT="1"'
    return f'<OME UUID="{own}"><Image><Pixels {pixels}>{runs}</Pixels></Image></OME>'


def write_ome():
    runs = "".join(f'<TiffData IFD="{4 - z}" FirstZ="{z}"/>' for z in range(5))
    save("backwards.ome.tif", PLANES[::-1], ome("a", runs))
    expect("backwards.ome.tif", BASE, "uint16")
    save("stopped.ome.tif", PLANES[:3], ome("a", '<TiffData PlaneCount="3"/>'))
    recorded = BASE * (np.arange(5) < 3)[:, None, None]
    expect("stopped.ome.tif", recorded, "uint16", notices=["2 of its 5 planes"])
    runs = "".join(
        f'<TiffData FirstC="{c}" PlaneCount="5">'
        f'<UUID FileName="{name}.tif">{name}</UUID></TiffData>'
        for c, name in enumerate(("red", "green"))
    )
    save("set/red.tif", HYPER[0, 0], ome("red", runs, 2))
    save(
        "set/green.tif", HYPER[1, 0], '<OME UUID="green"><BinaryOnly MetadataFile="red.tif"/></OME>'
    )
    for path in ("set", "set/red.tif", "set/green.tif"):
        expect(path, HYPER[:, :1], "uint8")
    save("renamed.ome.tif", HYPER[0, 0], ome("red", runs, 2))
    refused("renamed.ome.tif", "green.tif is missing")
    with tifffile.TiffWriter(OUT / "positions.ome.tif") as file:
        file.write(PLANES, metadata={"axes": "ZYX"})
        file.write(HYPER[:, 0, :, :4], metadata={"axes": "CZYX"})
    expect("positions.ome.tif", BASE, "uint16", notices=["2 images"])
    expect("positions.ome.tif", HYPER[:, :1, :, :4], "uint8", dataset="1")


def write_vendors():
    info = struct.pack("<10i3d", 0x0400494C, 64, 7, 6, 5, 1, 2, 1, 0, 0, 1e-6, 2e-6, 3e-6)
    save("confocal.lsm", FRAMES.astype("u1"), extratags=[(34412, "B", len(info), info, True)])
    expect("confocal.lsm", FRAMES, "uint8", [1, 2, 3], "um")


def write_folders():
    for c, t, z in np.ndindex(HYPER.shape[:3]):
        if z < 2:
            save(f"grid/cell_t{t:02}_z{z + 9}_w{c + 1}.tif", HYPER[c, t, z])
    expect("grid", HYPER[:, :, :2], "uint8")
    for c, z in np.ndindex(2, 2):
        save(f"counted/{c + 2 * z}_ch{c}_{488 + 73 * c}nm_Z{z / 2}.tif", HYPER[c, 0, z])
        save(f"unnamed/{c}_{z}.tif", FRAMES[c, z].astype("u1"))
        save(f"stains/{z}_{('dapi', 'gfp')[c]}.tif", HYPER[c, 0, z])
        if c + z < 2:
            save(f"holed/z{z}_c{c}.tif", HYPER[c, 0, z])
    expect("counted", HYPER[:, :1, :2], "uint8")
    expect("unnamed", FRAMES[:, :2], "uint8", notices=["Several numbers"])
    expect("unnamed", FRAMES[:, None, :2], "uint8", options=["--axes", "czyx"])
    expect("stains", BASE[:2], "uint8", notices=["#_gfp.tif"])
    expect("stains", BASE[:2] + 5, "uint8", dataset="#_gfp.tif")
    refused("holed", "only 3 files")
    for t in range(2):
        save(f"stacks/t{t}.tif", FRAMES[t].astype("u1"))
    expect("stacks", FRAMES, "uint8")


def write_stained():
    """Two channels with names and colours. Each is bright in one half, and the second is dim."""
    left = np.broadcast_to(np.arange(7) < 3, (5, 6, 7))
    values = np.stack([left * 4000, ~left * 40]).astype("u2")
    channels = {"Name": ["DAPI", "GFP"], "Color": [0x0000FFFF, 0x00FF00FF]}
    metadata = {"axes": "CZYX", "Channel": channels, "UUID": "urn:uuid:1"}
    tifffile.imwrite(OUT / "stained.ome.tif", values, metadata=metadata)
    maps = [np.outer(colour, np.arange(256)).astype("u1") for colour in ((0, 0, 1), (0, 1, 0))]
    metadata = {"axes": "ZCYX", "mode": "composite", "LUTs": maps}
    tifffile.imwrite(
        OUT / "stained-imagej.tif", values.swapaxes(0, 1), imagej=True, metadata=metadata
    )
    for name in ("stained.ome.tif", "stained-imagej.tif"):
        expect(name, values[:, None], "uint16")
