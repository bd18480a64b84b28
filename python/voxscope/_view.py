"""show(), and the window that it opens."""

import atexit
import os
import sys
import warnings
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple, Self, Unpack

from . import _native
from ._command import program_path
from ._look import Look, LookOptions, checked_look
from ._memory import memory_of
from ._notebook import CellRun, display_in_cell, running_cell


class BadUpdate(NamedTuple):
    name: str
    step: int
    time: float | None


class _Window:
    """It outlives its Views, so that show() can come back to it."""

    def __init__(self, key: object, cell: CellRun | None) -> None:
        self.key = key  # What show() finds it by.
        self.is_inline = cell is not None
        self.shown_in: set[CellRun] = set()
        self.viewer = _native.Viewer(os.fsencode(program_path()), self.is_inline)
        self.looks: dict[str, Look] = {}
        self.views: weakref.WeakSet[View] = weakref.WeakSet()

    def send(self, data: Any, look: Look, is_update: bool, time: float | None) -> bool:
        if isinstance(data, str | os.PathLike):
            is_sent = self.viewer.send_file(_checked_path(data), look, is_update)
        else:
            memory, when = memory_of(data), None if time is None else float(time)
            is_sent = self.viewer.send(memory, look.for_shape(memory.shape), is_update, when)
        self.looks[look.name] = look
        return is_sent

    def show_in(self, cell: CellRun | None) -> None:
        if not self.is_inline or cell is None or cell in self.shown_in:
            return
        self.shown_in.add(cell)
        if invitation := self.viewer.invitation():
            display_in_cell(invitation)

    def is_cleared_by(self, run: CellRun) -> bool:
        """Whether all that showed it was an earlier run of that cell."""
        cells = {shown.cell for shown in self.shown_in}
        return run.cell is not None and cells == {run.cell} and run not in self.shown_in

    def warn_of_problems(self) -> None:
        for problem in self.viewer.take_problems():
            warnings.warn(f"voxscope: {problem.decode(errors='replace')}", RuntimeWarning, 3)


_windows: set[_Window] = set()


@atexit.register
def _leave_windows() -> None:
    for window in list(_windows):
        window.viewer.leave()
        window.warn_of_problems()


def _checked_path(path: str | os.PathLike[str]) -> bytes:
    path = os.path.expanduser(path)
    os.stat(path)  # For its FileNotFoundError.
    return os.fsencode(path)


def _by_name(data: Any, name: str | None) -> Mapping[Any, Any] | None:
    """The arrays of a dictionary, or None for a single one."""
    if not isinstance(data, Mapping):
        return None
    if name is not None or not data:
        raise ValueError("a dictionary must hold an array for each name, and takes no other name")
    return data


