"""Writes the reader fixtures in ../volumes, and what they hold.

Run `python tests/data/make` with the environment of tests/benchmarks/peers.yml.
"""

import json
import shutil

import arrays
import dicom_kinds
import headers
import tiff_kinds
import usual
import vtk_kinds
from common import OUT, cases

shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir()
for module in (usual, arrays, dicom_kinds, headers, tiff_kinds, vtk_kinds):
    for name, write in vars(module).items():
        if name.startswith("write_") and write.__module__ == module.__name__:
            write()
(OUT / "expected.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
