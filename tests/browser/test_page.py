"""The whole application, through the page."""

import contextlib
import os
import socket
import subprocess
import threading
import time

import numpy as np
import pytest
from PIL import Image
from report import PROGRAM, virtual_display


def part(pixels, server, control):
    left, top, width, height = server.controls()[control][0]
    return pixels[top : top + height, left : left + width]


def screenshot(path, *arguments, **environment):
    command = [PROGRAM, *map(str, arguments), "--screenshot", path]
    subprocess.run(command, check=True, env=os.environ | environment)
    return np.asarray(Image.open(path), int)


@pytest.fixture
def noise(tmp_path):
    """Too fine to go exactly at once."""
    values = np.random.default_rng(1).integers(0, 4000, (9, 700, 700), "uint16")
    np.save(tmp_path / "noise.npy", values)
    return tmp_path / "noise.npy"


@pytest.mark.parametrize(("density", "view"), [(1, "single"), (1.25, "four"), (2, "single")])
def test_at_rest_the_views_equal_the_windows(serve, open_tab, noise, tmp_path, density, view):
    shown = [noise, "--view", view]
    server = serve(*shown)
    tab = open_tab(server, (1000, 600), density)
    tab.click("welcome.close")
    tab.page.mouse.move(0, 0)
    tab.press("PageUp", "PageDown")
    sized = [*shown, "--size", "1000,600", "--scale", density]
    without_display = screenshot(tmp_path / "none.png", *sized)
    with virtual_display("4400x2600") as display:
        window = screenshot(tmp_path / "window.png", *sized, DISPLAY=display)

    for name in ["view.z"] if view == "single" else ["view.x", "view.y", "view.z", "view.3d"]:
        wanted = part(without_display, server, name)
        tab.until(lambda it=name, so=wanted: np.array_equal(part(tab.pixels(), server, it), so))
        # Drivers round the soft edges of letters and lines in their own ways.
        differences = abs(part(window, server, name) - wanted).max(axis=2)
        assert differences.max() <= 2 and np.count_nonzero(differences) < 50


def test_mouse_wheel_and_keys(serve, open_tab):
    server = serve("builtin:planet")
    tab = open_tab(server)
    tab.click("sampler.filter.point")
    server.expect("sampler.filter", "point")
    tab.press("f")
    server.expect("sampler.filter", "linear")
    tab.page.mouse.move(*tab.place("view.z"))
    tab.page.mouse.wheel(0, -100)
    server.expect("scrub.slice", "21")
    tab.press("End", "PageDown")
    server.expect("scrub.slice", "38")
    x, y = tab.place("view.z")
    tab.press("+")
    server.expect("status.timing", "zoom 125%")
    before = server.text("contrast.high")
    tab.page.mouse.down(button="right")
    tab.page.mouse.move(x + 80, y + 40, steps=5)
    tab.page.mouse.up(button="right")
    tab.settle()
    assert server.text("contrast.high") != before


def test_typing_and_the_clipboard(serve, open_tab):
    server = serve("builtin:ramp")
    tab = open_tab(server)
    tab.click("tab.code")
    tab.click("code.copy")
    tab.until(lambda: "tex3D" in tab.page.evaluate("navigator.clipboard.readText()"))
    tab.press("Control+o")
    tab.page.keyboard.type("Größe 1")
    tab.page.evaluate("navigator.clipboard.writeText(' [é]')")
    tab.press("Backspace", "Control+v")
    server.expect("dialog.name", "Größe  [é]")
    tab.press("Control+a", "Control+x")
    tab.until(lambda: tab.page.evaluate("navigator.clipboard.readText()") == "Größe  [é]")


def test_lessons_and_captures(serve, open_tab):
    lesson = serve("--lesson", "all-ones")
    open_tab(lesson).click("lesson.fixed")
    lesson.expect("lesson.outcome", "= 1")
    capture = serve("builtin:capture")
    open_tab(capture).click("capture.event.1")
    capture.expect("volume.name", "array 1, after event 1")


