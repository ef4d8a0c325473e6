/* exported Player */

const ASK_FOR = 40; // settings at a time

/** An explorer on a page: its controls, its picture and its sentence. The host brings frames. */
class Player {
  /** @type {Indices} Where the controls stand. */
  indices;
  /** Whether there is so little room that the figure's layout for a phone is wanted. */
  narrow = false;
  /** The wide figure's pieces and frames, and the narrow one's. */
  #editions = [new Painter(), new Painter()];
  /** @type {Indices | undefined} The setting that the picture shows. */
  #shown;
  /** @type {Layout | Spec} That of the picture. */
  #layout;
  /** @type {{width: number, height?: number, whole?: boolean}} */
  #room = { width: 0 };
  #placed = ""; // what the canvas was last sized for
  #active = 0;
  #onScreen = false;
  #listeners = new AbortController();
  #caption = element("p", { class: "lu-caption" });
  #notice = element("p", { class: "lu-notice", role: "status" });
  #spec;
  #host;
  #picture;
  #regions;
  #stage;
  #controls;
  #sketchBar;
  #observers;

  /**
   * @param {HTMLElement} parent
   * @param {Spec} spec
   * @param {Host} host
   */
  constructor(parent, spec, host) {
    this.#spec = spec;
    this.#host = host;
    this.indices = spec.start;
    this.#picture = new Picture(spec.unit);
    this.#layout = spec;
    this.#regions = new DragRegions(this.#picture, this);
    this.#regions.sketching = spec.prompt !== "";
    this.#controls = spec.controls.map((control, number) => makeControl(control, number, this));
    this.#sketchBar = element("div", { class: "lu-sketch" });
    this.#stage = element("div", { class: "lu-stage" }, this.#picture.element, this.#notice);
    const panel = element("div", { class: "lu-controls" }, ...this.#controls.map((c) => c.element));
    const foot = element("div", { class: "lu-foot" }, this.#caption);
    this.root = element("div", { class: "lu-explorer" }, panel, this.#sketchBar, this.#stage, foot);
    if (host.fills) this.root.classList.add("lu-fills");
    else this.root.style.maxWidth = `${spec.size[0] / spec.unit}px`;
    if (document.fullscreenEnabled && !host.fills) foot.append(this.#fullScreenButton());
    if (spec.prompt) this.#offerSketch();
    keepKeys(this.root, this.#listeners.signal);
    parent.append(this.root);

    // In the next frame, as a size that changes while sizes are being reported is an error.
    const resized = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    const seen = new IntersectionObserver((entries) => {
      this.#onScreen = entries[entries.length - 1].isIntersecting;
      this.#ask();
    });
    this.#observers = [resized, seen];
    for (const observer of this.#observers) observer.observe(this.#stage);
    // Zooming changes the screen's density, and not always the stage's size.
    addEventListener("resize", () => this.#fit(), { signal: this.#listeners.signal });
    this.#fit();
    this.#picture.fit(spec, { ...this.#room, final: false }); // its frame may wait for an image
    this.add(spec.first);
  }

  /** Whether the picture is not the one for the controls as they stand. */
  get stale() {
    return !this.#shown || String(this.#shown) !== String(this.indices);
  }

  /** Holds the frames that the player wants now. */
  get painter() {
    return this.#editions[Number(this.narrow)];
  }

  /** False while a sketch waits for its reveal. */
  get revealed() {
    return !this.#regions.sketching;
  }

  /** @param {Batch} batch */
  async add(batch) {
    const painter = this.#editions[Number(Boolean(batch.narrow))];
    painter.add(batch);
    // These frames may use an image from an earlier batch too.
    if (painter.decoding.size) await Promise.all(painter.decoding);
    const keys = Object.keys(batch.frames);
    for (const key of keys) painter.frames.set(key, batch.frames[key]);
    if (painter === this.painter && keys.includes(String(this.#shown))) this.repaint();
    // During a drag the frames arrive a little late. Showing them beats a frozen picture.
    if (!this.#holder(this.indices) && this.#shown) {
      const settings = [this.#shown, ...keys.map((key) => key.split(",").map(Number))];
      const gaps = settings.map((s) => Math.hypot(...s.map((n, i) => n - this.indices[i])));
      this.#show(settings[nearest(gaps, 0)]);
    }
    this.#update();
  }

  /**
   * Set the controls on the host's behalf.
   * @param {Indices} indices
   */
  set(indices) {
    this.indices = this.#spec.controls.map(({ texts }, i) => {
      return Math.min(Math.max(indices[i], 0), texts.length - 1);
    });
    this.#update();
  }

  /**
   * Move some controls on the reader's behalf.
   * @param {Record<number, number>} moves The new index of each, by its number.
   * @param {boolean} playing
   */
  move(moves, playing = false) {
    if (!playing) for (const number in moves) this.#controls[number].stop();
    const before = String(this.indices);
    this.#active = Number(Object.keys(moves)[0] ?? this.#active);
    this.set(this.indices.map((index, number) => moves[number] ?? index));
    if (String(this.indices) !== before) this.#host.moved?.(this.indices);
  }

  /** End the sketching, and show the truth over the guess. */
  reveal() {
    if (!this.#regions.sketching) return;
    this.#regions.sketching = false;
    const clear = button("Clear", () => {
      this.#sketchBar.replaceChildren();
      this.#clearGuesses();
    });
    const note = element("span", {}, "The broad violet line is your guess.");
    const focused = this.#sketchBar.contains(document.activeElement);
    this.#sketchBar.replaceChildren(...(this.#regions.guesses.length ? [note, clear] : []));
    if (focused) {
      this.#picture.element.tabIndex = Math.max(this.#picture.element.tabIndex, -1);
      this.#picture.element.focus({ preventScroll: true });
    }
    this.repaint();
  }

  /** Go back to the empty axes of a sketch. Any guess stays. */
  conceal() {
    if (!this.#spec.prompt) return;
    this.#regions.sketching = true;
    this.#offerSketch();
    this.repaint();
  }

  repaint() {
    if (this.#shown) this.#show(this.#shown);
  }

  close() {
    for (const control of this.#controls) control.stop();
    for (const observer of this.#observers) observer.disconnect();
    this.#listeners.abort();
    this.root.remove();
  }

  #update() {
    this.#controls.forEach((control, number) => control.show(this.indices[number]));
    if (this.stale && this.#holder(this.indices)) this.#show(this.indices);
    const stale = this.stale && this.#shown;
    this.root.classList.toggle("lu-stale", Boolean(stale));
    const waiting = this.#host.waiting ?? "Loading…";
    const notice = stale ? `Still showing ${this.#describe(stale)}. ${waiting}` : "";
    if (this.#notice.textContent !== notice) this.#notice.textContent = notice;
    this.#ask();
  }

  /**
   * Return the edition that has this setting: the one that is wanted, or else the other.
   * @param {Indices} indices
   */
  #holder(indices) {
    return [this.painter, ...this.#editions].find(({ frames }) => frames.has(String(indices)));
  }

  /** @param {Indices} indices */
  #show(indices) {
    const painter = /** @type {Painter} */ (this.#holder(indices));
    const frame = /** @type {Frame | {error: string}} */ (painter.frames.get(String(indices)));
    if ("layout" in frame) this.#layout = painter.piece(frame.layout);
    const { size, tiles } = this.#layout;
    const room = { ...this.#room, final: painter === this.painter };
    const placed = JSON.stringify([size, tiles, room, devicePixelRatio]);
    if (placed !== this.#placed) this.#picture.fit(this.#layout, room);
    this.#placed = placed;
    const settings = indices.length ? `Shown for ${this.#describe(indices)}.` : "";
    let text;
    if ("error" in frame) {
      text = `This setting could not be drawn. ${frame.error}`;
      this.#picture.draw(() => {});
      this.#caption.setAttribute("role", "alert");
    } else {
      const { sketching } = this.#regions;
      const parts = (sketching && frame.blank) || frame.parts;
      text = sketching ? "" : frame.text;
      this.#regions.place(painter.piece(frame.layout).drag_regions);
      this.#picture.draw((context) => {
        painter.paint(context, parts);
        this.#regions.paintGuesses(context, this.#spec.unit);
      });
      this.#caption.removeAttribute("role");
    }
    this.#shown = indices;
    this.#caption.textContent = text;
    const about = this.#regions.sketching ? `Empty axes. ${this.#spec.prompt}` : this.#spec.alt;
    const label = [about, settings, text].filter(Boolean).join(" ");
    this.#picture.element.setAttribute("aria-label", label);
  }

  /** @param {Indices} indices */
  #describe(indices) {
    return this.#spec.controls.map((c, i) => `${c.label} = ${c.texts[indices[i]]}`).join(", ");
  }

  /** Ask for the frames ahead, but only for an explorer that somebody is looking at. */
  #ask() {
    if (!this.#shown || !(this.#onScreen || this.stale)) return;
    const counts = this.#spec.controls.map(({ texts }) => texts.length);
    const wanted = [];
    for (const indices of settingsAhead(this.indices, counts, this.#active, this.#regions.plane)) {
      if (!this.painter.frames.has(String(indices)) && wanted.push(indices) === ASK_FOR) break;
    }
    if (wanted.length) this.#host.need(wanted, this.stale);
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#stage;
    const full = this.#host.fills || document.fullscreenElement === this.root;
    const width = clientWidth || this.#spec.size[0] / this.#spec.unit; // if not on the page yet
    const { fills } = this.#host;
    const { size, unit, narrow } = this.#spec;
    this.#room = { width, height: full ? clientHeight : undefined, whole: fills };
    const was = this.narrow;
    this.narrow = narrow && !fills && width < (LEGIBLE * size[0]) / unit;
    this.repaint();
    if (this.narrow !== was) this.#ask();
  }

  #fullScreenButton() {
    const full = () => document.fullscreenElement === this.root;
    const toggle = button("Full screen", () => {
      return full() ? document.exitFullscreen() : this.root.requestFullscreen();
    });
    this.root.addEventListener("fullscreenchange", () => {
      toggle.textContent = full() ? "Exit full screen" : "Full screen";
    });
    return toggle;
  }

  #offerSketch() {
    const prompt = element("span", {}, element("b", {}, "Draw on the axes. "), this.#spec.prompt);
    const reveal = button("Reveal", () => this.reveal());
    reveal.className = "lu-reveal";
    this.#sketchBar.replaceChildren(prompt, button("Clear", () => this.#clearGuesses()), reveal);
  }

  #clearGuesses() {
    this.#regions.guesses = [];
    this.repaint();
  }
}
