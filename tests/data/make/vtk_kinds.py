"""VTK images with several arrays, as ParaView saves them."""

import numpy as np
import vtk
from common import BASE, OUT, expect, expect_plain_affine, refused
from vtk.util import numpy_support

FLOW = np.stack([BASE, BASE + 1, -BASE]).astype("f4")
CELLS = BASE[1:, 1:, 1:]
PLACE = {"spacing": [1, 2, 3], "origin": [11, 20, 30]}


def named(name, values, components=1):
    array = numpy_support.numpy_to_vtk(values.reshape(-1, components), deep=True)
    array.SetName(name)
    return array


def simulation():
    image = vtk.vtkImageData(extent=(1, 7, 0, 5, 0, 4), spacing=(1, 2, 3), origin=(10, 20, 30))
    notes = vtk.vtkStringArray(name="notes")
    for note in ("", "a b", "long " * 20):
        notes.InsertNextValue(note)
    image.GetFieldData().AddArray(notes)
    flow = named("flow speed", np.moveaxis(FLOW, 0, -1), 3)
    flow.SetComponentName(1, "north")
    flow.GetRange(-1)
    image.GetPointData().SetVectors(flow)
    image.GetPointData().SetScalars(named("density", BASE.astype("i2")))
    image.GetCellData().AddArray(named("pressure", CELLS.astype("f8")))
    return image


def save(writer, name, image):
    writer.SetFileName(str(OUT / name))
    writer.SetInputData(image)
    writer.Write()


def expect_simulation(name):
    expect(name, BASE, "int16", notices=["3 arrays"], **PLACE)
    expect(name, FLOW[:, None], "float32", dataset="flow speed", **PLACE)
    expect(name, CELLS, "float64", [1, 2, 3], dataset="pressure", origin=[11.5, 21, 31.5])


def write_legacy():
    for name, kind in (("arrays-text.vtk", 1), ("arrays.vtk", 2)):
        save(vtk.vtkStructuredPointsWriter(file_type=kind, write_extent=True), name, simulation())
        expect_simulation(name)


def write_xml():
    text, inline, appended = range(3)
    zlib, lz4, lzma = range(1, 4)
    ways = {
        "text": {"data_mode": text},
        "inline": {"data_mode": inline, "compressor_type": 0, "byte_order": 0},
        "inline-zlib": {"data_mode": inline, "compressor_type": zlib, "block_size": 64},
        "raw": {"encode_appended_data": False, "compressor_type": 0, "header_type": 64},
        "raw-lz4": {"encode_appended_data": False, "compressor_type": lz4, "byte_order": 0},
        "base64-lzma": {"data_mode": appended, "compressor_type": lzma, "header_type": 64},
    }
    for name, settings in ways.items():
        writer = vtk.vtkXMLImageDataWriter()
        for key, value in settings.items():
            getattr(writer, "Set" + key.title().replace("_", ""))(value)
        save(writer, f"{name}.vti", simulation())
        expect_simulation(f"{name}.vti")
    turned = simulation()
    turned.SetDirectionMatrix(0, 1, 0, -1, 0, 0, 0, 0, 1)
    save(vtk.vtkXMLImageDataWriter(), "turned.vti", turned)
    expect("turned.vti", BASE, "int16", [1, 2, 3], dataset="density")
    expect_plain_affine([0, 2, 0, 10], [-1, 0, 0, 19], [0, 0, 3, 30])
    save(vtk.vtkXMLPolyDataWriter(), "surface.vtp", vtk.vtkPolyData())
    refused("surface.vtp", "only ImageData")


def write_pieces():
    (OUT / "pieces").mkdir()
    listed = []
    for first, last in ((1, 4), (4, 7)):
        part = simulation()
        part.Crop((first, last, 0, 5, 0, 4))
        save(vtk.vtkXMLImageDataWriter(), f"pieces/{first}.vti", part)
        listed.append(f'<Piece Source="{first}.vti"/>')
    image = '<PImageData WholeExtent="1 7 0 5 0 4" Origin="10 20 30" Spacing="1 2 3">'
    (OUT / "pieces/all.pvti").write_text(
        f"<VTKFile>{image}{''.join(listed)}</PImageData></VTKFile>"
    )
    expect_simulation("pieces/all.pvti")
