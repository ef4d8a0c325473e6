/* exported Painter */

/** Holds an explorer's pieces and frames, and paints its parts on a canvas as matplotlib would. */
class Painter {
  /** @type {string[]} */
  pieces = [];
  /** @type {Map<string, Frame | {error: string}>} By their indices. */
  frames = new Map();
  /** @type {Map<number, any>} Pieces are decoded when first used: most never are. */
  #decoded = new Map();
  /** @type {Set<Promise<unknown>>} Images that cannot be painted yet. */
  decoding = new Set();

  /**
   * Store a batch's pieces.
   * @param {Batch} batch
   */
  add({ from, pieces }) {
    pieces.forEach((piece, i) => {
      this.pieces[from + i] = piece;
      if (!piece.startsWith("data:image/png")) return;
      const image = element("img", { src: piece });
      this.#decoded.set(from + i, image);
      /** @type {Promise<unknown>} */
      const decoding = image.decode().then(() => this.decoding.delete(decoding));
      this.decoding.add(decoding);
    });
  }

  /** @param {number} number */
  piece(number) {
    if (!this.#decoded.has(number)) {
      const text = this.pieces[number];
      this.#decoded.set(number, /^[[{]/.test(text) ? JSON.parse(text) : new Path2D(text));
    }
    return this.#decoded.get(number);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} parts
   */
  paint(context, parts) {
    for (const part of parts) {
      for (const stroke of this.piece(part)) this.#stroke(context, stroke);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Stroke} stroke
   */
  #stroke(context, stroke) {
    const shape = this.piece(stroke[0]);
    /** @type {Style} */
    const style = this.piece(stroke[1]);
    context.save();
    for (const clip of style.clips) context.clip(this.piece(clip));
    if (style.fill) context.fillStyle = style.fill;
    if (style.stroke) {
      context.strokeStyle = style.stroke;
      context.lineWidth = style.width ?? 1;
      context.lineCap = style.cap ?? "butt";
      context.lineJoin = style.join ?? "round";
      context.setLineDash(style.dashes ?? []);
      context.lineDashOffset = style.offset ?? 0;
    }
    for (let i = 2, x = 0, y = 0; i < stroke.length; x = stroke[i++], y = stroke[i++]) {
      context.translate(stroke[i] - x, stroke[i + 1] - y);
      if (style.size) context.drawImage(shape, 0, 0, ...style.size);
      if (style.fill) context.fill(shape);
      if (style.stroke) context.stroke(shape);
    }
    context.restore();
  }
}
