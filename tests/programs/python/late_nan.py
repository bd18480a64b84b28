"""Loops in which a logarithm meets a negative number at step 30, and right ones.

The first argument chooses one, and a second gives the type. Each array is 4×5×6.
"""

import sys

import numpy as np

STEPS = 35
start = np.full((4, 5, 6), 100, np.float32)
start[1, 2, 3] = 29.5
dtype = sys.argv[2] if len(sys.argv) > 2 else "float32"


def torch_step(values):
    values -= 1
    return values.log()


def with_torch():
    import torch

    values = torch.from_numpy(start).to("cuda", getattr(torch, dtype))
    for _ in range(STEPS):
        torch.full_like(values, torch.nan) * 2
        torch_step(values)
    return values.sum()


def with_torch_graph():
    import torch

    values = torch.from_numpy(start).cuda()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch_step(values) * 2
    for _ in range(STEPS):
        graph.replay()
    return values.sum()


def with_torch_compile():
    import torch

    step = torch.compile(lambda values: (values - 1, (values - 1).log()), mode="reduce-overhead")
    values = torch.from_numpy(start).cuda()
    for _ in range(STEPS):
        values = step(values)[0].clone()
    return values.sum()


def with_cupy():
    import cupy as cp

    logarithm = cp.RawKernel(
        """extern "C" __global__ void logarithm(const float* in, float* out) {
          out[threadIdx.x] = logf(in[threadIdx.x]);
        }""",
        "logarithm",
    )
    cp.empty(1 << 20)  # The others are cut from its block.
    values = cp.asarray(start, dtype)
    for _ in range(STEPS):
        cp.full_like(values, cp.nan) * 2
        values -= 1
        if dtype == "float32":
            logarithm((1,), (values.size,), (values, cp.empty_like(values)))
        else:
            cp.log(values)
    return values.sum()


def with_numba():
    import math

    # numba-cuda still refers to this, which NumPy 2.5 has dropped.
    np.row_stack = np.vstack
    from numba import cuda

    @cuda.jit
    def logarithm(values, out):
        at = cuda.grid(3)
        values[at] -= 1
        out[at] = math.log(values[at])

    values, out = cuda.to_device(start), cuda.to_device(start)
    for _ in range(STEPS):
        logarithm[1, start.shape](values, out)
    return values.copy_to_host().sum() + out.copy_to_host()[0, 0, 0]


def with_triton():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def logarithm(values, out, count):
        at = tl.arange(0, 128)
        tl.store(out + at, tl.log(tl.load(values + at, at < count).to(tl.float32)), at < count)

    values = torch.from_numpy(start).to("cuda", getattr(torch, dtype))
    for _ in range(STEPS):
        values -= 1
        logarithm[(1,)](values, torch.empty_like(values), values.numel())
    return values.sum()


def with_jax():
    import jax
    import jax.numpy as jnp

    @jax.jit
    def step(values, weights):
        # Enough kernels for XLA to make a graph of them.
        for _ in range(6):
            weights = jnp.sort(jnp.tanh(weights @ weights))
        return values - 1, jnp.log(values - 1), weights

    values, weights = jnp.asarray(start, dtype), jnp.eye(16)
    for _ in range(STEPS):
        values, _, weights = step(values, weights)
    return values.sum()


def with_overflow():
    import torch

    values = torch.from_numpy(start).to("cuda", torch.float16)
    values[1, 2, 3] = 40000
    for step in range(STEPS):
        values * (2 if step == 29 else 1)
    return values[0].sum()


def with_attention():
    import torch
    from torch.nn import functional

    torch.manual_seed(1)
    inputs = torch.randn(3, 2, 4, 50, 32, device="cuda", dtype=getattr(torch, dtype))
    inputs.requires_grad_()
    future = torch.ones(50, 50, device="cuda", dtype=torch.bool).triu(1)
    for _ in range(5):
        q, k, v = inputs
        by_hand = (q @ k.mT).masked_fill(future, -torch.inf).softmax(-1) @ v
        plain = functional.scaled_dot_product_attention(q, k, v)
        causal = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        (by_hand + plain + causal).float().square().mean().backward()
    return by_hand.detach().float().sum()


def with_grad_scaler():
    import torch

    torch.manual_seed(1)
    model = torch.nn.Sequential(torch.nn.Linear(32, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1))
    optimizer = torch.optim.SGD(model.cuda().parameters(), 0.01)
    scaler = torch.amp.GradScaler(init_scale=2.0**24)
    for _ in range(STEPS):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.float16):
            loss = model(torch.randn(8, 32, device="cuda")).square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    return scaler.get_scale()


print(float(globals()["with_" + sys.argv[1]]()))
