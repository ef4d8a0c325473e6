/* exported Picture, LEGIBLE */

const LEGIBLE = 0.73; // of the figure's own size. Any smaller, and its labels are under 10 px.

/** The canvas: sized to its box and the screen's density, with the panels stacked if need be. */
class Picture {
  canvas = element("canvas");
  element = element("div", { class: "lu-picture", role: "img" }, this.canvas);
  /** @type {{tile: Box, x: number, y: number}[]} Where each tile of the figure is shown. */
  #placed = [];
  #scale = 1; // CSS pixels to a length of the figure
  #density = 1;
  #whole = element("canvas"); // stacked tiles are copied from here
  #unit;

  /** @param {number} unit Lengths to a pixel. */
  constructor(unit) {
    this.#unit = unit;
  }

  /**
   * Fit the figure into this many CSS pixels. Only with a `height` is it enlarged.
   * @param {{size: [number, number], tiles: Box[]}} layout
   * @param {{width: number, height?: number, whole?: boolean, final: boolean}} room If `whole`, all
   *   of it must show, however small. Unless `final`, a layout that fits better is on its way.
   */
  fit({ size, tiles }, room) {
    const [natural, legible] = [1 / this.#unit, LEGIBLE / this.#unit];
    const whole = Math.min(room.width / size[0], room.height ? room.height / size[1] : natural);
    const widest = Math.max(...tiles.map((tile) => tile[2]));
    const stack = !room.whole && tiles.length > 0 && room.width / size[0] < legible;
    const fitted = Math.min(room.width / (stack ? widest : size[0]), natural);
    // A picture that scrolls is better than one that cannot be read.
    const least = room.final ? legible : 0;
    this.#scale = room.whole || whole >= legible ? whole : Math.max(fitted, least);
    const width = Math.max(room.width, widest * this.#scale);
    this.#placed = stack
      ? flow(tiles, width / this.#scale)
      : [{ tile: [0, 0, ...size], x: 0, y: 0 }];
    const shown = [
      stack ? width : size[0] * this.#scale,
      Math.max(...this.#placed.map(({ tile, y }) => y + tile[3])) * this.#scale,
    ].map(Math.round);
    // Only then may the stage scroll, or rounding would make scroll bars come and go.
    const tooLarge = shown[0] > room.width + 1 || shown[1] > (room.height ?? Infinity) + 1;
    this.element.classList.toggle("lu-too-large", tooLarge);
    this.#density = devicePixelRatio;
    [this.canvas.width, this.canvas.height] = shown.map((side) => Math.round(side * this.#density));
    [this.canvas.style.width, this.canvas.style.height] = shown.map((side) => `${side}px`);
    const zoom = stack ? this.#scale * this.#density : 0;
    [this.#whole.width, this.#whole.height] = size.map((side) => Math.ceil(side * zoom));
  }

  /** @param {(context: CanvasRenderingContext2D) => void} paint Paints in the figure's lengths. */
  draw(paint) {
    const zoom = this.#scale * this.#density;
    const stacked = this.#whole.width > 0;
    const figure = blank(stacked ? this.#whole : this.canvas);
    figure.scale(zoom, zoom);
    paint(figure);
    if (!stacked) return;
    const context = blank(this.canvas);
    for (const { tile, x, y } of this.#placed) {
      const [left, top, w, h, toX, toY] = [...tile, x, y].map((n) => Math.round(n * zoom));
      context.drawImage(this.#whole, left, top, w, h, toX, toY, w, h);
    }
  }

  /**
   * Return where a box of the figure is shown, in CSS pixels.
   * @param {Box} box
   */
  locate([left, top, width, height]) {
    const [middleX, middleY] = [left + width / 2, top + height / 2];
    const { tile, x, y } =
      this.#placed.find(({ tile: [l, t, w, h] }) => {
        return l <= middleX && middleX <= l + w && t <= middleY && middleY <= t + h;
      }) ?? this.#placed[0];
    return [left - tile[0] + x, top - tile[1] + y, width, height].map((n) => n * this.#scale);
  }
}

/** @param {HTMLCanvasElement} canvas */
function blank(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.resetTransform();
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  return context;
}

/**
 * Lay tiles out in centred rows, like words.
 * @param {Box[]} tiles
 * @param {number} width
 */
function flow(tiles, width) {
  /** @type {Box[][]} */
  const rows = [];
  const widthOf = (/** @type {Box[]} */ row) => row.reduce((sum, tile) => sum + tile[2], 0);
  for (const tile of tiles) {
    const row = rows.at(-1);
    // A legend's entry does not go beside a panel.
    if (row && widthOf([...row, tile]) <= width && 2 * tile[3] > row[0][3]) row.push(tile);
    else rows.push([tile]);
  }
  const placed = [];
  let y = 0;
  for (const row of rows) {
    let x = (width - widthOf(row)) / 2;
    for (const tile of row) {
      placed.push({ tile, x, y });
      x += tile[2];
    }
    y += Math.max(...row.map((tile) => tile[3]));
  }
  return placed;
}
