"""Look at arrays in a live window, and compute what a CUDA texture would return.

view = voxscope.show(array)
view.update(array)
voxscope.Texture(array, filter="linear").sample(coordinates)
"""

from ._command import install_prefix
from ._explanation import AxisSteps, Explanation, TexelRead
from ._texture import Texture
from ._view import View, show

__all__ = ["AxisSteps", "Explanation", "TexelRead", "Texture", "View", "install_prefix", "show"]
