// Turns the browser's events into the messages of serve/messages.hpp.

/** @typedef {(...words: (string | number)[]) => void} Send */

/** At three bytes each, this many characters fit a message. */
const longestText = 20000;

/**
 * Dear ImGui's name for it. Letters go by the keyboard's layout, if that is a Latin one.
 * @param {KeyboardEvent} event
 */
function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  if (key.startsWith("Arrow")) return `${key.slice(5)}Arrow`;
  if (/^(Page(Up|Down)|Home|End|Insert|Delete|Backspace|Enter|Escape|Tab|F\d+)$/.test(key)) {
    return key;
  }
  if (code.startsWith("Key")) return key.charCodeAt(0) > 0x24f ? code.slice(3) : "";
  return code === "Space" ? code : (code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? "");
}

/**
 * Reloading, zooming, the full screen and the developer's tools.
 * @param {KeyboardEvent} event
 */
function isForBrowser({ key, ctrlKey, metaKey, shiftKey }) {
  if (key === "F5" || key === "F11") return true;
  return (ctrlKey || metaKey) && (/^[-+=0r]$/i.test(key) || (shiftKey && /^[ij]$/i.test(key)));
}

/**
 * A notch of a wheel is 50 to 120 pixels, by the browser. A touchpad gives less.
 * @param {number} delta
 * @param {number} mode
 */
function notches(delta, mode) {
  const pixels = Math.abs(delta) * (mode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
  const count = pixels < 50 ? pixels / 50 : Math.max(Math.round(pixels / 110), 1);
  return Math.sign(delta) * Math.min(count, 100);
}

// biome-ignore lint/correctness/noUnusedVariables: the page's scripts are joined.
class Input {
  /** @type {Map<string, string>} The names of the keys that are down, by their places. */
  heldKeys = new Map();
  /** @type {Set<string>} */
  heldModifiers = new Set();
  heldButtons = 0;
  position = "";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLTextAreaElement} field
   * @param {Send} send
   * @param {(text: string) => void} tell
   */
  constructor(canvas, field, send, tell) {
    this.canvas = canvas;
    this.field = field;
    this.send = send;
    this.tell = tell;
    this.followPointer();
    this.followKeys();
  }

  /** The server holds nothing after a new connection, or a `release`. */
  forgetHeld() {
    this.heldKeys.clear();
    this.heldModifiers.clear();
    this.heldButtons = 0;
    this.position = "";
  }

  /** @param {{ctrlKey?: boolean, metaKey?: boolean, shiftKey?: boolean, altKey?: boolean}} event */
  sendModifiers({ ctrlKey, metaKey, shiftKey, altKey }) {
    const modifiers = { Ctrl: ctrlKey || metaKey, Shift: shiftKey, Alt: altKey };
    for (const [name, isDown] of Object.entries(modifiers)) {
      if (Boolean(isDown) === this.heldModifiers.has(name)) continue;
      this.heldModifiers[isDown ? "add" : "delete"](name);
      this.send("key", name, isDown ? 1 : 0);
    }
  }

  /** @param {MouseEvent} event */
  sendPosition(event) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const scale = this.canvas.width / width;
    this.sendModifiers(event);
    const position = `${(event.clientX - left) * scale} ${(event.clientY - top) * scale}`;
    if (position !== this.position) this.send("move", position);
    this.position = position;
  }

  followPointer() {
    const { canvas, field } = this;
    // A second button comes as a move, so all are told by the buttons that are down.
    const follow = (/** @type {PointerEvent} */ event) => {
      if (!event.isPrimary) return;
      if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
      if (event.type !== "pointercancel") this.sendPosition(event);
      const buttons = canvas.hasPointerCapture(event.pointerId) ? event.buttons : 0;
      for (const button of [0, 1, 2]) {
        const isDown = (buttons >> button) & 1;
        if (isDown !== ((this.heldButtons >> button) & 1)) this.send("button", button, isDown);
      }
      this.heldButtons = buttons;
    };
    canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = follow;
    canvas.onpointercancel = follow;
    canvas.onpointerleave = () => {
      this.position = "";
      this.send("leave");
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    document.onmousedown = (event) => {
      if (event.target instanceof HTMLParagraphElement) return;
      event.preventDefault();
      field.focus({ preventScroll: true });
    };
    canvas.onwheel = (event) => {
      // Until it is clicked, a notebook scrolls past it.
      if (window !== parent && !document.hasFocus()) return;
      event.preventDefault();
      this.sendPosition(event);
      const { deltaX, deltaY, deltaMode } = event;
      this.send("wheel", notches(deltaX, deltaMode), -notches(deltaY, deltaMode));
    };
    window.ondragover = (event) => event.preventDefault();
    window.ondrop = (event) => {
      event.preventDefault();
      this.tell("voxscope opens the files of the machine that it runs on: use File > Open.");
    };
  }

  /** @param {string} name */
  tap(name) {
    this.send("key", name, 1);
    this.send("key", name, 0);
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    if (event.isComposing || isForBrowser(event)) return;
    const name = keyName(event);
    // On Windows, AltGr comes as Ctrl and Alt.
    const isChord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    this.sendModifiers(event);
    if ((isChord && name === "V") || (event.shiftKey && name === "Insert")) return;
    if (name && (isChord || event.key.length > 1)) event.preventDefault();
    if (!name || this.heldKeys.has(event.code)) return;
    // macOS tells of no release while Command is down.
    if (event.metaKey) return this.tap(name);
    this.heldKeys.set(event.code, name);
    this.send("key", name, 1);
  }

  /**
   * @param {string} kind
   * @param {string} text
   */
  sendText(kind, text) {
    const fits = text.length <= longestText;
    if (fits) this.send(kind, text);
    else this.tell(`voxscope takes at most ${longestText} characters at a time.`);
    return fits;
  }

  followKeys() {
    const { field } = this;
    field.onkeydown = (event) => this.pressKey(event);
    field.onkeyup = (event) => {
      const name = this.heldKeys.get(event.code);
      this.heldKeys.delete(event.code);
      if (name) this.send("key", name, 0);
      this.sendModifiers(event);
    };
    const takeTyped = () => {
      if (field.value) this.sendText("text", field.value);
      field.value = "";
    };
    field.oninput = (event) => /** @type {InputEvent} */ (event).isComposing || takeTyped();
    field.addEventListener("compositionend", takeTyped);
    field.onpaste = (event) => {
      event.preventDefault();
      if (!this.sendText("clipboard", event.clipboardData?.getData("text/plain") ?? "")) return;
      this.sendModifiers({ ctrlKey: true });
      this.tap("V");
      this.sendModifiers({});
    };
    field.onblur = () => {
      this.forgetHeld();
      this.send("release");
    };
    if (window === parent) field.focus();
  }
}
