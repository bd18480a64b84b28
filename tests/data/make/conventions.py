"""Conventions over HDF5, netCDF, Zarr and DICOM, and MGH, each written by its own library."""

import netCDF4
import ngff_zarr
import nibabel
import npy2bdv
import numpy as np
import openpmd_api
import rt_utils
import tensorstore
import vtk
import xarray
from common import (
    BASE,
    FRAMES,
    OUT,
    SHEARED,
    SHEARED_SPACING,
    expect,
    expect_plain_affine,
    write_dicom_file,
)
from vtk.util import numpy_support

FOLDER = OUT.with_name("conventions")
GAPS = np.where(BASE % 10 == 0, np.nan, BASE)
CHANNELS = np.stack([FRAMES, FRAMES + 40000])


def write_classic_netcdf():
    for version, name in (("CLASSIC", "1"), ("64BIT_OFFSET", "2"), ("64BIT_DATA", "5")):
        path = f"records-{name}.nc"
        with netCDF4.Dataset(FOLDER / path, "w", format="NETCDF3_" + version) as file:
            for dimension, length in (("time", None), ("z", 5), ("y", 6), ("x", 7)):
                file.createDimension(dimension, length)
            file.createVariable("time", "f8", ["time"])[:] = [0, 1]
            for axis, values in (("x", 3 + 2 * np.arange(7)), ("y", -np.arange(6))):
                file.createVariable(axis, "f4", [axis])[:] = values
                file[axis].units = "km"
            file.createVariable("z", "i4", ["z"])[:] = 500 * np.arange(5)
            file["z"].units = "m"
            file.createVariable("odd", "i1", ["time", "z", "y", "x"])[:] = FRAMES
            packed = file.createVariable("packed", "i2", ["time", "z", "y", "x"], fill_value=-1)
            packed.setncatts({"scale_factor": 0.5, "add_offset": -7.0})
            packed[:] = np.ma.masked_array(FRAMES, FRAMES % 10 == 0)
            file.createVariable("unwritten", "f4", ["z", "y", "x"])[:3] = BASE[:3]
        unwritten = np.where(np.arange(5)[:, None, None] < 3, BASE, np.nan)
        for dataset, values, dtype in (
            ("odd", FRAMES, "int8"),
            ("packed", np.where(FRAMES % 10 == 0, np.nan, FRAMES), "int16"),
            ("unwritten", unwritten, "float32"),
        ):
            expect(path, values, dtype, [2, 1, 0.5], "km", dataset=dataset)
            expect_plain_affine([2, 0, 0, 3], [0, -1, 0, 0], [0, 0, 0.5, 0])
    # A lone record variable is stored without padding.
    with netCDF4.Dataset(FOLDER / "lone.nc", "w", format="NETCDF3_CLASSIC") as file:
        for dimension, length in (("z", None), ("y", 6), ("x", 7)):
            file.createDimension(dimension, length)
        file.createVariable("v", "i1", ["z", "y", "x"])[:] = BASE
    expect("lone.nc", BASE, "int8")


def write_xarray():
    coordinates = {
        axis: (axis, start + step * np.arange(length), {"units": "m"})
        for axis, start, step, length in (("x", 1, 4.0, 5), ("y", 2, 3.0, 6), ("z", 9, -2.0, 7))
    }
    field = xarray.Dataset({"u": (("x", "y", "z"), GAPS)}, coordinates)
    encoding = {"u": {"dtype": "int16", "scale_factor": 0.25, "_FillValue": -999}}
    field.to_netcdf(FOLDER / "xarray.nc", encoding=encoding)
    for version in (2, 3):
        field.to_zarr(FOLDER / f"xarray-{version}.zarr", zarr_format=version, encoding=encoding)
    for path in ("xarray.nc", "xarray-2.zarr", "xarray-3.zarr"):
        expect(path, GAPS, "int16", [2, 3, 4], "m")
        expect_plain_affine([0, 0, 4, 1], [0, 3, 0, 2], [-2, 0, 0, 9])


def write_mgh():
    for path, dtype in (("frames.mgz", "int16"), ("frames.mgh", "float32"), ("wide.mgz", "int32")):
        nibabel.MGHImage(FRAMES.T.astype(dtype), SHEARED).to_filename(FOLDER / path)
        expect(path, FRAMES, dtype, SHEARED_SPACING, "mm", SHEARED)


def write_traced_structures():
    """The mask has a hole, a slanted edge and a lone voxel."""
    slices = BASE.repeat(2, 1).repeat(2, 2)
    for z, pixels in enumerate(slices):
        place = {"ImagePositionPatient": [-3.3, 4.1, 2 * z], "PixelSpacing": [0.7, 0.7]}
        place |= {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "FrameOfReferenceUID": "2.25.3"}
        study = {"StudyInstanceUID": "2.25.2", "StudyID": "1", "StudyDate": "", "StudyTime": ""}
        write_dicom_file(FOLDER / f"scan/{z}.dcm", 1, pixels, **place, **study)
    mask = np.zeros(slices.shape, bool)
    mask[1:4, 1:11, 1:11] = np.tri(10)
    mask[2, 7:9, 3:5], mask[3, 2, 12] = False, True
    np.save(FOLDER / "traced.npy", mask)
    structures = rt_utils.RTStructBuilder.create_new(str(FOLDER / "scan"))
    structures.add_roi(np.moveaxis(mask, 0, -1), name="wedge")
    structures.save(str(FOLDER / "traced.dcm"))


