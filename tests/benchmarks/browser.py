"""browser.py BUILD: the page beside VNC, over a link with 40 ms of round trip and 20 Mbit/s.

Run it with .env-browser/bin/python. The peer is voxscope's window on TigerVNC, seen through noVNC
in the same browser: Debian's tigervnc-standalone-server, novnc and websockify.
"""

import asyncio
import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import sync_playwright

ONE_WAY_SECONDS = 0.020
BYTES_A_SECOND = 20e6 / 8


class SlowLink:
    """A proxy on a port of its own."""

    def __init__(self, target: int) -> None:
        self.target = target
        self.bytes = 0
        listening = socket.create_server(("127.0.0.1", 0))
        self.port = listening.getsockname()[1]
        threading.Thread(target=asyncio.run, args=[self.serve(listening)], daemon=True).start()

    async def serve(self, listening: socket.socket) -> None:
        await (await asyncio.start_server(self.join, sock=listening)).serve_forever()

    async def join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self.carry(reader, far_writer), self.carry(far_reader, writer))

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        free_at = 0.0
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(1 << 14):
                self.bytes += len(data)
                free_at = max(free_at, loop.time()) + len(data) / BYTES_A_SECOND
                loop.call_at(free_at + ONE_WAY_SECONDS, writer.write, data)
        loop.call_at(max(free_at, loop.time()) + 2 * ONE_WAY_SECONDS, writer.close)


@contextlib.contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    words = [str(word) for word in command]
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return int(listening.getsockname()[1])


@contextlib.contextmanager
def own_page(command: list[object]) -> Iterator[str]:
    with running(*command, "--serve", 0) as server:
        assert server.stdout
        yield server.stdout.readline().strip()


@contextlib.contextmanager
def vnc_page(command: list[object]) -> Iterator[str]:
    vnc, web = free_port(), free_port()
    display = f"Xtigervnc -displayfd 1 -geometry 1280x720 -localhost -rfbport {vnc}"
    with running(*display.split(), "-SecurityTypes", "None") as server:
        assert server.stdout
        environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        with (
            running(
                "websockify", "--web", "/usr/share/novnc", f"127.0.0.1:{web}", f"127.0.0.1:{vnc}"
            ),
            running(*command, "--size", "1280,720", env=environment),
        ):
            time.sleep(2)
            yield f"http://127.0.0.1:{web}/vnc_lite.html"


def measure(browser: Any, url: str) -> str:
    port = urlsplit(url).port or 0
    link = SlowLink(port)
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url.replace(f":{port}/", f":{link.port}/"))
    time.sleep(3)
    page.evaluate(
        Path(__file__).with_name("browser_probe.js").read_text() + ";window.probe = new Probe()"
    )
    page.mouse.move(600, 260)
    rate = statistics.median(page.evaluate("probe.scrub()") for _ in range(3))
    time.sleep(1)
    delay = statistics.median(page.evaluate("probe.delay()") for _ in range(25))
    time.sleep(3)
    before = link.bytes
    time.sleep(5)
    at_rest = link.bytes - before
    page.close()
    return f"{rate:5.1f} slices a second, {delay:4.0f} ms from an input, {at_rest} bytes at rest"


def save_scan(path: Path) -> None:
    """Shells in a body, with noise, as a CT has it."""
    z, y, x = np.ogrid[-0.5:0.5:256j, -1:1:512j, -1:1:512j]
    radius = np.sqrt(x**2 + 1.3 * y**2 + z**2, dtype=np.float32)
    values = (radius < 0.95) * (1000 + 600 * np.sin(24 * radius + 30 * z) * np.cos(7 * x))
    values += np.random.default_rng(1).integers(0, 120, values.shape, np.uint8)
    np.save(path, values.astype(np.uint16))


def main(build: Path, folder: Path) -> None:
    os.environ["XDG_CONFIG_HOME"] = str(folder)
    save_scan(folder / "scan.npy")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, start in {"voxscope --serve": own_page, "TigerVNC and noVNC": vnc_page}.items():
            with start([build / "voxscope", folder / "scan.npy", "--view", "single"]) as url:
                print(f"{name:20}{measure(browser, url)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
