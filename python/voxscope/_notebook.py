"""A viewer in a notebook's cell."""

import sys
from typing import Any, NamedTuple


class CellRun(NamedTuple):
    cell: str | None  # The same for each run of a cell, if the notebook names its cells.
    request: str


def running_cell() -> CellRun | None:
    """None outside a notebook, and in consoles such as Spyder's."""
    ipython: Any = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is None or type(shell).__name__ != "ZMQInteractiveShell":
        return None
    message = shell.get_parent()
    return CellRun(
        message.get("metadata", {}).get("cellId"), message.get("header", {}).get("msg_id", "")
    )


def display_in_cell(invitation: str) -> None:
    # Only a notebook pays for these.
    import html
    from pathlib import Path

    url, advice = map(html.escape, invitation.splitlines())
    script = Path(__file__).with_name("_cell.js").read_text()
    page = (
        f'<div><iframe src="{url}" data-voxscope="{url}" title="voxscope" allow="clipboard-write" '
        'style="display: block; width: 100%; height: 600px; border: 0"></iframe>'
        f'<small><a href="{url}" target="_blank" rel="noreferrer">Open in a tab</a>'
        f"<span> · {advice}</span></small><script>{script}</script></div>"
    )
    sys.modules["IPython.display"].display({"text/html": page, "text/plain": invitation}, raw=True)
