"""Files of each format as its usual library writes them."""

import h5py
import mrcfile
import nibabel
import nrrd
import numpy as np
import pydicom
import tifffile
import vtk
from common import (
    BASE,
    FRAMES,
    LPS,
    OUT,
    SHEARED,
    SHEARED_SPACING,
    dicom_item,
    expect,
    write_dicom_file,
)
from vtk.util import numpy_support


def write_npy():
    for name, code in (("half", ">f2"), ("long", ">i8"), ("bool", "?"), ("signed", "i1")):
        np.save(OUT / f"{name}.npy", BASE.astype(code))
        expect(f"{name}.npy", BASE.astype(code), np.dtype(code).name)
    np.save(OUT / "fortran.npy", np.asfortranarray(FRAMES.T.astype("u2")))
    expect("fortran.npy", FRAMES, "uint16")
    np.save(OUT / "flat.npy", BASE[0].astype("f8"))
    expect("flat.npy", BASE[:1], "float64")


def write_nifti():
    holed = np.where(BASE == 12, np.nan, BASE).astype("f4")
    nibabel.Nifti1Image(holed.T, SHEARED).to_filename(OUT / "sheared.nii")
    expect("sheared.nii", holed, "float32", SHEARED_SPACING, "mm", SHEARED)
    image = nibabel.Nifti2Image(FRAMES.T.astype("i2"), None, nibabel.Nifti2Header(endianness=">"))
    turned = np.array([[0, 2.0, 0, 1], [1, 0, 0, 2], [0, 0, 3, 3], [0, 0, 0, 1]])
    image.set_data_dtype("i2")
    image.set_qform(turned, 1)
    image.header.set_slope_inter(-0.5, 7)
    image.to_filename(OUT / "two.nii.gz")
    expect("two.nii.gz", FRAMES * -0.5 + 7, "int16", [1, 2, 3], "mm", turned)
    nibabel.Nifti1Pair(BASE.T.astype("u1"), SHEARED).to_filename(OUT / "pair.img")
    expect("pair.img", BASE, "uint8", SHEARED_SPACING, "mm", SHEARED)


def write_nrrd():
    lps = LPS @ SHEARED
    header = {"space": "LPS", "space directions": lps[:3, :3].T, "space origin": lps[:3, 3]}
    for encoding in ("raw", "gzip", "bzip2", "ascii"):
        name = f"{encoding}.nrrd"
        nrrd.write(str(OUT / name), BASE.T.astype(">i2"), {**header, "encoding": encoding})
        expect(name, BASE, "int16", SHEARED_SPACING, "mm", SHEARED)
    colours = np.stack([BASE, BASE + 1, BASE + 2])
    kinds = {"kinds": ["RGB-color", "domain", "domain", "domain"], "encoding": "raw"}
    nrrd.write(str(OUT / "colour.nhdr"), np.moveaxis(colours, 0, -1).T.astype("u1"), kinds)
    expect("colour.nhdr", colours[:, None], "uint8")


def write_vtk():
    def image_of(dtype):
        image = vtk.vtkImageData(dimensions=BASE.shape[::-1], spacing=(1, 2, 3))
        values = numpy_support.numpy_to_vtk(BASE.astype(dtype).ravel(), deep=True)
        image.GetPointData().SetScalars(values)
        return image

    for name, dtype, kind in (("binary", "i2", 2), ("text", "f4", 1), ("bytes", "u1", 2)):
        writer = vtk.vtkStructuredPointsWriter(file_name=str(OUT / f"{name}.vtk"), file_type=kind)
        writer.SetInputData(image_of(dtype))
        writer.Write()
        expect(f"{name}.vtk", BASE, np.dtype(dtype).name, [1, 2, 3])
    for name, packed in (("packed.mha", True), ("detached.mhd", False)):
        writer = vtk.vtkMetaImageWriter(file_name=str(OUT / name), compression=packed)
        writer.SetInputData(image_of("u2"))
        writer.Write()
        expect(name, BASE, "uint16", [1, 2, 3], "mm", LPS @ np.diag([1, 2, 3, 1]))


