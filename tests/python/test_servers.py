"""Commands on stores and files that real local servers hold."""

import base64
import collections
import json
import socket
import ssl
import subprocess
import threading
import time
import urllib.request

import numpy as np
import pytest
from report import wait_until
from stores import FIXTURES, info, noise, refusal, serving, voxscope, write_array

VALUES = noise(32, 16, 24)
CHUNK = r"/\d+\.\d+\.\d+"


@pytest.fixture
def server(tmp_path):
    write_array(tmp_path / "a b.zarr", VALUES, (8, 8, 8))
    with serving(tmp_path) as running:
        running.store = f"{running.url}/a b.zarr"
        yield running


def figures(found):
    return {key: found[key] for key in ("dims", "components", "spacing", "min", "max", "mean")}


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_url_gives_what_its_path_does(has_ranges):
    stores = [
        "v3-shards",
        "v3-tensorstore",
        "v2-fill",
        "ome-0.4.zarr",
        "ome-0.5.zarr/",
        "folder.zip",
    ]
    files = [next(FIXTURES.glob(f"volumes/*.{ending}")).name for ending in ("nii.gz", "tif")]
    with serving(FIXTURES) as server:
        server.has_ranges = has_ranges
        for path in [f"zarr/{name}" for name in stores] + [f"volumes/{name}" for name in files]:
            assert figures(info(f"{server.url}/{path}")) == figures(info(FIXTURES / path)), path
        assert "it holds 2 arrays" in refusal("info", f"{server.url}/zarr/group")
        assert "HTTP 404" in refusal("info", f"{server.url}/zarr/absent")
    shard = [headers for path, headers in server.requests if "v3-shards/c/" in path]
    assert shard and all("Range" in headers for headers in shard)


def test_a_download_leaves_no_copy(tmp_path):
    with serving(FIXTURES) as server:
        assert info(f"{server.url}/volumes/signed-jls.dcm", TMPDIR=str(tmp_path))["dims"]
    assert not list(tmp_path.iterdir())


def test_a_slice_fetches_its_own_chunks_once_and_side_by_side(server, tmp_path):
    together = threading.Barrier(6, timeout=8)
    server.interfere = lambda it: "/2." in it.path and together.wait() is None
    assert voxscope("slice", server.store, "--index", 17, "-o", tmp_path / "a.npy").returncode == 0
    assert np.array_equal(np.load(tmp_path / "a.npy"), VALUES[17])
    wanted = [f"/a%20b.zarr/2.{y}.{x}" for y in range(2) for x in range(3)]
    assert sorted(server.paths(CHUNK)) == wanted


def cut_short(handler):
    handler.close_connection = True
    return handler.answer(200, b"x", {"Content-Length": 100})


def hang_up(handler):
    handler.close_connection = True
    return True


