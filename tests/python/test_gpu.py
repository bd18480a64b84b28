"""Arrays on a GPU. Without one, or the library that a test is about, it skips, or fails if
VOXSCOPE_REQUIRE_GPU is 1."""

import importlib
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from report import PROGRAM, wait_until

import voxscope


def lack(what):
    (pytest.fail if os.environ.get("VOXSCOPE_REQUIRE_GPU") == "1" else pytest.skip)(f"needs {what}")


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        lack(f"{name}: {error}")


@pytest.fixture(scope="module", autouse=True)
def gpu():
    if subprocess.run([PROGRAM, "doctor", "--backend", "cuda"]).returncode != 0:
        lack("an NVIDIA GPU")


@pytest.fixture
def torch():
    return library("torch")


def assert_same_pictures(desktop, ramp, arrays):
    view = voxscope.show(ramp)
    window = desktop.window()
    window.key("f")
    expected = window.picture(view)
    for number, array in enumerate(arrays):
        view.update(np.zeros_like(ramp))
        view.update(array)
        assert np.array_equal(window.picture(view), expected), number
    window.expect("status.backend", "CUDA")


def test_torch(desktop, ramp, torch):
    ramp %= 127
    host = torch.from_numpy(ramp)
    tensor = host.cuda()
    spread = torch.zeros(10, 7, 27, device="cuda")
    spread[::2, :, 1::3] = tensor
    types = (torch.bfloat16, torch.half, torch.double, torch.uint8, torch.int16, torch.long)
    tensors = [
        tensor,
        tensor.clone().requires_grad_() * 1,
        torch.nn.Parameter(tensor),
        tensor.permute(2, 0, 1).contiguous().permute(1, 2, 0),
        spread[::2, :, 1::3],
        (-1j * tensor).conj().imag,
        *(tensor.to(dtype) for dtype in types),
        host.bfloat16(),
        host.pin_memory(),
    ]
    assert_same_pictures(desktop, ramp, tensors)


def test_torch_kinds(desktop, ramp, torch):
    tensor = torch.from_numpy(ramp).cuda()
    view = voxscope.show(tensor[None, None].expand(2, 1, 5, 7, 9), axes="nczyx")
    view.add(tensor > 100, labels=True)
    view.add(tensor.long() % 5, labels=True)
    view.add((tensor + 1j).conj())
    for layer, value in enumerate(["126", "1", "1", "126"]):
        desktop.window().expect(f"status.layer.{layer}", value)
    for wrong in (tensor.to_sparse(), tensor.to("meta"), tensor.to(torch.float8_e4m3fn)):
        with pytest.raises(TypeError):
            view.update(wrong)
    with pytest.raises(ValueError, match="holds no values"):
        view.update(tensor[:0], "empty")


def test_cupy(desktop, ramp):
    cupy = library("cupy")
    array = cupy.asarray(ramp)
    flipped = array[::-1, :, ::-1].copy()[::-1, :, ::-1]
    assert_same_pictures(desktop, ramp, [array, flipped, cupy.asfortranarray(array)])


