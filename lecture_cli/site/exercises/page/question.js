// One question: its editor, its Check, and what is saved of both.
/* exported Question */

/**
 * @typedef {object} QuestionSpec As `questions_in` lists it.
 * @property {string} label
 * @property {string} id
 * @property {string} blank
 * @property {string[]} given
 * @property {string | null} check
 * @property {string} version Changes with the check, and with the given code.
 */

/** @type {(root: ParentNode, name: string) => HTMLElement} */
const part = (root, name) => /** @type {HTMLElement} */ (root.querySelector(`.lu-${name}`));

class Question {
  /** @type {Saved["checked"]} */
  #checked;
  /** @type {Job | undefined} */
  #job;
  /** @type {string | undefined} What "Start again" took away, until the next change. */
  #erased;
  #restoring = false;

  /**
   * @param {QuestionSpec} spec
   * @param {ExercisePage} page
   */
  constructor(spec, page) {
    this.spec = spec;
    this.page = page;
    this.root = /** @type {Element} */ (document.querySelector(`[data-question="${spec.label}"]`));
    const saved = page.answers.read(spec.label);
    this.editor = new Editor(part(this.root, "editor"), {
      label: spec.label,
      source: saved?.source ?? spec.blank,
      changed: () => this.#changed(),
      check: spec.check ? () => this.#check() : undefined,
    });
    part(this.root, "reset").onclick = () => this.#reset();
    if (!spec.check) return;
    part(this.root, "check").onclick = () => this.#check();
    part(this.root, "stop").onclick = () => this.#stop("○ You stopped the check.");
    page.python.addEventListener("change", () => this.#showWaiting());
  }

  get source() {
    return this.editor.source;
  }

  get hasTick() {
    return Boolean(this.#checked?.verdict.startsWith("✓"));
  }

  /** Take up what is saved, which another tab may have changed. */
  restore() {
    const saved = this.page.answers.read(this.spec.label);
    if (this.page.answers.unsaved.has(this.spec.label)) return;
    this.#restoring = true;
    // A cleared store takes nothing from a page that is open.
    if (saved) this.editor.source = saved.source ?? this.spec.blank;
    this.#restoring = false;
    const checked = saved?.checked?.version === this.spec.version ? saved.checked : undefined;
    if (checked?.verdict !== this.#checked?.verdict) this.#say(checked?.verdict ?? "");
    this.#checked = checked;
  }

  /** Withdraw a verdict that rests on an earlier answer which has changed since. */
  review() {
    const sourceOf = (/** @type {string} */ label) =>
      this.page.questions.find(({ spec }) => spec.label === label)?.source;
    const uses = Object.entries(this.#checked?.uses ?? {});
    if (uses.some(([label, source]) => sourceOf(label) !== source)) this.#forget();
    part(this.root, "unsaved").hidden = !this.page.answers.unsaved.has(this.spec.label);
  }

  #changed() {
    this.#erased = undefined;
    part(this.root, "reset").textContent = "Start again";
    this.#forget();
    if (!this.#restoring) this.#save();
  }

  #forget() {
    this.#checked = undefined;
    this.#say("");
  }

  #save() {
    const source = this.source === this.spec.blank ? null : this.source;
    this.page.answers.write(this.spec.label, { source, checked: this.#checked });
    this.page.update();
  }

  #reset() {
    const [before, erased] = [this.source, this.#erased];
    this.editor.source = erased ?? this.spec.blank;
    if (erased !== undefined || before === this.source) return;
    this.#erased = before;
    part(this.root, "reset").textContent = "Bring my answer back";
  }

  #check() {
    const { questions, python } = this.page;
    const upToHere = questions.slice(0, questions.indexOf(this) + 1);
    const request = JSON.stringify(upToHere.map((one) => ({ ...one.spec, answer: one.source })));
    if (this.#job?.request === request) return;
    this.#stop("");
    const [source, output] = [this.source, part(this.root, "printed")];
    output.replaceChildren();
    this.#forget();
    this.#job = {
      request,
      show: (printed) => output.append(printed),
      finish: ({ verdict, needsJupyter, uses }) => {
        this.#job = undefined;
        this.#showWaiting();
        if (this.source !== source) return;
        this.#say(verdict, needsJupyter);
        if (uses && !needsJupyter) this.#checked = { verdict, version: this.spec.version, uses };
        this.#save();
      },
    };
    python.add(this.#job);
    this.#showWaiting();
  }

  /** @param {string} verdict */
  #stop(verdict) {
    if (this.#job) this.page.python.stop(this.#job, verdict);
  }

  #showWaiting() {
    const { python } = this.page;
    const stop = part(this.root, "stop");
    if (!this.#job && document.activeElement === stop) part(this.root, "check").focus();
    stop.hidden = !this.#job;
    const words = python.ready ? "Running…" : python.state;
    part(this.root, "waiting").textContent = this.#job ? words : "";
  }

  /** @param {string} verdict */
  #say(verdict, needsJupyter = false) {
    if (!this.spec.check) return;
    const status = part(this.root, "verdict");
    status.textContent = verdict;
    status.dataset.mark = verdict[0] ?? "";
    part(this.root, "route").hidden = !needsJupyter;
  }
}
