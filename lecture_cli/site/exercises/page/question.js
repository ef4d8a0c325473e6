// One question: its editor, its Check, and what is saved of both.
/* exported Question */

/**
 * @typedef {object} QuestionSpec As `questions_in` lists it.
 * @property {string} label
 * @property {string} id
 * @property {string} blank
 * @property {string[]} given
 * @property {string | null} check
 * @property {string | null} checkId
 * @property {string} version Changes with the check, and with the given code.
 */

const STALE = "The code above has changed, so this answer will be checked again.";

/** @type {(root: ParentNode, name: string) => HTMLElement} */
const part = (root, name) => /** @type {HTMLElement} */ (root.querySelector(`.lu-${name}`));

class Question {
  /** @type {Saved["checked"]} */
  #checked;
  /** @type {Job | undefined} */
  #job;
  #isOnItsOwn = false; // the page started that job, and not the student
  /** @type {string | undefined} What "Start again" took away, until the next change. */
  #erased;
  #restoring = false;
  #wasStale = false;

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

  get isAnswered() {
    return this.source !== this.spec.blank;
  }

  get hasTick() {
    return !this.isStale && Boolean(this.verdict?.startsWith("✓"));
  }

  /** The last verdict on this very answer, which may be stale. */
  get verdict() {
    return this.#checked?.verdict;
  }

  /** A verdict rests on all the answers above it, since the grader runs those first. */
  get isStale() {
    if (!this.#checked) return false;
    const { uses } = this.#checked;
    return !uses || Object.entries(this.#above()).some(([label, code]) => uses[label] !== code);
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
    const isNew = checked?.verdict !== this.verdict;
    this.#checked = checked;
    if (isNew) this.#showVerdict();
  }

  /** @param {string} verdict From a loaded file. It shows only once it has been checked here. */
  expect(verdict) {
    this.#checked ??= { verdict, version: this.spec.version };
    this.#save();
  }

  review() {
    if (this.isStale !== this.#wasStale) this.#showVerdict();
    part(this.root, "unsaved").hidden = IN_FRAME || !this.page.answers.unsaved.has(this.spec.label);
    part(this.root, "at-risk").hidden = !(IN_FRAME && this.isAnswered);
  }

  checkAgain() {
    this.#start(true);
  }

  /** A check that the page started must not keep the student's own waiting. */
  giveWay() {
    const job = this.#job;
    if (job && this.#isOnItsOwn) setTimeout(() => this.page.python.stop(job, ""), 1000);
  }

  #upToHere() {
    const { questions } = this.page;
    return questions.slice(0, questions.indexOf(this) + 1);
  }

  #above() {
    const coded = this.#upToHere().filter((one) => one !== this && one.spec.check);
    return Object.fromEntries(coded.map((one) => [one.spec.label, one.source]));
  }

  #changed() {
    this.#erased = undefined;
    part(this.root, "reset").textContent = "Start again";
    this.#forget();
    // Half-typed code is not run, in this tab or in another.
    if (this.spec.check) this.page.isTyping = true;
    if (!this.#restoring) this.#save();
  }

  #forget() {
    this.#checked = undefined;
    this.#showVerdict();
  }

  #showVerdict() {
    this.#wasStale = this.isStale;
    this.#say(this.isStale ? "" : (this.verdict ?? ""));
    if (this.spec.check) this.#showWaiting();
  }

  #save() {
    const source = this.isAnswered ? this.source : null;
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
    this.page.isTyping = false;
    for (const other of this.page.questions) if (other !== this) other.giveWay();
    this.#start(false);
  }

  /** @param {boolean} isOnItsOwn */
  #start(isOnItsOwn) {
    const steps = this.#upToHere().map((one) => ({ ...one.spec, answer: one.source }));
    this.#isOnItsOwn = isOnItsOwn;
    if (JSON.stringify(this.#job?.steps) === JSON.stringify(steps)) return;
    this.#stop("");
    const [source, uses, output] = [this.source, this.#above(), part(this.root, "printed")];
    output.replaceChildren();
    this.#say("");
    this.#job = {
      steps,
      show: (printed) => output.append(printed),
      finish: ({ verdict, needsJupyter }) => {
        this.#job = undefined;
        if (verdict && this.source === source) {
          // Only a check that could judge the answer is kept.
          const { version } = this.spec;
          this.#checked = needsJupyter === false ? { verdict, version, uses } : undefined;
          this.#wasStale = this.isStale;
          this.#say(this.isStale ? "" : verdict, needsJupyter);
          this.#save();
        }
        this.#showWaiting();
        setTimeout(() => this.page.checkStale()); // after any job that takes this one's place
      },
    };
    this.page.python.add(this.#job);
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
    part(this.root, "waiting").textContent = this.#job ? words : this.isStale ? STALE : "";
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
