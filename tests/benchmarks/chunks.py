"""The rows of peers.py for formats that are read in chunks."""

import contextlib
import functools
import http.server
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from timing import BUILD, first_frame, median_ms, report

NAPARI = """
import os, sys, napari
viewer = napari.Viewer()
viewer.open(sys.argv[1], plugin="napari-ome-zarr")
viewer.screenshot(flash=False)
os._exit(0)
"""


@functools.cache
def noisy_scan() -> Any:
    z, y, x = np.ogrid[-1:1:400j, -1:1:512j, -1:1:512j]
    random = np.random.default_rng(1)
    planes = [
        200 + 900 * (x[0] ** 2 + y[0] ** 2 + level**2 < 0.8) + random.normal(0, 25, (512, 512))
        for level in z.ravel()
    ]
    return np.array(planes, "u2")


def compare(what: str, path: Path, peer: str, read: Callable[[], Any]) -> None:
    """Our time is of the whole process, and the peer's of its call alone."""
    assert np.array_equal(read(), noisy_scan())
    image = path.with_name("slice.npy")

    def ours(*arguments: Any) -> float:
        command = [BUILD / "voxscope", *arguments]
        return median_ms(lambda _: subprocess.run(command, check=True, capture_output=True), 1)

    # In turns, so that a slow spell of a shared machine does not fall on one side alone.
    rounds = [
        (ours("slice", path, "-o", image), ours("info", path), median_ms(lambda _: read(), 1))
        for _ in range(5)
    ]
    assert np.array_equal(np.load(image), noisy_scan()[200])
    one, everything, theirs = map(statistics.median, zip(*rounds, strict=True))
    report(f"{what}, slice", one, peer, theirs)
    report(f"{what}, info", everything, peer, theirs)


def dicom(folder: Path) -> None:
    import pydicom
    import SimpleITK

    def read(series: Path) -> Any:
        reader = SimpleITK.ImageSeriesReader()
        reader.SetFileNames(reader.GetGDCMSeriesFileNames(str(series)))
        return SimpleITK.GetArrayFromImage(reader.Execute())

    uid = pydicom.uid
    syntaxes = {"plain": None, "JPEG-LS": uid.JPEGLSLossless}
    for name, syntax in syntaxes.items():
        series = folder / name
        series.mkdir()
        for z, plane in enumerate(noisy_scan()):
            item = pydicom.Dataset()
            item.SOPClassUID, item.SeriesInstanceUID = uid.CTImageStorage, "2.25.1"
            item.ImagePositionPatient, item.ImageOrientationPatient = [0, 0, z], [1, 0, 0, 0, 1, 0]
            item.Modality, item.PixelSpacing = "CT", [1, 1]
            item.set_pixel_data(plane, "MONOCHROME2", 16)
            if syntax:
                item.compress(syntax)
            item.save_as(series / f"{z}.dcm", enforce_file_format=True)
        compare(f"DICOM, {name}", series, "SimpleITK", functools.partial(read, series))


def tiff(folder: Path) -> None:
    import tifffile

    path = folder / "scan.tif"
    tifffile.imwrite(path, noisy_scan(), compression="zlib")
    compare("TIFF, zlib", path, "tifffile", lambda: tifffile.imread(path))


def hdf5(folder: Path) -> None:
    import h5py

    path = folder / "scan.h5"
    for name, chunks in (("h5py's chunks", True), ("64³", (64, 64, 64))):
        with h5py.File(path, "w") as file:
            file.create_dataset("u", data=noisy_scan(), chunks=chunks, compression="gzip")
        compare(f"HDF5, gzip, {name}", path, "h5py", lambda: h5py.File(path)["u"][...])


def zarr(folder: Path) -> None:
    import tensorstore
    import zarr

    def read(path: Path) -> Any:
        spec = {"driver": "zarr3", "kvstore": f"file://{path}"}
        return tensorstore.open(spec).result().read().result()

    blosc = zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")
    kinds: dict[str, Any] = {
        "zstd": {},
        "Blosc in shards": {"compressors": blosc, "shards": (256,) * 3},
    }
    for number, (name, options) in enumerate(kinds.items()):
        path = folder / f"{number}.zarr"
        zarr.create_array(path, data=noisy_scan(), chunks=(64, 64, 64), **options)
        compare(f"Zarr, {name}, 64³", path, "TensorStore", functools.partial(read, path))


