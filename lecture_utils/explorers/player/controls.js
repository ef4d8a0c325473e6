/* exported makeControl */

const PLAY_TIME = 7000; // milliseconds from one end of a slider to the other, if its steps allow

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(index: number) => void} show
 * @property {() => void} stop Stops it if it is playing.
 */

/**
 * @param {ControlSpec} spec
 * @param {number} number
 * @param {Player} player
 * @returns {Control}
 */
function makeControl(spec, number, player) {
  return spec.kind === "slider" ? new Slider(spec, number, player) : menu(spec, number, player);
}

/**
 * @param {ControlSpec} spec
 * @param {number} number
 * @param {Player} player
 * @returns {Control}
 */
function menu({ label, texts }, number, player) {
  const options = texts.map((text) => element("option", {}, text));
  const select = element("select", { "aria-label": label }, ...options);
  select.addEventListener("change", () => player.move({ [number]: select.selectedIndex }));
  return {
    element: element("label", { class: "lu-control" }, element("span", {}, label), select),
    show: (index) => (select.selectedIndex = index),
    stop() {},
  };
}

/** A slider, a box to type its value in, and a button that plays it. */
class Slider {
  #timer = 0;
  #index = -1;

  /**
   * @param {ControlSpec} spec
   * @param {number} number
   * @param {Player} player
   */
  constructor({ label, texts }, number, player) {
    this.label = label;
    this.texts = texts;
    this.number = number;
    this.player = player;
    const numbers = texts.map((text) => Number(text.replace("inf", "Infinity")));
    // Evenly spaced whole numbers are the slider's own values. Otherwise it counts positions.
    const gap = numbers[1] - numbers[0];
    const even = gap > 0 && numbers.every((n, i) => Number.isInteger(n) && n === numbers[0] + i * gap);
    this.min = even ? numbers[0] : 0;
    this.step = even ? gap : 1;
    const limits = { min: this.min, max: this.min + (texts.length - 1) * this.step, step: this.step };
    this.range = element("input", { type: "range", "aria-label": label, ...limits });
    this.box = element("input", { type: "text", "aria-label": `Type a value for ${label}` });
    this.box.style.width = `${Math.max(3, ...texts.map((text) => text.length)) + 2}ch`;
    this.play = button("", () => (this.#timer ? this.stop() : this.#start()));
    this.stop();
    const parts = [element("span", {}, label), this.range, this.box, this.play];
    this.element = element("div", { class: "lu-control lu-slider" }, ...parts);

    this.range.addEventListener("input", () => {
      this.#move(Math.round((this.range.valueAsNumber - this.min) / this.step));
    });
    this.range.addEventListener("keydown", (event) => this.#press(event));
    this.box.addEventListener("change", () => {
      const typed = this.box.value.trim().replace("−", "-");
      // 1,000 is a thousand, and 0,5 is a half.
      const grouped = /^-?[1-9]\d{0,2}(,\d{3})+$/.test(typed);
      const value = parseFloat(typed.replaceAll(",", grouped ? "" : "."));
      const index = texts.includes(typed) ? texts.indexOf(typed) : nearest(numbers, value);
      if (index >= 0) this.#move(index);
      this.box.value = texts[this.#index];
    });
  }

  /** @param {number} index */
  show(index) {
    if (index === this.#index) return;
    this.#index = index;
    this.range.valueAsNumber = this.min + index * this.step;
    this.range.setAttribute("aria-valuetext", this.texts[index]);
    this.box.value = this.texts[index];
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
    if (this.play.textContent !== "Play") this.#name("Play");
  }

  #start() {
    const last = this.texts.length - 1;
    this.player.move({ [this.number]: this.#index === last ? 0 : this.#index }, true);
    this.#name("Pause");
    const pause = Math.min(Math.max(PLAY_TIME / last, 30), 700);
    this.#timer = setInterval(() => {
      if (!this.player.stale) this.player.move({ [this.number]: this.#index + 1 }, true);
      if (this.#index === last) this.stop();
    }, pause);
  }

  /** @param {string} action */
  #name(action) {
    this.play.textContent = action;
    this.play.setAttribute("aria-label", `${action} ${this.label}`);
  }

  /** @param {number} index */
  #move(index) {
    this.player.move({ [this.number]: index });
  }

  /**
   * JupyterLab would take the browser's own handling of these keys away.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const all = this.texts.length;
    const page = Math.ceil(all / 10);
    /** @type {Record<string, number>} */
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
    Object.assign(steps, { PageUp: page, PageDown: -page, End: all, Home: -all });
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#move(this.#index + steps[event.key]);
  }
}