class View:
    """An open window. It stays when this object goes, and when the program ends."""

    def __init__(self, window: _Window) -> None:
        self._window = window
        self._names: list[str] = []  # Those that were sent through this View.
        window.views.add(self)

    @property
    def is_open(self) -> bool:
        return self._window.viewer.is_open()

    @property
    def url(self) -> str | None:
        """Where a browser finds it. None if it is a window on the desktop."""
        return self._window.viewer.invitation().partition("\n")[0] or None

    def update(self, array: Any, name: str | None = None, *, time: float | None = None) -> bool:
        """Give a layer new values, at this time if it is given, and keep the view and the look.

        Without a name it is the first layer. A dictionary updates a layer for each of its keys.
        Returns False, and does nothing, once the window has been closed.
        """
        is_open = True
        single = {self._names[0] if name is None else name: array}
        for key, data in (_by_name(array, name) or single).items():
            look = self._window.looks.get(key) or checked_look(key, {})
            is_open = self._window.send(data, look, is_update=True, time=time)
        self._window.warn_of_problems()
        return is_open

    def first_bad_update(self) -> BadUpdate | None:
        """The first one with more NaN and infinities than the one before it."""
        found = self._window.viewer.first_bad()
        return None if found is None else BadUpdate(*found)

    def add(
        self,
        array: Any,
        name: str | None = None,
        *,
        time: float | None = None,
        **options: Unpack[LookOptions],
    ) -> str:
        """Lay an array or a file on top, as show() describes. Returns its name, for update()."""
        if name is None:
            name = self._unused_name(array, options.get("labels"))
        self._put(array, checked_look(name, options), time)
        self._window.warn_of_problems()
        return name

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Save the window as a PNG once it shows all that has been sent, and wait for that."""
        try:
            self._window.viewer.screenshot(os.fsencode(os.path.expanduser(path)))
        finally:
            self._window.warn_of_problems()

    def close(self) -> None:
        self._window.viewer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        names = ", ".join(self._window.looks)
        return f"<voxscope.View of {names}{'' if self.is_open else ', closed'}>"

    def _ipython_display_(self) -> None:
        if not (self._window.is_inline and self.is_open):
            raise NotImplementedError  # IPython then prints its repr.
        self._window.show_in(running_cell())

    def _put(self, data: Any, look: Look, time: float | None) -> None:
        self._window.send(data, look, is_update=False, time=time)
        if look.name not in self._names:
            self._names.append(look.name)

    def _unused_name(self, data: object, labels: bool | None) -> str:
        name = stem = _usual_name(data, labels)
        count = 1
        while name in self._names:
            count += 1
            name = f"{stem} {count}"
        return name


def _usual_name(data: object, labels: bool | None) -> str:
    if isinstance(data, str | os.PathLike):
        file_name = os.fsencode(os.path.basename(os.path.abspath(data)))
        return file_name[:100].decode(errors="ignore")
    return "labels" if labels is True else "array"


def show(
    array: Any,
    name: str | None = None,
    *,
    time: float | None = None,
    inline: bool = True,
    **options: Unpack[LookOptions],
) -> View:
    """Open a window on an array, and return at once. With no display, print a URL for a browser.

    array: From NumPy, CuPy, PyTorch, JAX or Numba, or a path, or a dictionary of those by name.
        It is copied, so it may be changed right away.
    name: Of its layer. Another show() with the same name goes to the same window.
    spacing: The size of a voxel along x, y and z, whatever the order of the axes.
    axes: The role of each axis, from n (batch), t, c (channel), z, y and x. By default the last
        three are z, y and x.
    labels: Whether its values are labels. By default, integers that look so are.
    contrast: The values at the ends of the colour map. By default it follows the array.
    colour_map: Such as "viridis" or "blue-red".
    vectors: "arrows" or "streamlines", for an array with two or three components.
    look: A dictionary with any keys that a layer has in a scene, such as {"opacity": 0.5}.
    time: Of these values.
    history: How many of the latest updates to keep, if memory allows; 500 by default.
    inline: Whether, in a notebook, it appears in the cell.
    """
    usual_name = _usual_name(array, options.get("labels"))
    layers = _by_name(array, name) or {usual_name if name is None else name: array}
    looks = [checked_look(key, options) for key in layers]
    is_named = name is not None or isinstance(array, Mapping)
    # A call in a loop must not open a window each time round.
    caller = sys._getframe(1)
    key = looks[0].name if is_named else (id(caller.f_code), caller.f_code, caller.f_lasti)
    for closed in [it for it in list(_windows) if not it.viewer.is_open()]:
        _windows.discard(closed)
        closed.warn_of_problems()
    earlier = [it for it in list(_windows) if it.key == key and (is_named or not it.views)]
    if earlier and not is_named:
        looks[0] = looks[0]._replace(name=next(iter(earlier[0].looks)))
    cell = running_cell() if inline else None
    window = earlier[0] if earlier else _Window(key, cell)
    view = View(window)
    try:
        for look, data in zip(looks, layers.values(), strict=True):
            view._put(data, look, time)
    finally:
        _windows.add(window)
    window.show_in(cell)
    # Otherwise each run of a cell would leave a viewer that nobody sees.
    for unseen in [it for it in list(_windows) if cell and it.is_cleared_by(cell)]:
        unseen.viewer.close()
    window.warn_of_problems()
    return view
