"""Nobody gets in without the key, and no client holds up another."""

import contextlib
import http.client
import json
import re
import socket
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect


def get(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def websocket(server, host="localhost", **options):
    plain = socket.create_connection(("127.0.0.1", server.port))
    return connect(f"ws://{host}:{server.port}/", sock=plain, max_size=None, **options)


def kinds_until_closed(client):
    kinds = []
    with contextlib.suppress(ConnectionClosed):
        while True:
            kinds.append(json.loads(client.recv(30).partition(b"\n")[0])["kind"])
    return kinds


def test_it_listens_on_loopback_and_prints_the_key_once(serve):
    server = serve("builtin:ramp")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#[0-9a-f]{48}", server.url)
    assert server.key != serve("builtin:ramp").key
    listening = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
    port = f":{server.port:04X}"
    assert {it[1] for it in listening if it[1].endswith(port)} == {"0100007F" + port}
    assert server.key not in get(server, "/")[1]
    assert server.key not in Path(f"/proc/{server.pid}/cmdline").read_text()
    server.process.terminate()
    printed, errors = server.process.communicate()
    assert f"ssh -L {server.port}:127.0.0.1:{server.port} " in errors
    assert not printed and server.key not in errors


def test_no_url_gives_a_file(serve, tmp_path):
    (tmp_path / "secret.txt").write_text("a secret")
    server = serve("builtin:ramp")
    for path in ("/secret.txt", f"/{tmp_path}/secret.txt", f"/%2e%2e/..{tmp_path}/secret.txt"):
        status, body = get(server, f"{path}?key={server.key}")
        assert status == 404 and "a secret" not in body


def test_host_and_origin(serve):
    server = serve("builtin:ramp", "--allow-host", "hub.example")
    assert get(server, "/", Host="hub.example", Cookie="a=" + "b" * 20_000)[0] == 200
    assert get(server, "/", Host=f"other.example:{server.port}")[0] == 403
    websocket(server, origin="https://hub.example").close()
    for wrong in (
        {"host": "other.example"},
        {"origin": "http://other.example"},
        {"origin": "null"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            websocket(server, **wrong)


@pytest.mark.parametrize(
    "first", ["size 800 600 1", "key F 1", "hello 1 0", "hello 1 {}0", "hello 2 {}", ""]
)
def test_without_the_key_nothing_is_shown_or_done(serve, first):
    server = serve("builtin:planet")
    with websocket(server) as client:
        with contextlib.suppress(ConnectionClosed):
            for message in (first.format(server.key), f"hello 1 {server.key}", "key F 1"):
                client.send(message)
        assert set(kinds_until_closed(client)) <= {"end"}
    server.expect("sampler.filter", "linear")


def test_a_bad_message_ends_only_its_own_connection(serve, open_tab):
    server = serve("builtin:planet")
    for bad in ("size 8192 8192 1", "move nan 0", "text " + "a" * 70_000, b"\0\xff"):
        with websocket(server) as client:
            client.send(f"hello 1 {server.key}")
            client.send(bad)
            assert "frame" not in kinds_until_closed(client)
    open_tab(server).press("f")
    server.expect("sampler.filter", "point")


def test_a_tab_that_newer_ones_replace_says_so(serve, open_tab):
    server = serve("builtin:ramp")
    page = open_tab(server).page
    with contextlib.ExitStack() as newer:
        for _ in range(8):
            newer.enter_context(websocket(server)).send(f"hello 1 {server.key}")
        page.locator("canvas.stale").wait_for()
        assert page.locator("p").text_content().startswith("Newer tabs")


def test_silent_and_slow_clients_stall_nothing(serve, open_tab):
    server = serve("builtin:planet")
    silent = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(700)]
    for half_done in silent[-20:]:
        half_done.sendall(b"GET / HTTP/1.1\r\nHost: local")
    with websocket(server) as slow, websocket(server) as wordless:
        slow.send(f"hello 1 {server.key}")
        slow.send("size 1280 720 1")
        tab = open_tab(server)
        tab.press(*["PageUp", "PageDown"] * 25, "f")
        server.expect("sampler.filter", "point")
        # It confirms nothing, so it is soon sent no more.
        received = 0
        with contextlib.suppress(TimeoutError):
            while True:
                received += len(slow.recv(0.5))
        assert 0 < received < 300_000
        assert kinds_until_closed(wordless) == []
    for dropped in silent:
        dropped.settimeout(30)
        with dropped, contextlib.suppress(ConnectionResetError):
            assert dropped.recv(1) == b""
