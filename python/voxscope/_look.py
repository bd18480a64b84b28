"""The arguments that say how an array is to be shown, checked."""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict


class LookOptions(TypedDict, total=False):
    """What show() describes."""

    spacing: Sequence[float] | None
    axes: str | None
    labels: bool | None
    contrast: Sequence[float] | None
    colour_map: str | None
    vectors: str | None
    look: Mapping[str, Any] | None
    history: int


class Look(NamedTuple):
    name: str
    spacing: tuple[float, ...]  # Zeros if it is not known.
    axes: str
    labels: bool | None
    history: int
    settings: str  # A JSON list of changes to a scene's layer, or empty.

    def for_shape(self, shape: Sequence[int]) -> "Look":
        """With a role for each axis. Those of length 1 need no letter."""
        if len(self.axes) in (0, len(shape)):
            return self
        if len(self.axes) != sum(length != 1 for length in shape):
            raise ValueError(
                f"axes={self.axes!r} names {len(self.axes)} axes, but the shape is {tuple(shape)}"
            )
        roles = iter(self.axes)
        return self._replace(axes="".join("n" if length == 1 else next(roles) for length in shape))


def checked_look(name: object, options: LookOptions) -> Look:
    for unknown in options.keys() - LookOptions.__optional_keys__:
        raise TypeError(f"there is no argument {unknown!r}")
    labels = options.get("labels")
    if not isinstance(name, str):
        raise TypeError(f"name must be text, and is {name!r}")
    if labels is not None and not isinstance(labels, bool):
        raise TypeError("labels must be True or False. To lay labels on top, use view.add()")
    spacing, axes = _checked_spacing(options.get("spacing")), _checked_axes(options.get("axes"))
    history = operator.index(options.get("history", 500))
    if not 1 <= history <= 100_000:
        raise ValueError(f"history must be from 1 to 100000 updates, and is {history}")
    return Look(name, spacing, axes, labels, history, _settings(options))


def _settings(options: LookOptions) -> str:
    """The viewer, which knows a scene's keys and names, checks the rest."""
    changes: list[Mapping[str, Any]] = []
    if (style := options.get("vectors")) is not None:
        if style not in ("arrows", "streamlines"):
            raise ValueError(f'vectors must be "arrows" or "streamlines", and is {style!r}')
        changes.append({"vectors": {"style": style}})
    if (colour_map := options.get("colour_map")) is not None:
        if not isinstance(colour_map, str):
            raise TypeError(f'colour_map must be a name such as "viridis", and is {colour_map!r}')
        changes.append({"contrast": {"map": colour_map}})
    if (contrast := options.get("contrast")) is not None:
        ends = [float(end) for end in contrast]
        if len(ends) != 2 or not 0 < ends[1] - ends[0] < math.inf:
            raise ValueError(f"contrast must be a low value and a high one, and is {contrast!r}")
        changes.append({"contrast": {"window": {"low": ends[0], "high": ends[1]}}})
    if (look := options.get("look")) is not None:
        if not isinstance(look, Mapping):
            raise TypeError(f"look must be a dictionary with the keys of a layer, and is {look!r}")
        changes.append(dict(look))
    return json.dumps(changes, allow_nan=False, default=_plain) if changes else ""


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a look cannot hold {value!r}")
    return value.tolist()


def _checked_spacing(spacing: Any) -> tuple[float, ...]:
    if spacing is None:
        return (0.0, 0.0, 0.0)
    wanted = f"spacing must be the positive sizes of a voxel along x, y and z, and is {spacing!r}"
    if not hasattr(spacing, "__len__") or not all(hasattr(step, "__float__") for step in spacing):
        raise TypeError(wanted)
    steps = tuple(float(step) for step in spacing)
    if len(steps) not in (2, 3) or not all(0 < step < float("inf") for step in steps):
        raise ValueError(wanted)
    return (*steps, min(steps))[:3]


def _checked_axes(axes: object) -> str:
    if axes is None:
        return ""
    if not isinstance(axes, str):
        raise TypeError(f'axes must be letters such as "zyx", and is {axes!r}')
    if not set(axes) <= set("ntczyx") or "x" not in axes or max(map(axes.count, "tzyx")) > 1:
        raise ValueError(
            f"axes={axes!r} must be made of the letters n, t, c, z, y and x, must include x, "
            "and may repeat only n and c"
        )
    return axes
