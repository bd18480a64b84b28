"""Zarr stores written by hand, and a web server that misbehaves on request."""

import contextlib
import http.server
import itertools
import json
import os
import re
import subprocess
import threading
import zlib
from pathlib import Path

import numpy as np
from report import PROGRAM

FIXTURES = Path(__file__).parents[1] / "data"


def voxscope(*arguments, **variables):
    """With no AWS variables or proxies but these."""
    usual = {k: v for k, v in os.environ.items() if not re.search("^AWS_|_proxy$", k, re.I)}
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=100, env=usual | variables
    )


def info(*arguments, **variables):
    done = voxscope("info", "--json", *arguments, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, **variables):
    done = voxscope(*arguments, **variables)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def noise(*shape):
    return np.random.default_rng(5).integers(1, 60000, shape, "u2")


def write_array(folder, values, chunks, shape=None, first=(0, 0, 0), fill=0):
    """`values` begin at the chunk `first` of an array of this shape."""
    folder.mkdir(parents=True)
    about = {"zarr_format": 2, "shape": shape or values.shape, "chunks": chunks, "order": "C"}
    about |= {"dtype": values.dtype.str, "fill_value": fill, "compressor": {"id": "zlib"}}
    (folder / ".zarray").write_text(json.dumps(about))
    counts = [-(-length // side) for length, side in zip(values.shape, chunks, strict=True)]
    for place in itertools.product(*map(range, counts)):
        part = values[tuple(slice(i * n, i * n + n) for i, n in zip(place, chunks, strict=True))]
        part = np.pad(part, [(0, n - length) for n, length in zip(chunks, part.shape, strict=True)])
        key = ".".join(map(str, np.add(place, first)))
        (folder / key).write_bytes(zlib.compress(part.tobytes(), 1))
    return folder


def describe_pyramid(folder, levels):
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    datasets = [
        {"path": str(i), "coordinateTransformations": [{"type": "scale", "scale": [2**i] * 3}]}
        for i in range(levels)
    ]
    (folder / ".zattrs").write_text(
        json.dumps({"multiscales": [{"axes": axes, "datasets": datasets}]})
    )
    return folder


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        if not self.server.interfere(self):
            self.send_file()

    def send_file(self):
        file = self.server.folder / self.path.partition("?")[0][1:].replace("%20", " ")
        if not file.is_file():
            return self.answer(404, b"not found")
        body = file.read_bytes()
        if not self.server.has_ranges or "Range" not in self.headers:
            return self.answer(200, body)
        low, high = self.headers["Range"].removeprefix("bytes=").split("-")
        part = range(len(body))[int(low) : int(high) + 1] if low else range(len(body))[-int(high) :]
        place = f"bytes {part[0]}-{part[-1]}/{len(body)}"
        return self.answer(206, body[part.start : part.stop], {"Content-Range": place})

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    """`interfere(handler)` may delay a request, or answer it and return True."""

    request_queue_size = 128
    has_ranges = True

    def __init__(self, folder, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder = folder
        self.requests = []
        self.interfere = lambda handler: False
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def paths(self, pattern=""):
        return [path for path, _ in self.requests if re.search(pattern, path)]

    def handle_error(self, *_):
        """voxscope hangs up on what it no longer wants."""


@contextlib.contextmanager
def serving(folder, tls=None):
    with Server(folder, tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
