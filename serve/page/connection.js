// Keeps a connection to the server, and acts on its messages.

const protocolVersion = 1;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const field = /** @type {HTMLTextAreaElement} */ (document.querySelector("textarea"));
const notice = /** @type {HTMLParagraphElement} */ (document.querySelector("p"));

/** @type {WebSocket | undefined} */
let socket;
let hasEnded = false;
/** @type {Uint8Array<ArrayBuffer>[]} */
let fileParts = [];

/** @type {Send} */
function send(...words) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(words.join(" "));
}

/** @param {string} text */
function tell(text) {
  notice.textContent = text;
}

const tiles = new Frames(canvas);
const input = new Input(canvas, field, send, tell);

/** All tabs get the size of the one that was last used. */
function takeTheLead() {
  tiles.place();
  send("visible", document.hidden ? 0 : 1);
  send("size", ...tiles.wantedSize());
}

/** The window may move to a screen of another density without changing its size. */
function followDensity() {
  takeTheLead();
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", followDensity, { once: true });
}

/** @param {string} name */
function saveFile(name) {
  const file = new Blob(fileParts.splice(0), { type: "application/octet-stream" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    tell(`The browser keeps its clipboard from this page. Select this, and copy it:\n\n${text}`);
  }
}

/** @type {Record<string, (text: string) => void>} */
const textHandlers = {
  admitted: () => tell(""),
  end: (why) => {
    hasEnded = true;
    tell(why);
    socket?.close();
  },
  title: (text) => {
    document.title = text;
  },
  cursor: (name) => {
    canvas.style.cursor = name;
  },
  copy,
  "file-end": saveFile,
  "file-failed": (name) => {
    fileParts = [];
    tell(`${name} could not be read for the download.`);
  },
};

/**
 * Gives a function that acts on it, in its turn.
 * @param {Frame & {kind: string}} head
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Promise<() => void>}
 */
async function prepare(head, bytes) {
  if (head.kind === "frame") return tiles.decode(head, bytes);
  if (head.kind === "file-part") return () => fileParts.push(bytes);
  return () => textHandlers[head.kind](new TextDecoder().decode(bytes));
}

function connect() {
  const own = new WebSocket(location.href.split("#")[0].replace(/^http/, "ws"));
  socket = own;
  own.binaryType = "arraybuffer";
  let turn = Promise.resolve();
  own.onopen = () => {
    fileParts = [];
    input.forgetHeld();
    send("hello", protocolVersion, encodeURIComponent(location.hash.slice(1, 65)) || "none");
    takeTheLead();
  };
  own.onmessage = ({ data, timeStamp }) => {
    const whole = new Uint8Array(/** @type {ArrayBuffer} */ (data));
    const lineEnd = whole.indexOf("\n".charCodeAt(0));
    const head = JSON.parse(new TextDecoder().decode(whole.subarray(0, lineEnd)));
    const bytes = whole.subarray(lineEnd + 1);
    const prepared = prepare(head, bytes);
    turn = turn
      .then(async () => {
        (await prepared)();
        if (own.readyState === WebSocket.OPEN) own.send(`confirm ${performance.now() - timeStamp}`);
      })
      // A new connection starts with a whole frame.
      .catch(() => own.close());
  };
  own.onclose = async () => {
    await turn;
    canvas.classList.add("stale");
    if (hasEnded) return;
    tell("voxscope does not answer. It has ended, or the connection is broken. Trying again…");
    setTimeout(connect, 1000);
  };
}

window.onresize = window.onfocus = document.onvisibilitychange = takeTheLead;
document.documentElement.onpointerenter = takeTheLead;
// A new key, pasted over the old one, does not reload the page by itself.
window.onhashchange = () => location.reload();
canvas.addEventListener("pointerdown", () => socket?.readyState === WebSocket.OPEN && tell(""));
followDensity();
connect();
