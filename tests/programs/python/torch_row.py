"""Only the first row of an empty tensor is filled, and a logarithm meets a negative number."""

import sys

import torch

is_mended = "mended" in sys.argv
values = torch.arange(1.0, 25.0).reshape(2, 3, 4).cuda()
out = torch.empty_like(values)
part = ... if is_mended else (0, 0)
torch.mul(values[part], 2, out=out[part])
print(out.cpu().sum())
print((values - (0 if is_mended else 2.5)).log().cpu().sum())
