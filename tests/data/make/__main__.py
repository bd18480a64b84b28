"""Writes the reader fixtures in ../volumes, ../zarr and ../conventions, and what they hold.

Run `python tests/data/make` with the environment of tests/benchmarks/peers.yml.
"""

import json
import shutil

import arrays
import conventions
import dicom_kinds
import headers
import tiff_kinds
import usual
import vtk_kinds
import zarr_kinds
from common import OUT, cases


def make(folder, *modules):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    cases.clear()
    for module in modules:
        for name, write in vars(module).items():
            if name.startswith("write_") and write.__module__ == module.__name__:
                write()
    lines = ",\n".join(map(json.dumps, cases)).replace("NaN", "null")
    (folder / "expected.json").write_text(f"[\n{lines}\n]\n")


make(OUT, usual, arrays, dicom_kinds, headers, tiff_kinds, vtk_kinds)
make(zarr_kinds.STORES, zarr_kinds)
make(conventions.FOLDER, conventions)
