// An exercise page: its questions, its count of ticks, and the way to a file and back.

/**
 * @typedef {object} Exercise As `Exercises.with_editors` writes it.
 * @property {string} root Leads from the page to the top of the site.
 * @property {string} name
 * @property {Notebook} notebook
 * @property {QuestionSpec[]} questions
 * @property {Record<string, {path: string, size: number}>} files
 */

const count = (/** @type {number} */ n, /** @type {string} */ noun) =>
  `${n} ${noun}${n === 1 ? "" : "s"}`;

class ExercisePage {
  /** @type {Question[]} */
  questions = [];
  isTyping = false;
  #downloaded = "";

  /**
   * @param {Exercise} exercise
   * @param {Python} python
   */
  constructor(exercise, python) {
    this.exercise = exercise;
    this.answers = new Answers(exercise);
    this.python = python;
    this.python.addEventListener("change", () => this.#showPython());
    this.#showPython();
    this.questions = exercise.questions.map((spec) => new Question(spec, this));
    const restore = () => {
      for (const question of this.questions) question.restore();
      this.update();
    };
    restore();
    this.isTyping = false;
    this.python.addEventListener("change", () => this.checkStale());
    this.checkStale();
    // A little later, so that a press on Check goes first.
    const leftEditor = () => {
      if (document.activeElement?.closest(".lu-editor")) return;
      this.isTyping = false;
      this.checkStale();
    };
    for (const event of ["focusout", "click"]) {
      addEventListener(event, () => setTimeout(leftEditor, 300));
    }
    // The second is for a page that Back wakes up, which has missed the other tabs' changes.
    for (const event of ["storage", "pageshow"]) addEventListener(event, restore);
    addEventListener("beforeunload", (event) => {
      if (this.answers.unsaved.size && this.#downloaded !== this.#file()) event.preventDefault();
    });

    part(document, "download").onclick = () => {
      this.#downloaded = this.#file();
      saveNotebook(exercise.name, this.#downloaded);
    };
    const chooser = /** @type {HTMLInputElement} */ (part(document, "chooser"));
    part(document, "load").onclick = () => chooser.click();
    chooser.onchange = async () => {
      const [file] = chooser.files ?? [];
      if (file) part(document, "loaded").textContent = await this.#load(file);
      chooser.value = ""; // or the same file could not be chosen again
    };
    for (const waiting of document.querySelectorAll(".lu-needs-script")) {
      waiting.classList.remove("lu-needs-script");
    }
  }

  update() {
    for (const question of this.questions) question.review();
    const coded = this.questions.filter(({ spec }) => spec.check);
    const ticks = coded.filter((question) => question.hasTick).length;
    const words = `${ticks} of ${count(coded.length, "coded question")} with a tick`;
    for (const line of document.querySelectorAll(".lu-ticks")) line.textContent = words;
    const kept = this.answers.available && !this.answers.unsaved.size;
    part(document, "kept").hidden = !kept;
    part(document, "not-kept").hidden = kept;
  }

  /** Check again, one at a time, each answer whose verdict rests on code that has changed. */
  checkStale() {
    if (this.isTyping || !this.python.isIdle) return;
    this.questions.find((question) => question.isStale)?.checkAgain();
  }

  #showPython() {
    const bar = /** @type {HTMLProgressElement} */ (part(document, "progress"));
    bar.value = this.python.progress;
    bar.style.visibility = bar.value < 1 ? "" : "hidden";
    part(document, "python").textContent = this.python.state;
  }

  #file() {
    return filledNotebook(this.exercise.notebook, this.questions);
  }

  /** @param {File} file Returns what to tell the student. */
  async #load(file) {
    let found;
    try {
      found = answersIn(await file.text(), this.questions, this.exercise.notebook);
    } catch {
      return `${file.name} is not a notebook (.ipynb), or is damaged. Nothing was changed.`;
    }
    const { answers, ticks, leftOut, isThisExercise } = found;
    if (!isThisExercise) return `${file.name} is not this exercise. Nothing was changed.`;
    const replaced = [...answers]
      .filter(([{ source, spec }, loaded]) => source !== loaded && source !== spec.blank)
      .map(([question]) => ({ question, source: question.source }));
    for (const [question, source] of answers) question.editor.source = source;
    for (const [question, tick] of ticks) if (answers.has(question)) question.expect(tick);
    this.isTyping = false;
    this.checkStale();
    const undo = part(document, "undo");
    undo.hidden = !replaced.length;
    undo.onclick = () => {
      for (const { question, source } of replaced) question.editor.source = source;
      part(document, "loaded").textContent = "Your earlier answers are back.";
      part(document, "load").focus();
      undo.hidden = true;
    };
    const labels = replaced.map(({ question }) => question.spec.label).join(", ");
    return [
      `Loaded ${count(answers.size, "answer")} from ${file.name}.`,
      labels && `That replaced what you had here for ${labels}.`,
      leftOut && `The page has no place for ${count(leftOut, "added cell")} or pasted pictures.`,
      leftOut && "They are only in that file, so keep it.",
      answers.size && "Those that had a tick are checked again. Press Check on the others.",
    ]
      .filter(Boolean)
      .join(" ");
  }
}

new ExercisePage(EXERCISE, PYTHON);
