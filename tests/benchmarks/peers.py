"""Times voxscope beside other tools on this machine: peers.py BUILD_FOLDER [ROW...]

Rows that open a window need a display. A row whose tool is not installed says so.
"""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chunks
import labels
import numpy as np
from timing import BUILD, first_frame, median_ms, noise, output_of, report

RIGHT, DOWN = np.array([0.866, 0, 0.5]), np.array([0.171, 0.94, -0.296])
NAPARI = """
import os, sys, napari, numpy
viewer = napari.Viewer()
viewer.add_image(numpy.load(sys.argv[1], mmap_mode="r"))
viewer.screenshot(flash=False)
os._exit(0)
"""


def our_cpu_times() -> Any:
    return output_of("voxscope", "bench", "--backend", "cpu", "--json")


def slice_centre(side: int, right: Any, down: Any, frame: int) -> Any:
    """As moving_slice() in engine/workloads.cpp."""
    return side / 2 + np.cross(right, down) * 1.37 * (frame % 41 - 20)


def vtk_image(voxels: Any) -> Any:
    import vtk
    from vtk.util import numpy_support

    vtk.vtkSMPTools.SetBackend("STDThread")
    image = vtk.vtkImageData(dimensions=voxels.shape[::-1])
    image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(voxels.ravel(), deep=True))
    return image


def aim_reslice(reslice: Any, image: Any, right: Any, down: Any, pixel: float) -> None:
    reslice.SetInputData(image)
    reslice.SetInterpolationModeToLinear()
    reslice.SetResliceAxesDirectionCosines(*right, *down, *np.cross(right, down))
    reslice.SetOutputSpacing(pixel, pixel, 1)
    reslice.SetOutputExtent(0, 1919, 0, 1079, 0, 0)
    reslice.SetOutputOrigin(-pixel / 2 * 1919, -pixel / 2 * 1079, 0)


def time_reslice(image: Any, right: Any, down: Any) -> float:
    import vtk

    reslice = vtk.vtkImageReslice()
    aim_reslice(reslice, image, right, down, 0.22)

    def frame(number: int) -> None:
        reslice.SetResliceAxesOrigin(*slice_centre(512, right, down, number) - 0.5)
        reslice.Update()

    return median_ms(frame, 41)


def cpu_slice(_: Path) -> None:
    images = {dtype: vtk_image(noise((512,) * 3, dtype)) for dtype in ("uint16", "float32")}
    planes = {"axial": (np.eye(3)[0], np.eye(3)[1]), "oblique": (RIGHT, DOWN)}
    ours: dict[str, list[float]] = {f"{dtype}/{name}": [] for dtype in images for name in planes}
    theirs: dict[str, list[float]] = {key: [] for key in ours}
    # In turns, so that a slow spell of a shared machine does not fall on one side alone.
    for _round in range(7):
        for key, taken in our_cpu_times()["slice_ms"].items():
            dtype, name = key.split("/")
            ours[key].append(taken)
            theirs[key].append(time_reslice(images[dtype], *planes[name]))
    for key, times in ours.items():
        report(f"CPU slice, {key}", statistics.median(times), "VTK", statistics.median(theirs[key]))
        report("  the fastest round of each", min(times), "VTK", min(theirs[key]))