@pytest.mark.parametrize(
    ("keys", "name"), [("Control+e", "view.png"), ("Control+f", "figure.png"), ("i", "table.csv")]
)
def test_what_is_saved_is_downloaded(serve, open_tab, noise, tmp_path, keys, name):
    tab = open_tab(serve(noise))
    tab.press(keys)
    if keys == "i":
        tab.click("measure.export")
    tab.page.keyboard.type(name)
    with tab.page.expect_download() as waited:
        tab.press("Enter")
    assert waited.value.suggested_filename == name
    assert waited.value.path().read_bytes() == (tmp_path / name).read_bytes()


def test_a_reload_and_a_second_tab_show_the_same_session(serve, open_tab):
    server = serve("builtin:planet")
    first = open_tab(server)
    first.press("f", "PageUp")
    first.page.reload()
    first.wait_for_frames()
    second = open_tab(server)
    second.press("PageUp")
    assert (server.text("sampler.filter"), server.text("scrub.slice")) == ("point", "22")
    first.until(lambda: np.array_equal(first.pixels(), second.pixels()))

    second.page.set_viewport_size({"width": 900, "height": 500})
    for tab in (first, second):
        tab.page.wait_for_function("() => document.querySelector('canvas').width === 900")
    second.page.close()
    first.page.wait_for_function("() => document.querySelector('canvas').width === 1280")


class Relay:
    """Another port for the server, as a tunnel gives it."""

    def __init__(self, port):
        self.target, self.sockets, self.bytes = port, [], 0
        self.listening = socket.create_server(("127.0.0.1", 0))
        self.port = self.listening.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            ends = [
                self.listening.accept()[0],
                socket.create_connection(("127.0.0.1", self.target)),
            ]
            self.sockets += ends
            for pair in (ends, ends[::-1]):
                threading.Thread(target=self.copy, args=pair, daemon=True).start()

    def copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.bytes += len(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        for end in self.sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def test_rest_and_a_broken_connection_behind_a_prefix(serve, open_tab):
    server = serve("builtin:planet")
    relay = Relay(server.port)
    tab = open_tab(server, url=f"http://localhost:{relay.port}/user/a/proxy/#{server.key}")
    tab.press("f")

    def sends_nothing_for_a_while():
        before = relay.bytes
        time.sleep(1)
        return relay.bytes == before

    tab.until(sends_nothing_for_a_while)
    before = tab.pixels()
    relay.cut()
    tab.page.get_by_text("Trying again").wait_for()
    tab.wait_for_frames()
    tab.until(lambda: np.array_equal(tab.pixels(), before))
    assert server.text("sampler.filter") == "point"


def test_names_stay_text_and_nothing_comes_from_elsewhere(serve, new_page, tmp_path):
    name = "<img src=x onerror=alert(1)>\"'"
    np.save(path := tmp_path / os.fsdecode(name.encode() + b"\xff.npy"), np.ones((2, 3, 4)))
    server, page, asked = serve(path), new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    page.wait_for_function("name => document.title.startsWith(name)", arg=name)
    assert page.locator("img").count() == 0
    assert asked == [server.url.partition("#")[0]]


def test_the_page_says_why_it_shows_nothing(serve, open_tab, new_page):
    server = serve("builtin:ramp")
    page = new_page()
    page.goto(server.url[:-1])
    page.get_by_text("not the key").wait_for()
    tab = open_tab(server)
    tab.page.keyboard.press("Control+q")
    tab.page.get_by_text("voxscope has ended").wait_for()
    assert server.process.wait(30) == 0


def test_an_unattended_server_ends_and_keeps_the_scene(serve, open_tab, noise, tmp_path):
    server = serve(noise, "--idle", 0.1)
    tab = open_tab(server)
    tab.press("n")
    tab.page.close()
    assert server.process.wait(60) == 0
    (saved,) = (tmp_path / "voxscope").glob("unattended-*.json")
    assert str(saved) in server.process.stderr.read()
    again = serve(saved)
    again.expect("sampler.normalized", "on")