def test_jax(desktop, ramp, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    array = library("jax.numpy").asarray(ramp % 127)
    halves = array.astype("bfloat16")
    assert_same_pictures(desktop, ramp % 127, [array, halves, np.asarray(halves)])


def test_numba(desktop, ramp, monkeypatch):
    # numba-cuda still refers to this, which NumPy 2.5 has dropped.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    cuda = library("numba.cuda")
    arrays = [cuda.to_device(ramp), cuda.to_device(ramp, stream=cuda.stream())]
    assert_same_pictures(desktop, ramp, arrays)


@pytest.mark.parametrize("make", ["managed_array", "mapped_array"])
def test_numbas_stream_is_awaited_for_memory_that_the_host_reads(monkeypatch, make):
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    cuda = library("numba.cuda")

    @cuda.jit
    def count_slowly(out):
        total = 0.0
        for step in range(20_000_000):
            total += step & 1
        out[0] = total

    stream = cuda.stream()
    array = getattr(cuda, make)(4, np.float64, stream=stream)
    array[:] = 0
    count_slowly[1, 1, stream](array)
    voxscope._memory.memory_of(array)
    assert np.asarray(array)[0] == 10_000_000


def test_the_copy_is_in_the_order_of_the_stream(desktop, torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(64, 64, 64, device="cuda")
        view = voxscope.show(tensor)
        for _ in range(300):
            torch.cuda._sleep(2_000_000)
            view.update(tensor.add_(1))
        tensor.fill_(-1)
        # The GPU is far behind, so the window must find the last copy by itself.
        desktop.window().expect("status.voxel", "= 300")


@pytest.mark.parametrize(
    ("dtype", "bad"),
    [("float32", 1), ("float32", 2), ("half", 200), ("bfloat16", 201), ("double", 200)],
)
def test_the_first_nan_is_kept_though_the_program_runs_far_ahead(desktop, torch, dtype, bad):
    dtype = getattr(torch, dtype)
    tensor = torch.zeros(5, 7, 9, device="cuda", dtype=dtype)
    view = voxscope.show(tensor, name="u", history=5)
    window = desktop.window()
    window.expect("status.voxel", "= 0")
    os.kill(window.pid, signal.SIGSTOP)
    for step in range(1, 400):
        torch.cuda._sleep(1_000_000)
        tensor.fill_(step % 256)[0].fill_(torch.finfo(dtype).max if step <= bad else np.nan)
        tensor[4, 6, 8].fill_(-np.inf if step == bad else 0.5)
        view.update(tensor, time=step / 100)
    os.kill(window.pid, signal.SIGCONT)
    # The window learns of it with no further call from the program.
    window.expect("status.voxel", "voxel (8, 6, 4) = -inf")
    window.expect("message.0", f"step {bad}, t = {bad / 100:g}")
    window.click("message.0.good")
    window.expect("scrub.time", f"step {bad - 1}")
    window.expect("status.voxel", f"voxel (8, 6, 4) = {0.5 if bad > 1 else 0}")
    assert view.first_bad_update() == ("u", bad, bad / 100)

    view = voxscope.show(tensor, name="u")
    for _ in range(5):
        view.update(tensor)
    assert view.first_bad_update() is None
    view.update(tensor * np.nan)
    assert view.first_bad_update() == ("u", 6, None)


def test_one_new_nan_is_found_wherever_the_updates_lie(desktop, torch):
    random = np.random.default_rng(1)
    kinds = [
        lambda it: it.numpy(),
        lambda it: it.cuda(),
        lambda it: it.cuda().half(),
        lambda it: it.cuda().to(torch.complex64),
        lambda it: it.cuda().repeat_interleave(2, 2)[:, :, ::2],
    ]
    for _ in range(40):
        values = torch.rand(*random.choice([3, 41, 203], 3))
        values[0, 0, 0] = np.nan
        bad, place = random.integers(1, 12), kinds[random.integers(len(kinds))]
        view = voxscope.show(place(values), name="u")
        for step in range(1, 12):
            if step >= bad:
                values.view(-1)[random.integers(1, values.numel())] = np.inf
            place = place if random.random() < 0.7 else kinds[random.integers(len(kinds))]
            view.update(place(values))
        assert view.first_bad_update() == ("u", bad, None)


def test_a_large_array_stays_on_the_gpu(desktop, torch):
    tensor = torch.rand(512, 512, 512, device="cuda")
    view = voxscope.show(tensor)
    window = desktop.window()
    window.key("4")
    for step in range(4):
        tensor[256, 256, 256] = step + 2
        view.update(tensor)
        window.expect("status.voxel", f"= {step + 2}")
    status = Path(f"/proc/{window.pid}/status").read_text()
    assert int(status.split("VmHWM:")[1].split()[0]) * 1024 < 1.5 * tensor.nbytes
    assert int(status.split("RssAnon:")[1].split()[0]) * 1024 < tensor.nbytes


def test_closing_frees_the_gpus_memory(desktop, torch):
    tensor = torch.rand(512, 512, 512, device="cuda")
    free = torch.cuda.mem_get_info()[0]
    with voxscope.show(tensor) as view:
        for _ in range(20):
            view.update(tensor)
        view.screenshot(desktop.folder / "a.png")
    wait_until(lambda: torch.cuda.mem_get_info()[0] > free - (32 << 20))


@pytest.mark.parametrize("allocator", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_other_allocators_and_a_short_script(desktop, torch, monkeypatch, allocator):
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", allocator)
    done = desktop.run("import torch; voxscope.show(torch.full([300] * 3, 2.5, device='cuda'))")
    assert (done.returncode, done.stderr) == (0, "")
    desktop.window().expect("status.voxel", "= 2.5")


@pytest.mark.parametrize(
    "source",
    [
        "host",
        "device",
        "managed",
        "stream",
        "pitched",
        "field",
        "array",
        "texture",
        "linear",
        "mipmaps",
        "reset",
        "mistakes",
    ],
)
def test_cpp(desktop, source):
    command = [PROGRAM.parent / "programs/show_gpu", source]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    window = desktop.window()
    window.expect("status.voxel", "voxel (20, 15, 10) = 12621")
    if source == "texture":
        for control in ("filter.linear", "address_all.mirror", "normalized"):
            window.expect(f"sampler.{control}", "on")
    if source == "mipmaps":
        assert window.text("probe.value") == "7"
    parts = ["past its allocation", "not (160, 30, 20)", "77 is not a texture"]
    assert [part for part in parts if part in errors] == (parts if source == "mistakes" else [])
    assert source == "mistakes" or not errors
