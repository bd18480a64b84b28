"""The model of the texture unit, for NumPy. That is imported only once a Texture is made."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._explanation import AxisSteps, Explanation, TexelRead
from ._values import values_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Kind(NamedTuple):
    function: str
    arguments: tuple[str, ...]
    axes: str  # Of the array, slowest first. Layers lie along z.


# These are in the order of the model's enumerations.
KINDS = {
    "1d": Kind("tex1D", ("x",), "x"),
    "2d": Kind("tex2D", ("x", "y"), "yx"),
    "3d": Kind("tex3D", ("x", "y", "z"), "zyx"),
    "linear": Kind("tex1Dfetch", ("index",), "x"),
    "pitch2d": Kind("tex2D", ("x", "y"), "yx"),
    "layered-1d": Kind("tex1DLayered", ("x", "layer"), "zx"),
    "layered-2d": Kind("tex2DLayered", ("x", "y", "layer"), "zyx"),
    "gather": Kind("tex2Dgather", ("x", "y"), "yx"),
    "mipmapped-2d": Kind("tex2DLod", ("x", "y", "lod"), "yx"),
    "mipmapped-3d": Kind("tex3DLod", ("x", "y", "z", "lod"), "zyx"),
}
TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32")
FILTERS = ("point", "linear")
ADDRESSES = ("wrap", "clamp", "mirror", "border")
READ_MODES = ("element", "normalized-float")
COLUMNS = {"x": 0, "y": 1, "z": 2, "layer": 3, "index": 3, "lod": 4}
REFUSALS = {
    "cudaErrorInvalidFilterSetting": "linear filtering needs floats, or 8- or 16-bit integers "
    "that are read as normalized-float",
    "cudaErrorInvalidNormSetting": "only 8- and 16-bit integers can be read as normalized-float",
    "cudaErrorInvalidChannelDescriptor": "a texel has 1, 2 or 4 channels",
    "cudaErrorInvalidValue": "an axis is empty, or too long for this kind of texture",
}


def _number_of(argument: str, given: object, names: Collection[str]) -> int:
    if not isinstance(given, str) or given not in names:
        raise ValueError(f"{argument} must be one of {', '.join(names)}, and is {given!r}")
    return list(names).index(given)


def _numbers(argument: str, given: Any, counts: Sequence[int]) -> list[float]:
    import numpy as np

    values = np.atleast_1d(given)
    if values.dtype.kind not in "iuf" or values.ndim > 1 or len(values) not in counts:
        wanted = " or ".join(map(str, sorted(set(counts))))
        raise ValueError(f"{argument} must be {wanted} numbers, and is {given!r}")
    return [float(value) for value in values.astype(np.float32)]


def _texels_of(array: ArrayLike) -> NDArray[Any]:
    """A copy, as a cudaArray is."""
    import numpy as np

    given = values_of(array)
    if not np.can_cast(given.dtype, float, "same_kind") or given.ndim == 0:
        raise TypeError(f"a texture needs an array of real numbers, and got {given.dtype}")
    name = "uint8" if given.dtype.kind == "b" else given.dtype.name
    if name not in TYPES:
        warnings.warn(f"No texture holds {name}, so it is sampled as float32.", stacklevel=3)
        name = "float32"
    return np.array(given, dtype=name, order="C")


class Texture:
    """What a CUDA texture object returns, to the bit, with no GPU.

    array: The texels, with x as the last axis, or else followed by one of 1, 2 or 4 channels.
    address: One mode, or one for each of x, y and z.
    read_mode: By default "element", or "normalized-float" where linear filtering needs it.
    border: borderColor; one value, or one for each channel.
    kind: By default "1d", "2d" or "3d", after the array's axes.
    mips: The levels from 1 on, of a mipmapped kind.

    Raises ValueError, with CUDA's name for the error, where CUDA would refuse.
    """

    def __init__(
        self,
        array: ArrayLike,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        normalized: bool = False,
        *,
        read_mode: str | None = None,
        border: float | Sequence[float] = 0,
        kind: str | None = None,
        mips: Sequence[ArrayLike] = (),
        mip_filter: str = "point",
        lod_bias: float = 0,
        lod_clamp: Sequence[float] = (0, 15),
    ) -> None:
        texels = _texels_of(array)
        kind = f"{min(texels.ndim, 3)}d" if kind is None else kind
        _number_of("kind", kind, KINDS)
        self._kind = KINDS[kind]
        axes = self._kind.axes
        if texels.ndim > len(axes) + 1:
            raise ValueError(f"the shape {texels.shape} has too many axes for a {kind} texture")
        self._has_channels = texels.ndim > len(axes)
        self._channels = texels.shape[-1] if self._has_channels else 1
        spatial = texels.shape[: len(axes)]
        lengths = dict(zip(axes[::-1], spatial[::-1], strict=False))

        levels = [texels, *map(_texels_of, mips)]
        if len(levels) > 1 and "lod" not in self._kind.arguments:
            raise ValueError('mips need the kind "mipmapped-2d" or "mipmapped-3d"')
        for number, level in enumerate(levels[1:], 1):
            shape = (*(max(n >> number, 1) for n in spatial), *texels.shape[len(axes) :])
            if (level.shape, level.dtype) != (shape, texels.dtype):
                raise ValueError(f"level {number} must be {texels.dtype}, of the shape {shape}")

        is_integer = texels.dtype.kind != "f"
        if read_mode is None:
            normalizes = filter == "linear" and is_integer and texels.itemsize < 4
            read_mode = "normalized-float" if normalizes else "element"
        gives_integers = is_integer and read_mode == "element"
        self._result_type = f"{texels.dtype.kind}4" if gives_integers else "f4"
        self._reads_two = filter == "linear" or kind == "gather"
        modes = [address] * 3 if isinstance(address, str) else list(address)
        if not max(len(set(self._kind.arguments) & set("xyz")), 1) <= len(modes) <= 3:
            raise ValueError(f"address must be one mode, or one for each axis, and is {address!r}")
        if normalized not in (True, False):
            raise TypeError(f"normalized must be True or False, and is {normalized!r}")
        borders = _numbers("border", border, (1, self._channels, 4))
        try:
            self._model = _native.Model(
                levels,
                kind,
                TYPES.index(texels.dtype.name),
                [lengths.get(axis, 1) for axis in "xyz"],
                self._channels,
                _number_of("filter", filter, FILTERS),
                [_number_of("address", mode, ADDRESSES) for mode in [*modes, "clamp", "clamp"][:3]],
                bool(normalized),
                _number_of("read_mode", read_mode, READ_MODES),
                (borders * 4)[:4],
                _number_of("mip_filter", mip_filter, FILTERS),
                _numbers("lod_bias", lod_bias, (1,))[0],
                _numbers("lod_clamp", lod_clamp, (2,)),
            )
        except ValueError as error:
            if str(error) not in REFUSALS:
                raise
            raise ValueError(f"CUDA refuses it: {REFUSALS[str(error)]} ({error})") from None

    def sample(self, coords: ArrayLike, *, component: int = 0) -> NDArray[Any]:
        """Fetch at each row of `coords`: x, y, z, and then any layer or level of detail.

        The result has the shape of `coords` without its last axis. A texture with channels adds
        one for them, and so does tex2Dgather for the four values of its `component`.
        """
        import numpy as np

        calls, shape = self._calls(coords)
        is_gather = self._kind == KINDS["gather"]
        bits = np.empty((len(calls), 4 if is_gather else self._channels), np.uint32)
        self._model.sample(calls, component, bits)
        last = bits.shape[1:] if is_gather or self._has_channels else ()
        return bits.view(self._result_type).reshape(shape + last)

    def explain(self, *arguments: float, channel: int = 0) -> Explanation:
        """The steps of one fetch, for one channel."""
        calls, _ = self._calls([arguments])
        axes, texels = self._model.explain(calls, channel)
        value = self.sample([arguments], component=channel)[0].tolist()
        sides = 2 if self._reads_two else 1
        used = ["xyz".index(axis) for axis in reversed(self._kind.axes)]
        return Explanation(
            f"{self._kind.function}({', '.join(f'{number:.9g}' for number in arguments)})",
            tuple(value) if isinstance(value, list) else value,
            tuple(
                AxisSteps(
                    "xyz"[axis],
                    level,
                    ADDRESSES[mode],
                    position,
                    tuple(requested[:sides]),
                    tuple(None if at < 0 else at for at in read[:sides]),
                    fraction / 256,
                )
                for level, axis, mode, position, requested, read, fraction in axes
            ),
            tuple(
                TexelRead(None if min(at) < 0 else tuple(at[i] for i in used), level, n / 256, it)
                for level, at, n, it in texels
            ),
        )

    def _calls(self, coords: ArrayLike) -> tuple[NDArray[Any], tuple[int, ...]]:
        """As the model takes them, and the shape that they had."""
        import numpy as np

        given = np.asarray(coords)
        names = self._kind.arguments
        if given.dtype.kind not in "iuf":
            raise TypeError(f"coordinates must be real numbers, and are {given.dtype}")
        if len(names) == 1 and (given.ndim < 2 or given.shape[-1] != 1):
            given = given[..., None]
        if given.shape[-1:] != (len(names),):
            raise ValueError(
                f"{self._kind.function} takes ({', '.join(names)}), so the last axis of the "
                f"coordinates must be {len(names)} long. Their shape is {given.shape}"
            )
        rows = given.reshape(-1, len(names))
        calls = np.zeros((len(rows), 5), np.float32)
        for name, values in zip(names, rows.T, strict=True):
            if name not in ("layer", "index"):
                calls[:, COLUMNS[name]] = values
                continue
            exact = values.astype(np.float64)
            if not np.all((exact == np.floor(exact)) & (exact >= -(2**31)) & (exact < 2**31)):
                raise ValueError(f"each {name} must be a whole number that fits an int")
            calls.view(np.int32)[:, COLUMNS[name]] = exact
        return calls.view(np.uint32), given.shape[:-1]
