"""The values that fixtures hold, and the list of what each should give."""

from pathlib import Path

import numpy as np
import pydicom

OUT = Path(__file__).parents[1] / "volumes"
# Indexed [z, y, x], with unequal sides and no symmetry.
BASE = (np.arange(5 * 6 * 7).reshape(5, 6, 7) * 37 + 11) % 113
FRAMES = np.stack([BASE, BASE + 1])
SHEARED = np.array([[0, -2, 0.5, 10], [1.5, 0, 0, -20], [0, 0.3, 3, 30], [0, 0, 0, 1]])
SHEARED_SPACING = np.linalg.norm(SHEARED[:3, :3], axis=0).tolist()
LPS = np.diag([-1.0, -1, 1, 1])
cases = []


def refused(path, cause, **more):
    cases.append({"path": path, "refused": cause, **more})


def expect(path, values, dtype, spacing=None, unit=None, affine=None, **more):
    """`values` is indexed [component, frame, z, y, x]; leading axes may be left out.

    `notices` lists a part of each notice, and `options` go on the command line.
    """
    values = values.reshape((1,) * (5 - values.ndim) + values.shape).astype(float)
    first = values[0, 0]
    z, y, x = (n - 1 for n in first.shape)
    last = {"frame": values.shape[1] - 1, "component": values.shape[0] - 1}
    cases.append(
        {
            "path": path,
            "dims": first.shape[::-1],
            "frames": values.shape[1],
            "components": values.shape[0],
            "dtype": dtype,
            "spacing": spacing,
            "spacing_unit": unit,
            "ras_affine": None if affine is None else affine.tolist(),
            "origin": None,
            "min": np.nanmin(first),
            "max": np.nanmax(first),
            "mean": np.nanmean(first),
            "nan_count": int(np.isnan(first).sum()),
            "probes": [
                {"ijk": [i, j, k], "value": first[k, j, i]}
                for i, j, k in ((x, 0, 0), (1, y, 0), (2, 1, z))
            ],
            "extra_probe": {"ijk": [1, 2, z], "value": values[-1, -1, z, 2, 1], **last},
            **more,
        }
    )


def expect_plain_affine(*rows):
    """For the last case, whose world is not anatomical."""
    origin = [row[3] for row in rows]
    cases[-1].update(affine=[*rows, [0, 0, 0, 1]], origin=origin if any(origin) else None)


def dicom_item(**fields):
    item = pydicom.Dataset()
    item.update(fields)
    return item


def write_dicom_file(path, series, pixels, packed=False, **fields):
    item = dicom_item(SOPClassUID=pydicom.uid.CTImageStorage, Modality="CT")
    item.update({"SeriesInstanceUID": f"2.25.{series}", **fields})
    item.set_pixel_data(pixels.astype("i2"), "MONOCHROME2", 16)
    if packed:
        item.compress(pydicom.uid.RLELossless)
    item.SOPInstanceUID = pydicom.uid.generate_uid(entropy_srcs=[path.name, str(series)])
    path.parent.mkdir(exist_ok=True)
    item.save_as(path, enforce_file_format=True)
