/* exported Recorded, recordedBoxes, shrinkWideFormulas */
// What pages and slides share: the player's host, which brings it the recordings.

const NEARBY = "600px"; // an explorer this close to the screen fetches the frames for a first move
const SMALLEST_FORMULA = 0.72; // of its usual size. One that is still too wide scrolls.
const FAILED = "The recording did not load. Check the connection, and move the control again.";
const TOO_OLD =
  "This browser is too old to move the picture. It needs Safari or iOS 16.4, Firefox 113, " +
  "Chrome 80, or anything later.";

class Recorded {
  waiting = "DecompressionStream" in window ? "Loading…" : TOO_OLD;
  /** @type {Set<string>} */
  #requested = new Set();
  /** Changes each piece of a recording before the player gets it. */
  restyle = (/** @type {string} */ piece) => piece;

  /**
   * @param {HTMLElement} box
   * @param {Partial<Host> & {restyle?: (piece: string) => string}} options What else this host does for its player.
   */
  constructor(box, options) {
    Object.assign(this, options);
    this.box = box;
    /** @type {Spec} */
    this.spec = JSON.parse(box.querySelector("script")?.text ?? "");
    this.#restyled(this.spec.first);
    this.player = new Player(box, this.spec, this);
    if (!this.spec.controls.length && !this.spec.narrow) return;
    const approach = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && this.#fetch("near"),
      { rootMargin: NEARBY },
    );
    approach.observe(box);
    for (const touch of ["pointerdown", "focusin"]) {
      box.addEventListener(touch, () => this.#fetch("whole"));
    }
  }

  /**
   * @param {Indices[]} _settings
   * @param {boolean} missing
   */
  need(_settings, missing) {
    if (missing) this.#fetch("whole");
    else if (this.spec.narrow) this.#fetch("near"); // a phone that is turned wants the other layout
  }

  /** @param {Batch} batch */
  #restyled(batch) {
    batch.pieces = batch.pieces.map(this.restyle);
    return batch;
  }

  /**
   * Load a recording as a script, which is all that a page opened from a disk may load.
   * @param {"near" | "whole"} extent
   */
  #fetch(extent) {
    const prefix = this.player.narrow ? "data-narrow-" : "data-";
    const [src, whole] = [extent, "whole"].map((x) => this.box.getAttribute(prefix + x) ?? "");
    if (this.#requested.has(src) || this.waiting === TOO_OLD) return;
    this.#requested.add(src);
    const script = element("script", { src });
    const fail = () => {
      this.waiting = FAILED;
      this.player.set(this.player.indices); // to show that
      this.#requested.delete(src);
    };
    const add = async () => {
      this.waiting = "Loading…";
      await this.player.add(this.#restyled(await unpack(Reflect.get(script, "recording"))));
      if (src === whole) this.box.dataset.loaded = "";
    };
    script.addEventListener("load", () => add().catch(fail));
    script.addEventListener("error", fail);
    for (const event of ["load", "error"]) script.addEventListener(event, () => script.remove());
    document.head.append(script);
  }
}

function recordedBoxes() {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".recorded")]);
}

/**
 * @param {string} packed JSON, through gzip and then base 64.
 * @returns {Promise<Batch>}
 */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** @param {ParentNode} within */
function shrinkWideFormulas(within) {
  const formulas = /** @type {HTMLElement[]} */ ([...within.querySelectorAll("div.math")]);
  for (const formula of formulas) formula.style.removeProperty("--fit");
  const fits = formulas.map((formula) => formula.clientWidth / formula.scrollWidth);
  formulas.forEach((formula, i) => {
    const fit = Math.max(0.98 * fits[i], SMALLEST_FORMULA);
    if (fits[i] < 1) formula.style.setProperty("--fit", String(fit));
  });
}
