from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from ._look import Look
from ._memory import Memory

def read_capsule(capsule: object, /) -> tuple[int, str, int, list[int], list[int]]:
    """A DLPack tensor's address, kind and size of value, shape, and any strides in bytes."""

def decode(
    stored: NDArray[Any], kind: str, size: int, attributes: dict[str, tuple[bytes, str, bool]], /
) -> tuple[bytearray | None, str, float, float]:
    """Applies the CF conventions to little-endian bytes. An attribute is its numbers as long
    doubles, its text, and whether it has floats. Returns the values with NaN where one is missing,
    or None if the bytes stay; their type; and the slope and intercept still to be applied."""

class Viewer:
    def __init__(self, program: bytes, is_in_notebook: bool, /) -> None: ...
    def send(self, memory: Memory, look: Look, is_update: bool, time: float | None, /) -> bool: ...
    def first_bad(self) -> tuple[str, int, float | None] | None: ...
    def send_file(self, path: bytes, look: Look, is_update: bool, /) -> bool: ...
    def screenshot(self, path: bytes, /) -> None: ...
    def invitation(self) -> str:
        """Its URL and a line of advice, once it has started. Empty unless it serves a browser."""
    def close(self) -> None: ...
    def leave(self) -> None: ...
    def is_open(self) -> bool: ...
    def take_problems(self) -> list[bytes]: ...

class Model:
    def __init__(
        self,
        levels: Sequence[NDArray[Any]],
        kind: str,
        type: int,
        extent: Sequence[int],
        channels: int,
        filter: int,
        address: Sequence[int],
        normalized: bool,
        read_mode: int,
        border: Sequence[float],
        mip_filter: int,
        lod_bias: float,
        lod_clamp: Sequence[float],
    ) -> None: ...
    def sample(self, calls: NDArray[Any], component: int, results: NDArray[Any], /) -> None: ...
    def explain(
        self, calls: NDArray[Any], channel: int, /
    ) -> tuple[
        list[tuple[int, int, int, float, list[int], list[int], int]],
        list[tuple[int, list[int], int, float]],
    ]:
        """For each axis: level, axis, address mode, position, indices before and after that mode,
        and fraction. For each texel: level, index, weight in 256ths, and value."""
