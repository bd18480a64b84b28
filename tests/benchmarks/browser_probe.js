// Runs in the page that browser.py measures. It turns the wheel, and watches the view.

// biome-ignore lint/correctness/noUnusedVariables: browser.py calls it.
class Probe {
  /** Near the middle of the view, and off its crosshair. */
  static place = { clientX: 600, clientY: 260, bubbles: true, cancelable: true };
  canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));

  look() {
    return this.canvas.getContext("2d")?.getImageData(680, 400, 16, 16).data.join();
  }

  /** @param {number} way */
  turn(way) {
    this.canvas.dispatchEvent(new WheelEvent("wheel", { ...Probe.place, deltaY: 100 * way }));
  }

  /** @param {number} milliseconds */
  pause(milliseconds) {
    return new Promise((resolve) => setTimeout(resolve, milliseconds));
  }

  /** In milliseconds, until the browser begins to paint the next slice. */
  async delay() {
    await this.pause(700 + 17 * Math.random());
    const [before, start] = [this.look(), performance.now()];
    this.turn(1);
    do await new Promise(requestAnimationFrame);
    while (this.look() === before);
    return performance.now() - start;
  }

  /** Slices shown a second, of the 60 that are asked for. */
  async scrub() {
    const start = performance.now();
    let [shown, before] = [0, this.look()];
    for (let step = 0; step < 360; ++step) {
      this.turn(step % 180 < 90 ? -1 : 1);
      await new Promise(requestAnimationFrame);
      const now = this.look();
      if (now !== before) ++shown;
      before = now;
    }
    return (1000 * shown) / (performance.now() - start);
  }
}
