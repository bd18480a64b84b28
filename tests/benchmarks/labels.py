"""The rows of peers.py that measure and score labels."""

import statistics
from pathlib import Path
from typing import Any

import numpy as np
from timing import median_ms, noise, output_of, report


def write_scan(path: Path, voxels: Any, spacing: tuple[float, ...]) -> Path:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(spacing)
    sitk.WriteImage(image, path)
    return path


def label_stats(folder: Path) -> None:
    """A head at 1 mm, under 216 labels at 0.5 mm. Both sides read the files."""
    z, y, x = np.ogrid[-1:1:362j, -1:1:434j, -1:1:362j]
    inside = x * x + y * y + z * z < 0.8
    cells = [(3 * axis + 3).astype("u1") for axis in (x, y, z)]
    atlas = write_scan(
        folder / "atlas.nii.gz", inside * (1 + cells[0] + 6 * cells[1] + 36 * cells[2]), (0.5,) * 3
    )
    scan = write_scan(
        folder / "scan.nii.gz",
        inside[::2, ::2, ::2] * (noise((181, 217, 181), "u1") >> 3),
        (1,) * 3,
    )

    compare_label_stats(scan, atlas)
    shared = Path(__file__).resolve().parents[3] / "shared"
    if (public := shared / "layers/AllenAtlas.nii.gz").exists():
        compare_label_stats(shared / "volumes/nifti/ch2.nii.gz", public)


def compare_label_stats(scan: Path, atlas: Path) -> None:
    import SimpleITK as sitk

    def with_simpleitk(_: int) -> None:
        values = sitk.ReadImage(scan)
        labels = sitk.Resample(sitk.ReadImage(atlas), values, interpolator=sitk.sitkNearestNeighbor)
        figures = sitk.LabelStatisticsImageFilter()
        figures.UseHistogramsOff()
        figures.Execute(values, labels)

    def with_voxscope(_: int) -> None:
        output_of("voxscope", "stats", scan, "--labels", atlas, "--json")

    rounds = [(median_ms(with_voxscope, 3), median_ms(with_simpleitk, 3)) for _ in range(7)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    report(f"Figures for each label of {atlas.name}", ours, "SimpleITK", theirs)


def lumps(shape: tuple[int, ...], places: list[tuple[int, int, int, int]], phase: float) -> Any:
    """A label for each x, y, z and radius."""
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    bumps = 1 + 0.12 * np.sin(x / 5 + phase) * np.sin(y / 6) + 0.1 * np.sin(z / 4 + phase)
    labels = np.zeros(shape, "u1")
    for label, (a, b, c, radius) in enumerate(places, 1):
        labels[np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) < radius * bumps] = label
    return labels


def scores(folder: Path) -> None:
    """Eight organs in 256×256×160 voxels. Both sides read the files."""
    import SimpleITK as sitk
    from scipy import ndimage

    spacing = (0.8, 0.8, 2.0)
    places = [
        (60 + 130 * (k & 1), 60 + 65 * (k & 2), 42 + 19 * (k & 4), 12 + 3 * k) for k in range(8)
    ]
    own, other = (lumps((160, 256, 256), places, phase) for phase in (0, 1.5))
    a, b = (
        write_scan(folder / "a.nii.gz", own, spacing),
        write_scan(folder / "b.nii.gz", other, spacing),
    )

    def with_voxscope(_: int) -> Any:
        return output_of("voxscope", "stats", "--labels", a, "--against", b, "--json")["labels"]

    def with_simpleitk(_: int) -> None:
        images = sitk.ReadImage(a), sitk.ReadImage(b)
        sitk.LabelOverlapMeasuresImageFilter().Execute(*images)
        shapes = sitk.LabelShapeStatisticsImageFilter()
        shapes.ComputePerimeterOff()
        shapes.Execute(sitk.Maximum(*images))
        for label in shapes.GetLabels():
            # Only the box around each label, which is far quicker than the whole.
            box = np.array(shapes.GetBoundingBox(label))
            part = [(box[3:] + 2).tolist(), (box[:3] - 1).tolist()]
            edges = [sitk.BinaryContour(sitk.RegionOfInterest(it, *part) == label) for it in images]
            for source, target in (edges, edges[::-1]):
                field = sitk.SignedMaurerDistanceMap(
                    target, squaredDistance=False, useImageSpacing=True
                )
                np.percentile(
                    np.abs(sitk.GetArrayFromImage(field)[sitk.GetArrayFromImage(source) > 0]), 95
                )

    rounds = [(median_ms(with_voxscope, 3), median_ms(with_simpleitk, 3)) for _ in range(5)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    report("Scores of eight labels", ours, "SimpleITK", theirs)

    errors = []
    for row in with_voxscope(0):
        masks = own == row["label"], other == row["label"]
        edges = [mask & ~ndimage.binary_erosion(mask) for mask in masks]
        fields = [
            ndimage.distance_transform_edt(~edge, np.array(spacing[::-1], "f4")) for edge in edges
        ]
        wanted = max(np.percentile(fields[k][edges[1 - k]], 95) for k in (0, 1))
        dice = 2 * (masks[0] & masks[1]).sum() / (masks[0].sum() + masks[1].sum())
        errors += [abs(row["hausdorff95"] - wanted), abs(row["dice"] - dice)]
    print(f"The largest difference from SciPy's scores: {max(errors):.1e}")
