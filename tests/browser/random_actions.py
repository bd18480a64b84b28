"""Random clicks, drags, keys, reloads and sizes in a tab, which must neither end nor hang.

It takes minutes, so ctest leaves it out. VOXSCOPE_ACTIONS and VOXSCOPE_SEED change the run.
"""

import numpy as np
from randomly import act_at_random, waves

BROWSER_KEYS = {
    "ctrl": "Control",
    "space": "Space",
    "plus": "NumpadAdd",
    "minus": "Minus",
    "Prior": "PageUp",
    "Next": "PageDown",
    "bracketleft": "[",
    "bracketright": "]",
    **{way: f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")},
}
BUTTONS = {1: "left", 2: "middle", 3: "right"}


class Hands:
    def __init__(self, tab):
        self.tab, self.mouse, self.keyboard = tab, tab.page.mouse, tab.page.keyboard

    def key(self, name):
        self.keyboard.press("+".join(BROWSER_KEYS.get(part, part) for part in name.split("+")))
        self.tab.wait_until_taken()

    def move(self, x, y):
        self.mouse.move(x, y)

    def scroll(self, is_up):
        self.mouse.wheel(0, -300 if is_up else 300)
        self.tab.wait_until_taken()

    def click(self):
        self.mouse.down()
        self.mouse.up()
        self.tab.wait_until_taken()

    def drag_to(self, x, y, button):
        self.mouse.down(button=BUTTONS[button])
        self.mouse.move(x, y)
        self.mouse.up(button=BUTTONS[button])
        self.tab.wait_until_taken()

    def retype(self, text):
        self.keyboard.press("Control+a")
        self.keyboard.type(text)
        self.key("Enter")


def test_a_series_with_labels(tmp_path, serve, open_tab):
    np.save(tmp_path / "scan.npy", np.stack([waves(phase) for phase in range(5)]))
    np.save(tmp_path / "mask.npy", (2 * waves(0)).clip(0).astype("u1"))
    tab = open_tab(serve("scan.npy", "mask.npy"))

    def disturb(step):
        if step % 250 == 249:
            tab.page.set_viewport_size({"width": 1000 + step % 401, "height": 600 + step % 163})
        if step % 500 == 499:
            tab.page.reload()
            tab.page.wait_for_selector("canvas:not(.stale)")

    act_at_random(tab.server, Hands(tab), disturb)