def write_pyramid(path: Path, times: int) -> None:
    """The scan, repeated this often along each axis. The server repeats its chunks."""
    import zarr

    root = zarr.open_group(path, mode="w", zarr_format=2)
    datasets: list[Any] = []
    for level in itertools.takewhile(lambda it: 512 * times >> it >= 80, itertools.count()):
        part = noisy_scan()[(slice(None, None, 2 ** min(level, 2)),) * 3]
        root.create_array(str(level), data=part[:64, :128, :128], chunks=(64, 64, 64))
        about = json.loads((path / f"{level}/.zarray").read_text())
        about["shape"] = [side * times >> level for side in noisy_scan().shape]
        (path / f"{level}/.zarray").write_text(json.dumps(about))
        scale = {"type": "scale", "scale": [2**level] * 3}
        datasets.append({"path": str(level), "coordinateTransformations": [scale]})
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    root.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": datasets}]


@contextlib.contextmanager
def slow_server(folder: Path) -> Iterator[str]:
    class Handler(http.server.SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def translate_path(self, path: str) -> str:
            time.sleep(0.03)
            file = folder / path.lstrip("/")
            indices = file.name.split(".")
            if len(indices) == 3 and all(map(str.isdigit, indices)):
                file = file.with_name(f"0.{int(indices[1]) % 2}.{int(indices[2]) % 2}")
            return str(file)

        def log_message(self, *_: Any) -> None:
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_: Any) -> None:
            """A viewer that ends leaves requests unread."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def pyramid(folder: Path) -> None:
    write_pyramid(folder / "scan.zarr", 1)
    write_pyramid(folder / "large.zarr", 10)
    os.environ["no_proxy"] = "127.0.0.1"
    with slow_server(folder) as url:
        rounds = [
            [first_frame(f"{url}/{name}.zarr", folder) for name in ("scan", "large")]
            for _ in range(7)
        ]
        ours, large = map(statistics.median, zip(*rounds, strict=True))
        report("First picture over HTTP", ours, "a thousand times the store", large)
        command = [sys.executable, "-c", NAPARI, f"{url}/scan.zarr"]
        theirs = median_ms(lambda _: subprocess.check_call(command), 3)
        report("First picture over HTTP", ours, "napari", theirs)


def answer_times(path: Path | str, view: str, folder: Path) -> list[float]:
    """From a key that scrubs until a frame shows the new slice number, while anything loads."""
    shown = folder / "report"
    shown.unlink(missing_ok=True)

    def value(name: str) -> str:
        found = re.search(rf"^{name}\t.*\t(.*)$", shown.read_text(), re.MULTILINE)
        return found[1] if found else ""

    command = [BUILD / "voxscope", path, "--view", view, "--size", "1280,720", "--report", shown]
    times: list[float] = []
    subprocess.run(["xdotool", "mousemove", "500", "200"], check=True)
    with subprocess.Popen([str(part) for part in command]) as viewer:
        while not (shown.exists() and value("view.z.title")):
            time.sleep(0.003)
        while len(times) < 10 or (value("settled") == "no" and len(times) < 100):
            title = value("view.z.title")
            subprocess.run(["xdotool", "key", "--delay", "0", "Next"], check=True)
            start = time.perf_counter()
            while value("view.z.title") == title:
                time.sleep(0.002)
            times.append(1000 * (time.perf_counter() - start))
        viewer.terminate()
    return times


def loading(folder: Path) -> None:
    import tifffile

    tifffile.imwrite(
        folder / "scan.tif", noisy_scan(), compression="lzma", compressionargs={"level": 0}
    )
    write_pyramid(folder / "large.zarr", 200)
    np.save(folder / "scan.npy", noisy_scan())
    os.sync()  # Or the disk would hold up the window's report.
    os.environ["no_proxy"] = "127.0.0.1"
    with slow_server(folder) as url:
        paths: dict[str, Path | str] = {
            "nothing": folder / "scan.npy",
            "a TIFF stack": folder / "scan.tif",
            "a pyramid": f"{url}/large.zarr",
        }
        for (name, path), view in itertools.product(paths.items(), ("single", "four")):
            times = answer_times(path, view, folder)
            print(
                f"Input while {name} loads, {view}: median {statistics.median(times):.0f} ms,",
                end=" ",
            )
            print(f"longest {max(times):.0f} ms, of {len(times)}")