def write_n5():
    blosc = {"type": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1}
    for compression in (
        {"type": "raw"},
        {"type": "bzip2"},
        {"type": "xz"},
        {"type": "zstd"},
        blosc,
    ):
        path = f"{compression['type']}.n5"
        metadata = {"dimensions": [7, 6, 5], "blockSize": [4, 6, 3], "dataType": "uint16"}
        metadata |= {"compression": compression, "resolution": [4, 4, 40], "units": ["nm"] * 3}
        spec = {"driver": "n5", "kvstore": f"file://{FOLDER / path}", "metadata": metadata}
        tensorstore.open(spec, create=True).result().write(BASE.T.astype("u2")).result()
        expect(path, BASE, "uint16", [4, 4, 40], "nm")


def write_ome_zarr():
    image = ngff_zarr.to_ngff_image(
        BASE.astype("u1"),
        "zyx",
        scale={"z": 3, "y": 2, "x": 1},
        translation={"z": 30, "y": 20, "x": 10},
        axes_units=dict.fromkeys("zyx", "micrometer"),
    )
    pyramid = ngff_zarr.to_multiscales(image, scale_factors=[])
    ngff_zarr.to_ngff_zarr(str(FOLDER / "systems.ome.zarr"), pyramid, version="0.6")
    expect("systems.ome.zarr", BASE, "uint8", [1, 2, 3], "um", origin=[10, 20, 30])


def write_openpmd():
    series = openpmd_api.Series(str(FOLDER / "openpmd.h5"), openpmd_api.Access.create)
    for step, values in zip((90, 100), FRAMES, strict=True):
        mesh = series.iterations[step].meshes["E"]
        mesh.axis_labels, mesh.grid_spacing = ["z", "y", "x"], [3, 2, 1]
        mesh.grid_global_offset, mesh.grid_unit_SI = [30, 20, 10], 0.5
        for name in "xy":
            mesh[name].reset_dataset(openpmd_api.Dataset(np.dtype("f4"), BASE.shape))
            mesh[name].position, mesh[name].unit_SI = [0, 0, 0.5], 2
        mesh["x"].store_chunk(values.astype("f4"))
        mesh["y"].make_constant(np.float32(4))
        series.flush()
    series.close()
    # With a constant among them, the components are read as float64.
    expect("openpmd.h5", 2 * np.stack([FRAMES, FRAMES * 0 + 4]), "float64", [0.5, 1, 1.5], "m")
    expect_plain_affine([0.5, 0, 0, 5.25], [0, 1, 0, 10], [0, 0, 1.5, 15])


def write_bigdataviewer():
    writer = npy2bdv.BdvWriter(str(FOLDER / "views.h5"), nchannels=2, blockdim=((4, 4, 4),))
    for channel, time in np.ndindex(2, 2):
        writer.append_view(
            CHANNELS[channel, time].astype("u2"),
            time=time,
            channel=channel,
            voxel_size_xyz=(0.5, 0.5, 2),
            voxel_units="um",
            calibration=(1, 1, 4),
        )
    writer.write_xml()
    writer.close()
    for path in ("views.h5", "views.xml"):
        expect(path, CHANNELS, "uint16", [0.5, 0.5, 2], "um")


def write_vtkhdf():
    image = vtk.vtkImageData(extent=(1, 7, 0, 5, 0, 4), spacing=(1, 2, 3), origin=(10, 20, 30))
    image.SetDirectionMatrix(0, 1, 0, -1, 0, 0, 0, 0, 1)
    flow = np.moveaxis(FRAMES, 0, -1).astype("f4")
    for data, name, values in (
        (image.GetPointData(), "flow", flow.reshape(-1, 2)),
        (image.GetCellData(), "pressure", BASE[1:, 1:, 1:].astype("i2").ravel()),
    ):
        array = numpy_support.numpy_to_vtk(values, deep=True)
        array.SetName(name)
        data.AddArray(array)
    writer = vtk.vtkHDFWriter(file_name=str(FOLDER / "turned.vtkhdf"))
    writer.SetInputData(image)
    writer.Write()
    expect("turned.vtkhdf", FRAMES[:, None], "float32", [1, 2, 3], dataset="flow")
    expect_plain_affine([0, 2, 0, 10], [-1, 0, 0, 19], [0, 0, 3, 30])
    expect("turned.vtkhdf", BASE[1:, 1:, 1:], "int16", [1, 2, 3], dataset="pressure")
    expect_plain_affine([0, 2, 0, 11], [-1, 0, 0, 18.5], [0, 0, 3, 31.5])
