"""The arguments that say how an array is to be shown, checked."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Look(NamedTuple):
    name: str
    spacing: tuple[float, ...]  # Zeros if it is not known.
    axes: str
    labels: bool | None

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


def checked_look(name: object, spacing: Any, axes: object, labels: object) -> Look:
    if not isinstance(name, str):
        raise TypeError(f"name must be text, and is {name!r}")
    if labels is not None and not isinstance(labels, bool):
        raise TypeError("labels must be True or False. To lay labels on top, use view.add()")
    return Look(name, _checked_spacing(spacing), _checked_axes(axes), labels)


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
