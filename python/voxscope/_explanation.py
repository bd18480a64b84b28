"""The steps of one texture fetch."""

from typing import NamedTuple


class AxisSteps(NamedTuple):
    axis: str
    level: int
    address: str  # The mode that really acts.
    position: float  # In texels.
    requested: tuple[int, ...]  # One index, or with linear filtering two, before the address mode.
    texels: tuple[int | None, ...]  # The same after it. None is the border.
    fraction: float  # The upper texel's share, which is a number of 256ths.


class TexelRead(NamedTuple):
    at: tuple[int, ...] | None  # x first, and any layer last. None is the border.
    level: int
    weight: float
    value: float  # In the units of the result.


class Explanation(NamedTuple):
    """Print it for the steps in words."""

    call: str
    value: float | tuple[float, ...]  # What sample() returns.
    axes: tuple[AxisSteps, ...]
    texels: tuple[TexelRead, ...]

    def __str__(self) -> str:
        has_levels = any(texel.level > 0 for texel in self.texels)

        def of_level(level: int) -> str:
            return f"level {level}, " if has_levels else ""

        lines = [f"{self.call} = {self.value}"]
        for it in self.axes:
            asked = " and ".join(map(str, it.requested))
            read = " and ".join("the border" if at is None else str(at) for at in it.texels)
            line = f"  {of_level(it.level)}{it.axis}: position {it.position:.9g} is texel {asked}"
            if len(it.requested) == 2:
                line += f", with {it.fraction * 256:.0f}/256 for the second"
            lines.append(line if read == asked else f"{line}; {it.address} reads {read}")
        for texel in self.texels:
            place = "the border" if texel.at is None else f"texel {list(texel.at)}"
            share = f"{texel.weight * 256:3.0f}/256"
            lines.append(f"  {share} of {texel.value:.9g} from {of_level(texel.level)}{place}")
        return "\n".join(lines)
