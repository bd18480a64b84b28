"""Right programs, one for each framework that an argument names. Each prints one number."""

import sys


def with_cupy():
    import cupy as cp
    from cupyx.scipy import ndimage

    scale = cp.RawKernel(
        """extern "C" __global__ void scale(const float* in, float* out, float gain) {
          out[threadIdx.x] = gain * in[threadIdx.x];
        }""",
        "scale",
    )
    values = cp.arange(512, dtype=cp.float32)
    out = cp.empty_like(values)
    scale((1,), (512,), (values, out, cp.float32(2)))
    texture = cp.cuda.texture
    texels = texture.CUDAarray(texture.ChannelFormatDescriptor(32, 0, 0, 0, 2), 32, 16)
    texels.copy_from(values.reshape(16, 32))
    image = texture.TextureObject(
        texture.ResourceDescriptor(0, cuArr=texels), texture.TextureDescriptor((1, 1), 0, 0)
    )
    # Its last argument equals the texture's handle.
    cp.RawKernel(
        """extern "C" __global__ void shift(cudaTextureObject_t image, float* out, long long by) {
          out[threadIdx.x] += tex2D<float>(image, threadIdx.x + by, 0);
        }""",
        "shift",
    )((1,), (32,), (image, out, image.ptr))
    blurred = ndimage.gaussian_filter(out.reshape(8, 8, 8), 1)
    return cp.sort(cp.cumsum(blurred)).sum()


def with_numba():
    import numpy as np

    # numba-cuda still refers to this, which NumPy 2.5 has dropped.
    np.row_stack = np.vstack
    from numba import cuda

    @cuda.jit
    def scale(values, out, gain):
        i = cuda.grid(1)
        out[i] = gain * values[i]

    out = cuda.device_array(512, np.float32)
    scale[4, 128](cuda.to_device(np.arange(512, dtype=np.float32)), out, np.float32(2))
    return out.copy_to_host().sum()


def with_torch():
    import torch
    from torch.nn import functional

    torch.manual_seed(1)
    volume = torch.rand(1, 2, 16, 16, 16, device="cuda")
    grid = torch.rand(1, 8, 8, 8, 3, device="cuda") * 2 - 1
    sampled = functional.gelu(functional.grid_sample(volume, grid, align_corners=False))
    square = sampled.reshape(32, 32)
    mixed = torch.cat([square @ square, square]).softmax(1).flatten().sort().values.cumsum(0)
    return mixed.sum() + torch.rand(1 << 18, device="cuda").max()


def with_triton():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def scale(values, out, gain, size: tl.constexpr):
        at = tl.program_id(0) * size + tl.arange(0, size)
        tl.store(out + at, gain * tl.load(values + at))

    values = torch.arange(512, dtype=torch.float32).cuda()
    out = torch.empty_like(values)
    # Two kernels of one name, and then one in place with more threads than elements.
    scale[(4,)](values, out, 2.0, 128)
    scale[(16,)](out, out, 2.0, 32)
    return out.cpu().sum()


print(float(globals()["with_" + sys.argv[1]]()))
