// Puts the tiles that serve/tile_encoder.cpp sends on the canvas.

/** @typedef {{coding: string, size: number, tiles: number[]}} Sheet */
/** @typedef {{xs: number[], ys: number[], sheets: Sheet[]}} Frame */

const tileSide = 64;

/**
 * @param {string} coding As in serve/sheet.hpp.
 * @param {Uint8Array<ArrayBuffer>} packed
 */
async function decodeSheet(coding, packed) {
  if (coding === "jpeg") return createImageBitmap(new Blob([packed], { type: "image/jpeg" }));
  const unpacker = new DecompressionStream("deflate");
  const writer = unpacker.writable.getWriter();
  writer.write(packed);
  writer.close();
  const bytes = new Uint8Array(await new Response(unpacker.readable).arrayBuffer());
  if (coding === "differences") addRowsAbove(new Int32Array(bytes.buffer));
  return new ImageData(new Uint8ClampedArray(bytes.buffer), tileSide);
}

/**
 * Byte by byte, four at a time.
 * @param {Int32Array} pixels
 */
function addRowsAbove(pixels) {
  for (let i = tileSide; i < pixels.length; ++i) {
    const above = pixels[i - tileSide];
    const own = pixels[i];
    pixels[i] = ((own & 0x7f7f7f7f) + (above & 0x7f7f7f7f)) ^ ((own ^ above) & 0x80808080);
  }
}

// biome-ignore lint/correctness/noUnusedVariables: the page's scripts are joined.
class Frames {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    // The tiles are decoded on the CPU, so the canvas is kept there too.
    const options = { alpha: false, willReadFrequently: true };
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", options));
  }

  /** The size that fills the tab, within the limits of serve/messages.hpp. */
  wantedSize() {
    const [width, height] = [Math.max(innerWidth, 1), Math.max(innerHeight, 1)];
    const pixels = Math.min(
      devicePixelRatio * Math.max(1, 480 / width, 320 / height),
      8192 / Math.max(width, height),
      Math.sqrt(16e6 / (width * height)),
    );
    return [
      Math.max(Math.round(width * pixels), 1),
      Math.max(Math.round(height * pixels), 1),
      Math.min(Math.max(Math.min(pixels, devicePixelRatio), 0.5), 4),
    ];
  }

  /** Pixel for pixel, unless another tab has set a size that does not fit. */
  place() {
    const { width, height, style } = this.canvas;
    const [wantedWidth, wantedHeight] = this.wantedSize();
    const isNative = wantedWidth === Math.round(innerWidth * devicePixelRatio);
    const pixel = isNative ? 1 / devicePixelRatio : innerWidth / wantedWidth;
    const shrink = Math.min(1, wantedWidth / width, wantedHeight / height);
    style.width = `${width * pixel * shrink}px`;
    style.height = `${height * pixel * shrink}px`;
    style.imageRendering = isNative && shrink === 1 ? "pixelated" : "auto";
  }

  /**
   * Starts to decode at once, and gives a function that draws the result.
   * @param {Frame} frame
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  async decode(frame, bytes) {
    let end = 0;
    const pictures = await Promise.all(
      frame.sheets.map(({ coding, size }) => {
        end += size;
        return decodeSheet(coding, bytes.subarray(end - size, end));
      }),
    );
    return () => this.draw(frame, pictures);
  }

  /**
   * @param {Frame} frame
   * @param {(ImageData | ImageBitmap)[]} pictures
   */
  draw({ xs, ys, sheets }, pictures) {
    const { canvas, context } = this;
    const [across, down] = [xs.length - 1, ys.length - 1];
    if (canvas.width !== xs[across] || canvas.height !== ys[down]) {
      Object.assign(canvas, { width: xs[across], height: ys[down] });
      this.place();
    }
    // It would blend each tile with the next one in its sheet.
    context.imageSmoothingEnabled = false;
    for (const [index, picture] of pictures.entries()) {
      const scale = picture.width / tileSide;
      for (const [place, tile] of sheets[index].tiles.entries()) {
        const [column, row] = [tile % across, Math.floor(tile / across)];
        const [x, y] = [xs[column], ys[row]];
        const [width, height] = [xs[column + 1] - x, ys[row + 1] - y];
        const top = place * picture.width;
        if (picture instanceof ImageData) {
          context.putImageData(picture, x, y - top, 0, top, width, height);
        } else {
          context.drawImage(picture, 0, top, width * scale, height * scale, x, y, width, height);
        }
      }
      if (picture instanceof ImageBitmap) picture.close();
    }
    canvas.classList.remove("stale");
  }
}