def cpu_layers(_: Path) -> None:
    """As three_layers() and moving_layers() in engine/workloads.cpp."""
    import vtk

    def grid(side: int) -> Any:
        z, y, x = np.ogrid[:side, :side, :side]
        radius = np.sqrt(sum(((axis + 0.5) / side - 0.5) ** 2 for axis in (x, y, z)))
        return radius, x / side, y / side, z / side

    scan = (grid(256)[0] < 0.47) * np.uint16(20000) + (noise((256,) * 3, "u2") >> 3)
    radius, x, y, z = grid(85)
    waves = 2 * (radius < 0.4) * (np.sin(14 * x) + np.sin(18.2 * y) + np.sin(11.2 * z))
    radius, x, y, z = grid(384)
    labels = (radius < 0.4) * (1 + 6 * x // 1 + 6 * (6 * y // 1) + 36 * (6 * z // 1))
    blend = vtk.vtkImageBlend()
    reslices = []
    layers = ((scan, (0, 32768)), (waves.astype("f4"), (-6, 6)), (labels.astype("u1"), (0, 255)))
    for index, (voxels, window) in enumerate(layers):
        image = vtk_image(voxels)
        image.SetSpacing(*[256 / len(voxels)] * 3)
        table = vtk.vtkLookupTable(range=window)
        table.Build()
        if index > 0:
            for clear in range(64, 192) if index == 1 else [0]:
                table.SetTableValue(clear, 0, 0, 0, 0)
        # This subclass maps to colours as it goes, which is quicker than a second filter.
        reslice = vtk.vtkImageResliceToColors(lookup_table=table)
        aim_reslice(reslice, image, RIGHT, DOWN, 0.11)
        if index == 2:
            reslice.SetInterpolationModeToNearestNeighbor()
        blend.AddInputConnection(reslice.GetOutputPort())
        blend.SetOpacity(index, (1, 0.9, 0.4)[index])
        reslices.append(reslice)

    def frame(number: int) -> None:
        for reslice in reslices:
            reslice.SetResliceAxesOrigin(*slice_centre(256, RIGHT, DOWN, number) - 0.5)
        blend.Update()

    rounds = [(our_cpu_times()["layers_ms"]["three/oblique"], median_ms(frame, 41)) for _ in "123"]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    report("CPU slice of three layers", ours, "VTK", theirs)


def cpu_rays(folder: Path) -> None:
    import vtk

    path = folder / "vessels.raw"
    subprocess.run([BUILD / "voxscope_window_bench", "vessels", path], check=True)
    mapper = vtk.vtkFixedPointVolumeRayCastMapper(sample_distance=0.5, image_sample_distance=1)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.SetInputData(vtk_image(np.fromfile(path, "u1").reshape((512,) * 3)))
    opacity = vtk.vtkPiecewiseFunction()
    for point in ((40, 0), (60, 0.004), (230, 0.8)):
        opacity.AddPoint(*point)
    volume = vtk.vtkVolume(mapper=mapper)
    volume.GetProperty().SetScalarOpacity(opacity)
    volume.GetProperty().SetInterpolationTypeToLinear()
    volume.GetProperty().ShadeOn()
    renderer = vtk.vtkRenderer()
    renderer.AddVolume(volume)
    renderer.ResetCamera()
    camera = renderer.GetActiveCamera()
    camera.Azimuth(21)
    camera.Elevation(16)
    camera.Zoom(1.35)
    window = vtk.vtkRenderWindow(size=(1920, 1080), multi_samples=0)
    window.AddRenderer(renderer)
    window.Render()
    times = []
    for _ in range(3):
        camera.Azimuth(7)
        window.Render()
        times.append(1000 * mapper.GetTimeToDraw())
    ours = our_cpu_times()["render_ms"]["sparse/shaded"]
    report("CPU 3D view, sparse, shaded", ours, "VTK", statistics.median(times))


def start(folder: Path) -> None:
    cube = noise((512,) * 3, "u2")
    np.save(folder / "cube.npy", cube)
    np.save(folder / "large.npy", np.tile(cube, (10, 1, 1)))
    os.sync()
    ours, large = (
        statistics.median(first_frame(folder / name, folder) for _ in range(7))
        for name in ("cube.npy", "large.npy")
    )
    report("First slice", ours, "ten times the file", large)
    command = [sys.executable, "-c", NAPARI, str(folder / "cube.npy")]
    report("First slice", ours, "napari", median_ms(lambda _: subprocess.check_call(command), 3))


def idle(folder: Path) -> None:
    with subprocess.Popen([BUILD / "voxscope", "--report", folder / "idle"]) as viewer:

        def reading(seconds: int) -> tuple[int, int]:
            time.sleep(seconds)
            times = Path(f"/proc/{viewer.pid}/stat").read_text().split()[13:15]
            frames = (folder / "idle").read_text().split("\nframes\t")[1].split()[4]
            return sum(map(int, times)), int(frames)

        before, after = reading(4), reading(10)
        viewer.terminate()
    share = (after[0] - before[0]) / os.sysconf("SC_CLK_TCK") / 10
    print(f"Idle for 10 s: {after[1] - before[1]} frames, {share:.1%} of a core")


def nifti(folder: Path) -> None:
    import nibabel

    # Smooth with some noise, like a scan: 268 MB that pack to about a half.
    wave = (400 * np.sin(np.arange(512) / 40)).astype("i2")
    voxels = wave[:, None, None] + wave[:, None] + wave + (noise((512,) * 3, "u2") % 32).view("i2")
    path = folder / "scan.nii.gz"
    nibabel.Nifti1Image(voxels, np.eye(4)).to_filename(path)
    ours = median_ms(lambda _: output_of("voxscope", "info", path, "--json"), 5)
    theirs = median_ms(lambda _: np.asanyarray(nibabel.load(path).dataobj), 5)
    report("Open a .nii.gz", ours, "nibabel", theirs)


def gpu(_: Path) -> None:
    import cupy
    import torch
    from cupyx.scipy.ndimage import map_coordinates

    rows = output_of("voxscope_gpu_bench")
    for what, times in rows.items():
        if len(times) == 1:
            print(f"GPU {what}: {times['voxscope']:.2f} ms")
        for peer in list(times)[1:]:
            report(f"GPU {what}", times["voxscope"], peer, times[peer])

    def kernel_ms(work: Callable[[], object]) -> float:
        times = []
        for _ in range(41):
            begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            begin.record()
            work()
            end.record()
            end.synchronize()
            times.append(float(begin.elapsed_time(end)))
        return statistics.median(times)

    # The peers get their coordinates ready-made, outside the timing.
    y, x = np.mgrid[-1080:1080, -1920:1920][..., None] * 0.22
    points = torch.tensor(slice_centre(1024, RIGHT, DOWN, 21) + x * RIGHT + y * DOWN).float().cuda()
    voxels = torch.rand((1, 1, 1024, 1024, 1024), device="cuda")
    grid = points[None, None] / 512 - 1
    indices = cupy.asarray(points.flip(2).permute(2, 0, 1).contiguous())
    array = cupy.asarray(voxels[0, 0])
    ours = rows["slice"]["voxscope"]
    report("GPU slice", ours, "CuPy", kernel_ms(lambda: map_coordinates(array, indices, order=1)))
    sample = functools.partial(torch.nn.functional.grid_sample, voxels, grid, align_corners=False)
    report("GPU slice", ours, "PyTorch", kernel_ms(sample))


IN_CHUNKS = (chunks.dicom, chunks.tiff, chunks.hdf5, chunks.zarr, chunks.pyramid, chunks.loading)
OF_LABELS = (labels.label_stats, labels.scores)
ROWS = {
    row.__name__: row
    for row in (cpu_slice, cpu_layers, cpu_rays, start, idle, nifti, *OF_LABELS, *IN_CHUNKS, gpu)
}
for row_name in sys.argv[2:] or ROWS:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        try:
            ROWS[row_name](Path(scratch))
        except (ImportError, subprocess.CalledProcessError) as problem:
            print(f"{row_name}: not measured: {problem}")