FAULTS = {
    "HTTP 500": lambda it: it.answer(500),
    "HTTP 429": lambda it: it.answer(429),
    "bytes": cut_short,
    "Empty reply": hang_up,
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failure_is_tried_again_and_is_never_an_empty_chunk(server, cause):
    tries = collections.Counter()

    def twice(handler):
        tries[handler.path] += 1
        return tries[handler.path] <= 2 and FAULTS[cause](handler)

    server.interfere = twice
    assert info(server.store)["mean"] == pytest.approx(VALUES.mean(), rel=1e-12)
    server.interfere = lambda it: it.path.endswith("/1.1.2") and FAULTS[cause](it)
    message = refusal("info", server.store)
    assert "chunk 1.1.2: " in message and cause in message and "tried 5 times" in message


@pytest.mark.parametrize("status", [204, 400, 403, 410])
def test_only_not_found_means_empty(server, status):
    server.interfere = lambda it: it.path.endswith("/0.0.0") and it.answer(status)
    assert f"HTTP {status}" in refusal("info", server.store)
    server.interfere = lambda it: it.path.endswith("/0.0.0") and it.answer(404)
    assert info(server.store, "--voxel", "7,7,7", "--voxel", "8,7,7")["voxels"] == [
        0,
        VALUES[7, 7, 8],
    ]


def test_urls_that_differ_only_in_a_secret_are_two_files(tmp_path):
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", VALUES + (name == "b"))
    with serving(tmp_path) as server:
        server.interfere = lambda it: it.answer(200, (tmp_path / f"{it.path[-1]}.npy").read_bytes())
        done = voxscope("diff", "--json", *(f"{server.url}/x.npy?sig={name}" for name in "ab"))
    assert json.loads(done.stdout)["differing"] == VALUES.size


@pytest.mark.parametrize("status", [200, 400])
def test_a_file_opens_whatever_the_server_says_of_paths_below_it(tmp_path, status):
    with (tmp_path / "download").open("wb") as file:
        np.save(file, VALUES)
    with serving(tmp_path) as server:
        server.interfere = lambda it: it.path != "/download" and it.answer(status, b"<html>")
        assert info(f"{server.url}/download")["max"] == VALUES.max()


def test_a_server_that_asks_for_time_gets_it(server):
    times = []

    def ask_once(handler):
        if handler.path.endswith("/0.0.0"):
            times.append(time.monotonic())
            return len(times) == 1 and handler.answer(503, headers={"Retry-After": 2})

    server.interfere = ask_once
    assert info(server.store)["max"] == VALUES.max() and times[1] - times[0] >= 2


def test_a_long_download_that_breaks_is_tried_again(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    content = (tmp_path / "a.npy").read_bytes()

    def trickle_and_break(handler):
        server.interfere = lambda it: False
        handler.answer(200, b"", {"Content-Length": len(content)})
        for second in range(20):
            handler.wfile.write(content[1100 * second : 1100 * second + 1100])
            time.sleep(1)
        return hang_up(handler)

    with serving(tmp_path) as server:
        server.interfere = trickle_and_break
        assert info(f"{server.url}/a.npy")["mean"] == pytest.approx(VALUES.mean())


@pytest.mark.parametrize(
    ("status", "code", "cause"), [(400, "ExpiredToken", "expired"), (403, "AccessDenied", "absent")]
)
def test_a_buckets_refusal_names_its_likely_cause(server, status, code, cause):
    body = f"<Error><Code>{code}</Code></Error>".encode()
    server.interfere = lambda it: it.path.endswith("/0.0.0") and it.answer(status, body)
    assert cause in refusal("info", server.store)


def test_a_server_that_stays_silent_times_out(server):
    released = threading.Event()
    server.interfere = lambda it: it.path.endswith("/0.0.0") and released.wait(90)
    assert "chunk 0.0.0: timed out" in refusal("info", server.store)
    released.set()


def test_the_wrong_part_of_a_shard_is_refused():
    def shifted(handler):
        if handler.headers.get("Range", "").startswith("bytes=0-"):
            handler.headers.replace_header("Range", "bytes=1-16")

    with serving(FIXTURES / "zarr") as server:
        server.interfere = shifted
        assert "other bytes" in refusal("info", f"{server.url}/v3-shards")


def test_certificates_are_checked(tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(make.split() + names, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    trust = {"SSL_CERT_FILE": str(tmp_path / "certificate")}
    with serving(FIXTURES / "zarr", tls) as secure, serving(FIXTURES / "zarr") as plain:
        url = f"{secure.url}/v2-raw"
        assert "certificate" in refusal("info", url)
        assert refusal("info", url.replace("127.0.0.1", "localhost"), **trust)
        assert not secure.requests
        assert info(url, **trust)["max"] == 112
        secure.interfere = lambda it: it.answer(302, headers={"Location": plain.url + it.path})
        assert refusal("info", url, **trust) and not plain.requests


def test_credentials_reach_no_message_and_no_other_host(server, tmp_path):
    url = server.store.replace("//", "//me:secret1@") + "?sig=secret2"
    with serving(tmp_path) as other:

        def redirect(handler):
            return handler.answer(302, headers={"Location": other.url + handler.path.split("?")[0]})

        server.interfere = redirect
        assert info(url)["max"] == VALUES.max()
        keys = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret3"}
        keys |= {"AWS_SESSION_TOKEN": "secret4", "AWS_ENDPOINT_URL": server.url}
        path, headers = server.requests[-1]
        assert "secret" not in refusal("info", "s3://bucket/a", **keys)
    assert path.endswith("?sig=secret2")
    assert headers["Authorization"] == "Basic " + base64.b64encode(b"me:secret1").decode()
    assert server.requests[-1][1]["x-amz-security-token"] == "secret4"
    assert other.requests and "secret" not in str(other.requests)
    assert all("Authorization" not in headers for _, headers in other.requests)
    server.interfere = lambda it: it.answer(403)
    assert "secret" not in refusal("info", url)


def test_a_scene_connects_only_when_allowed(server, tmp_path):
    scene = tmp_path / "scene.json"
    scene.write_text(
        json.dumps({"voxscope_scene": 2, "layers": [{"source": {"path": server.store}}]})
    )
    message = refusal("info", scene)
    assert "--connect" in message and server.store in message and not server.requests
    assert info(scene, "--connect")["max"] == VALUES.max()


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [it.getsockname()[1] for it in sockets]
    for it in sockets:
        it.close()
    return ports


@pytest.fixture
def seaweed(tmp_path):
    """The S3 endpoint, and a function that puts a folder into a bucket."""
    keys = [{"accessKey": "id", "secretKey": "key"}]
    users = [
        {"name": "user", "credentials": keys, "actions": ["Admin", "Read", "List"]},
        {"name": "anonymous", "actions": ["Read:public"]},
    ]
    (tmp_path / "users.json").write_text(json.dumps({"identities": users}))
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = "weed server -s3 -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.config=users.json"
    command += " -master.telemetry=false -master.volumeSizeLimitMB=16 -volume.max=40"
    command += " -s3.port.iceberg=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    command += "".join(f" -{name}={port}" for name, port in ports.items())
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def attempt(request):
        try:
            return direct.open(request, timeout=20).close() is None
        except OSError:
            return False

    def put(folder, place):
        for file in filter(lambda it: it.is_file(), folder.rglob("*")):
            key = urllib.parse.quote(f"{place}/{file.relative_to(folder)}")
            url = f"http://127.0.0.1:{ports['filer.port']}/buckets/{key}"
            request = urllib.request.Request(url, file.read_bytes(), method="PUT")
            wait_until(lambda request=request: attempt(request))

    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with subprocess.Popen(command.split(), cwd=tmp_path, stderr=subprocess.DEVNULL) as weed:
        try:
            wait_until(lambda: attempt(f"{endpoint}/status"), seconds=90)
            yield endpoint, put
        finally:
            weed.kill()


def test_s3_is_read_in_public_and_with_keys(seaweed):
    endpoint, put = seaweed
    put(FIXTURES / "zarr/ome-0.4.zarr", "public/scan.zarr")
    put(FIXTURES / "zarr/v3-shards", "private/a b+c/shards")
    public = {"AWS_ENDPOINT_URL": endpoint}
    signed = public | {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key"}
    private = "s3://private/a b+c/shards"
    assert figures(info("s3://public/scan.zarr", **public)) == figures(
        info(FIXTURES / "zarr/ome-0.4.zarr")
    )
    assert figures(info(private, **signed)) == figures(info(FIXTURES / "zarr/v3-shards"))
    assert "AWS_ACCESS_KEY_ID" in refusal("info", private, **public)
    assert "HTTP 403" in refusal("info", private, **signed | {"AWS_SECRET_ACCESS_KEY": "wrong"})
