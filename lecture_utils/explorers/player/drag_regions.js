/* exported DragRegions */

/** @type {Record<string, [along: number, sign: number]>} */
const DIRECTIONS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };

/** The panels that answer to the pointer: by taking a sketch, or by moving the tied controls. */
class DragRegions {
  sketching = false;
  /** @type {{region: number, limits: string, points: number[][]}[]} In shares of the panel. */
  guesses = [];
  /** @type {DragRegion[]} */
  #regions = [];
  /** @type {HTMLElement[]} */
  #areas = [];
  #picture;
  #player;

  /**
   * @param {Picture} picture
   * @param {Player} player
   */
  constructor(picture, player) {
    this.#picture = picture;
    this.#player = player;
    picture.element.addEventListener("keydown", (event) => this.#press(event));
  }

  /** The two controls that one drag moves together, or none. */
  get plane() {
    const drags = this.#regions.find((region) => region.drags.length === 2)?.drags ?? [];
    return drags.map((drag) => drag.control);
  }

  /**
   * Lay an invisible area over each panel, so that elsewhere a finger scrolls the page.
   * @param {DragRegion[]} regions
   */
  place(regions) {
    this.#regions = regions;
    for (const area of this.#areas.splice(regions.length)) area.remove();
    if (regions.some((region) => region.drags.length)) this.#picture.element.tabIndex = 0;
    regions.forEach((region, number) => {
      const area = (this.#areas[number] ??= this.#area(number));
      const [left, top, width, height] = this.#picture.locate(region.box);
      const ways = region.drags.map(({ along }) => "xy"[along]).sort();
      const use = this.sketching && region.sketch ? "sketch" : [...new Set(ways)].join("");
      const style = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
      if (area.dataset.use !== use) area.dataset.use = use;
      if (area.getAttribute("style") !== style) area.setAttribute("style", style);
    });
  }

  /**
   * Paint the reader's guesses, but not on axes whose limits have changed since.
   * @param {CanvasRenderingContext2D} context
   * @param {number} unit
   */
  paintGuesses(context, unit) {
    Object.assign(context, { lineWidth: 6 * unit, lineCap: "round", lineJoin: "round" });
    context.strokeStyle = "#7b4fd6aa";
    context.globalCompositeOperation = "multiply"; // so that the truth shows over it
    for (const { region, limits, points } of this.guesses) {
      if (this.#regions[region]?.limits !== limits) continue;
      context.beginPath();
      for (const point of points) context.lineTo(...this.#inFigure(region, point));
      context.stroke();
    }
    context.globalCompositeOperation = "source-over";
  }

  /** @param {number} number */
  #area(number) {
    const area = element("div", { class: "lu-drag-region" });
    /** @type {((event: PointerEvent) => void) | null} */
    let follow = null;
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      area.setPointerCapture(event.pointerId);
      const use = area.dataset.use === "sketch" ? this.#pen(number) : this.#handle(number);
      follow = (event) => use(this.#point(number, event));
      // A finger that has just landed may be about to scroll the page.
      if (event.pointerType !== "touch" || area.dataset.use === "sketch") follow(event);
    });
    area.addEventListener("pointermove", (event) => follow?.(event));
    area.addEventListener("pointerup", (event) => follow?.(event));
    area.addEventListener("lostpointercapture", () => (follow = null));
    this.#picture.element.append(area);
    return area;
  }

  /**
   * Return the pointer's place as shares of the panel's width and height.
   * @param {number} number
   * @param {PointerEvent} event
   */
  #point(number, { clientX, clientY }) {
    const shown = this.#areas[number].getBoundingClientRect();
    const share = (/** @type {number} */ part) => Math.min(Math.max(part, 0), 1);
    return [(clientX - shown.left) / shown.width, (clientY - shown.top) / shown.height].map(share);
  }

  /**
   * @param {number} region
   * @param {number[]} shares
   * @returns {[number, number]}
   */
  #inFigure(region, [x, y]) {
    const [left, top, width, height] = this.#regions[region].box;
    return [left + width * x, top + height * y];
  }

  /** @param {number} region */
  #pen(region) {
    /** @type {number[][]} */
    const points = [];
    this.guesses.push({ region, limits: this.#regions[region].limits, points });
    return (/** @type {number[]} */ point) => {
      points.push(point);
      this.#player.repaint();
    };
  }

  /** @param {number} region */
  #handle(region) {
    return (/** @type {number[]} */ shares) => {
      const [{ drags }, point] = [this.#regions[region], this.#inFigure(region, shares)];
      const moves = drags.map(({ control, at, along }) => [control, nearest(at, point[along])]);
      this.#player.move(Object.fromEntries(moves));
    };
  }

  /**
   * An arrow key moves the point or cursor that way on the screen, whichever way the values run.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const [along, sign] = DIRECTIONS[event.key] ?? [];
    const drag = this.#regions.flatMap(({ drags }) => drags).find((drag) => drag.along === along);
    if (!drag) return;
    event.preventDefault();
    const rising = drag.at[drag.at.length - 1] >= drag.at[0];
    this.#player.move({ [drag.control]: this.#player.indices[drag.control] + (rising ? sign : -sign) });
  }
}
