"""Chooses random clicks, drags and keys, for the window and for the browser."""

import os
import random
from pathlib import Path

import numpy as np

ACTIONS = int(os.environ.get("VOXSCOPE_ACTIONS", 3400))
SEED = int(os.environ.get("VOXSCOPE_SEED", 1))
KEYS = (
    "1 2 3 4 5 6 7 a b c f g h i j l m n o p r s t v w x y z space plus minus Prior Next Home End "
    "Left Right Up Down bracketleft bracketright Escape F5 ctrl+z ctrl+z ctrl+y ctrl+Left "
    "ctrl+Right ctrl+g ctrl+f"
)
NUMBERS = ["0", "1", "2", "7", "-3", "0.5", "100", "1e9", "1e-30", "nan", "3 4 5"]
# These would write files, end the run, or leave the data that it is about.
AVOIDED = ("dialog", "menu.file", "menu.lessons", "layers.remove", "welcome")


def waves(phase, side=48):
    z, y, x = np.ogrid[:side, :side, :side]
    return (np.sin(x / 5 + phase) * np.cos(y / 7) + z / side).astype("f4")


def act(viewer, hands, choose):
    controls = viewer.controls()
    areas = {name: area for name, (area, _) in controls.items() if min(area[2:]) > 0}
    views = [name for name in areas if name.startswith(("view.", "tile."))]

    def somewhere(names):
        left, top, width, height = areas[choose.choice(names)]
        return left + choose.randrange(width), top + choose.randrange(height)

    kind = choose.random()
    if "dialog" in controls:
        hands.key("Escape")
    elif kind < 0.35 or not views:
        hands.key(choose.choice(KEYS.split()))
    elif kind < 0.55:
        hands.move(*somewhere(views))
        if kind < 0.42:
            hands.scroll(choose.random() < 0.5)
        else:
            hands.drag_to(*somewhere(views), choose.choice([1, 1, 2, 3]))
    else:
        hands.move(*somewhere([name for name in areas if not name.startswith(AVOIDED)]))
        hands.click()
        if kind > 0.88 and "dialog" not in viewer.controls():
            hands.retype(choose.choice(NUMBERS))


def act_at_random(viewer, hands, between):
    """`hands` takes X11's names of keys and numbers of buttons."""
    choose = random.Random(SEED)
    process = Path(f"/proc/{viewer.pid}")
    for step in range(ACTIONS):
        between(step)
        act(viewer, hands, choose)
        if (step + 1) % max(ACTIONS // 10, 1) == 0:
            private = (process / "status").read_text().split("RssAnon:")[1].split()[0]
            files, threads = (len(os.listdir(process / part)) for part in ("fd", "task"))
            print(f"{step + 1}: {private} kB, {files} files, {threads} threads", flush=True)
    assert viewer.is_running()
