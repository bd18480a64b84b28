"""Look at arrays in a live window, and compute what a CUDA texture would return.

view = voxscope.show(array)
view.update(array)
voxscope.Texture(array, filter="linear").sample(coordinates)
"""

from importlib.util import find_spec as _find_spec

if _find_spec("._native", __name__) is None:
    raise ImportError(
        "voxscope's compiled module is not built for this Python. In a checkout, scripts/run "
        "builds it for the Python of its own environment, and `pip install .` for any other"
    )

from ._command import install_prefix
from ._explanation import AxisSteps, Explanation, TexelRead
from ._texture import Texture
from ._view import BadUpdate, View, show

__all__ = [
    "AxisSteps",
    "BadUpdate",
    "Explanation",
    "TexelRead",
    "Texture",
    "View",
    "install_prefix",
    "show",
]
