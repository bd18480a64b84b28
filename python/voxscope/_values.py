"""An array's values as its file would give them: NaN where one is missing, and in real units."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    from numpy.typing import NDArray

CODING = ("_FillValue", "missing_value", "_Unsigned", "scale_factor", "add_offset")
VALID_RANGE = ("valid_min", "valid_max", "valid_range")


def values_of(array: Any) -> NDArray[Any]:
    import numpy as np

    # Converting a dask array would drop its mask.
    is_dask = hasattr(array, "__dask_graph__")
    values: NDArray[Any] = np.asanyarray(array.compute() if is_dask else array)
    if isinstance(values, np.ma.MaskedArray):
        values = _with_nan(values)
    attributes = getattr(array, "attrs", None)
    if not isinstance(attributes, Mapping) or values.dtype.kind not in "iuf":
        return values
    # Once xarray has unpacked an array, the range that it keeps is still in stored numbers.
    is_unpacked = any(name in getattr(array, "encoding", ()) for name in CODING[2:])
    names = CODING if is_unpacked else CODING + VALID_RANGE
    given = {name: _attribute(attributes[name]) for name in names if name in attributes}
    if "_ARRAY_DIMENSIONS" in attributes and getattr(array, "fill_value", None) is not None:
        # In Zarr 2, xarray keeps it there.
        given.setdefault("_FillValue", _attribute(array.fill_value))
    return _decoded(values, given) if given else values


def _with_nan(masked: Any) -> NDArray[Any]:
    import numpy as np

    if masked.dtype.kind in "biufc" and masked.mask.any():
        is_long = masked.dtype.kind in "iu" and masked.itemsize == 8
        wide = np.longdouble if is_long else np.promote_types(masked.dtype, np.float32)
        return np.asarray(masked.astype(wide).filled(np.nan))
    return np.asarray(masked.data)


def _attribute(value: Any) -> tuple[bytes, str, bool]:
    import numpy as np

    given = np.ravel(value)
    if given.dtype.kind in "iuf":
        return given.astype(np.longdouble).tobytes(), "", given.dtype.kind == "f"
    return b"", "".join(given.astype(str)), False


def _decoded(stored: NDArray[Any], attributes: dict[str, tuple[bytes, str, bool]]) -> NDArray[Any]:
    import numpy as np

    packed = np.ascontiguousarray(stored, stored.dtype.newbyteorder("<")).ravel().view(np.uint8)
    blanked, dtype, slope, intercept = _native.decode(
        packed, stored.dtype.kind, stored.itemsize, attributes
    )
    values = np.frombuffer(packed.data if blanked is None else blanked, dtype).reshape(stored.shape)
    return values if (slope, intercept) == (1, 0) else values.astype(np.float64) * slope + intercept