def write_tiff():
    hyper = np.stack([FRAMES, FRAMES + 5, FRAMES + 9]).astype("u2")
    about = {"axes": "TZCYX", "spacing": 3, "unit": "micron"}
    for name, truncate in (("imagej.tif", False), ("imagej-unlisted.tif", True)):
        options = {"imagej": True, "resolution": (2, 4), "metadata": about, "truncate": truncate}
        tifffile.imwrite(OUT / name, np.moveaxis(hyper, 0, 2), **options)
        expect(name, hyper, "uint16", [0.5, 0.25, 3], "um")
    about = {"axes": "CTZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25}
    about |= {"PhysicalSizeZ": 3000, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite(OUT / "stack.ome.tif", hyper, metadata=about, compression="zlib")
    expect("stack.ome.tif", hyper, "uint16", [0.5, 0.25, 3], "um")
    tifffile.imwrite(OUT / "big.tiff", FRAMES.astype("f4"), bigtiff=True, byteorder=">")
    expect("big.tiff", FRAMES, "float32")
    wide = np.tile(hyper[:, :1, :2], 3).astype("u1")
    tifffile.imwrite(OUT / "tiled.tif", np.moveaxis(wide[:, 0], 0, -1), tile=(16, 16))
    expect("tiled.tif", wide, "uint8")
    tifffile.imwrite(OUT / "mask.tif", BASE > 50)
    expect("mask.tif", BASE > 50, "uint8")
    (OUT / "slices").mkdir()
    for z, plane in enumerate(BASE):
        tifffile.imwrite(OUT / "slices" / f"z{z + 8}.TIF", plane.astype("i2"))
    expect("slices", BASE, "int16")


def write_mrc_and_hdf5():
    mrcfile.write(OUT / "signed.mrc", (BASE - 60).astype("i1"), voxel_size=(1, 2, 3))
    expect("signed.mrc", BASE - 60, "int8", [1, 2, 3], "angstrom")
    mrcfile.write(OUT / "stack.mrc.gz", FRAMES.astype(">f2"))
    expect("stack.mrc.gz", FRAMES, "float16")
    with h5py.File(OUT / "one.h5", "w") as file:
        file["notes"] = [1, 2]
        file.create_dataset("a/b", data=BASE.astype(">i4"), chunks=(2, 3, 4), compression="gzip")
        file["a/b"].attrs["element_size_um"] = [3, 2, 1]
    expect("one.h5", BASE, "int32", [1, 2, 3], "um")
    with h5py.File(OUT / "several.h5", "w") as file:
        file["first"] = BASE.astype("f2")
        file["second"] = FRAMES.astype("f8")
    expect("several.h5", BASE, "float16", dataset="/first")
    expect("several.h5", FRAMES, "float64", dataset="second")


def write_dicom():
    # A tilted gantry: the slices step along z, but their normal leans.
    lps = np.array([[0.5, 0, 0, 1], [0, 0.6, 0, 2], [0, 0.45, 2, 3], [0, 0, 0, 1]])
    leaning = {"ImageOrientationPatient": [1, 0, 0, 0, 0.8, 0.6]}
    sizes = {"PixelSpacing": [0.75, 0.5]}
    geometry = ([0.5, 0.75, 2], "mm", LPS @ lps)
    places = [{"ImagePositionPatient": [1, 2, 3 + 2 * z]} for z in range(5)]
    for z, place in enumerate(places):
        fields = {**leaning, **sizes, **place, "RescaleIntercept": -1000}
        write_dicom_file(OUT / f"tilted/IM{4 - z}", 1, BASE[z], RescaleSlope=2, **fields)
        write_dicom_file(OUT / f"rescaled/x{z}.DCM", 2, BASE[z], True, RescaleSlope=z + 1, **fields)
    expect("tilted", BASE * 2 - 1000, "int16", *geometry)
    slopes = np.arange(1, 6)[:, None, None]
    expect("rescaled/x3.DCM", BASE * slopes - 1000, "float32", *geometry, notices=["float32"])
    shared = dicom_item(
        PlaneOrientationSequence=[dicom_item(**leaning)],
        PixelMeasuresSequence=[dicom_item(**sizes)],
    )
    frames = [dicom_item(PlanePositionSequence=[dicom_item(**place)]) for place in places[::-1] * 2]
    write_dicom_file(
        OUT / "enhanced.dcm",
        3,
        FRAMES[:, ::-1].reshape(10, 6, 7),
        SOPClassUID=pydicom.uid.EnhancedCTImageStorage,
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=frames,
    )
    expect("enhanced.dcm", FRAMES, "int16", *geometry)
