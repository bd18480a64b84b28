"""What NIfTI, NRRD, MetaImage and MRC headers may say."""

import struct

import mrcfile
import nibabel
import numpy as np
from common import BASE, FRAMES, LPS, OUT, expect, expect_plain_affine

BYTES = BASE.astype("u1").tobytes()


def write_nifti():
    image = nibabel.Nifti1Image(BASE.T.astype("u1"), np.diag([1.0, 2, 3, 1]))
    image.set_qform(np.diag([-1.0, 2, 4, 1]), 1, update_affine=False)
    (OUT / "two-minds.nii").write_bytes(image.header.binaryblock + bytes(4) + BYTES)
    expect(
        "two-minds.nii",
        BASE,
        "uint8",
        [1, 2, 3],
        "mm",
        np.diag([1.0, 2, 3, 1]),
        notices=["left and right", "pixdim 4"],
    )
    wave = (BASE + 1j * BASE[::-1]).astype("c8")
    nibabel.Nifti1Image(wave.T, np.eye(4)).to_filename(OUT / "wave.nii.gz")
    expect(
        "wave.nii.gz",
        abs(wave),
        "float32",
        [1, 1, 1],
        "mm",
        np.eye(4),
        options=["--component", "magnitude"],
    )
    affine = np.diag([1.0, 2, 3, 1])
    nibabel.Nifti1Image(FRAMES.T.astype("u1"), affine).to_filename(OUT / "echoes.nii")
    expect(
        "echoes.nii", FRAMES[:, None], "uint8", [1, 2, 3], "mm", affine, options=["--axes", "czyx"]
    )
    turned = affine[:, [1, 2, 0, 3]]
    expect(
        "echoes.nii",
        FRAMES.transpose(0, 3, 1, 2),
        "uint8",
        [2, 3, 1],
        "mm",
        turned,
        options=["--axes", "tyxz"],
    )


def write_nrrd():
    def save(name, fields, sizes="7 6 5", values=BYTES):
        header = f"NRRD0005\ntype: uchar\ndimension: {len(sizes.split())}\nsizes: {sizes}\n"
        (OUT / name).write_bytes(f"{header}encoding: raw\n{fields}\n\n".encode() + values)

    save("nodes.nrrd", "axis mins: 1 0 0\naxis maxs: 7 10 10\ncenters: node node cell")
    expect("nodes.nrrd", BASE, "uint8", [1, 2, 2], origin=[1, 0, 1])
    save("units.nrrd", 'spacings: 1 -2 3000\nunits: "um" "um" "nm"\nold min: 0\nold max: 1')
    expect("units.nrrd", BASE, "uint8", [1, 2, 3], "um", notices=["between 0 and 1"])
    expect_plain_affine([1, 0, 0, 0], [0, -2, 0, 0], [0, 0, 3, 0])
    pairs = np.moveaxis(FRAMES, 0, -1).astype("u1").tobytes()
    save("vectors.nrrd", "spacings: nan 1 2 3", "2 7 6 5", pairs)
    expect("vectors.nrrd", FRAMES[:, None], "uint8", [1, 2, 3])
    save(
        "scanner.nrrd",
        "space dimension: 3\nspace directions: (1,0,0) (0,2,0) (0,0,3)\nspace origin: (4,5,6)",
    )
    expect("scanner.nrrd", BASE, "uint8", [1, 2, 3], origin=[4, 5, 6])
    (OUT / "numbered").mkdir()
    for z in range(5):
        (OUT / f"numbered/a b{z}.raw").write_bytes(BYTES[42 * z : 42 * z + 42])
    save("numbered/a.nhdr", "data file: a b%d.raw 0 4 1", values=b"")
    expect("numbered/a.nhdr", BASE, "uint8")


def write_metaimage():
    def save(name, fields):
        header = f"NDims = 3\nDimSize = 7 6 5\nElementSpacing = 1 2 3\n{fields}\n"
        header += "ElementType = MET_UCHAR\n"
        (OUT / name).write_bytes(f"{header}ElementDataFile = LOCAL\n".encode() + BYTES)

    save("position.mha", "Position = 4 5 6\nDistanceUnits = um")
    affine = np.array([[1.0, 0, 0, 4], [0, 2, 0, 5], [0, 0, 3, 6], [0, 0, 0, 1]])
    expect("position.mha", BASE, "uint8", [1, 2, 3], "um", LPS @ affine)
    save("letters.mha", "AnatomicalOrientation = LPI")
    expect("letters.mha", BASE, "uint8", [1, 2, 3], "mm", notices=["LPI"])


def write_mrc():
    def save(name, version, least, greatest):
        mrcfile.write(OUT / name, (BASE * 2).astype("u1").view("i1"))
        content = bytearray((OUT / name).read_bytes())
        struct.pack_into("<2f", content, 76, least, greatest)
        struct.pack_into("<i", content, 108, version)
        (OUT / name).write_bytes(content)

    save("mislabelled.mrc", 20140, 0, 224)
    expect("mislabelled.mrc", BASE * 2, "uint8", notices=["read as unsigned"])
    save("silent.mrc", 0, 0, 0)
    expect("silent.mrc", (BASE * 2).astype("i1"), "int8", notices=["whether its bytes are signed"])
    with mrcfile.new(OUT / "slanted.map", BASE.astype("f4")) as file:
        file.voxel_size = 2
        file.header.cellb.gamma = 120
        file.header.nxstart = -3
    expect("slanted.map", BASE, "float32", [2, 2, 2], "angstrom")
    expect_plain_affine([2, -1, 0, -6], [0, 3**0.5, 0, 0], [0, 0, 2, 0])
