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
const labelsOf = (/** @type {Map<Question, string>} */ answers) =>
  [...answers.keys()].map(({ spec }) => spec.label).join(", ");

class ExercisePage {
  /** @type {Question[]} */
  questions = [];
  isTyping = false;
  #copied = ""; // the file as it was at the last download, or move to a tab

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
      const mayBeLost = IN_FRAME
        ? this.questions.some((question) => question.isAnswered)
        : this.answers.unsaved.size;
      if (mayBeLost && this.#copied !== this.#file()) event.preventDefault();
    });
    for (const link of document.querySelectorAll(".lu-own-tab")) {
      link.addEventListener("click", () => (this.#copied = this.#file()));
    }
    // Anyone can write such a link, so one from elsewhere puts nothing in without a press.
    this.#readLink(document.referrer.startsWith(`${location.origin}${location.pathname}`));
    addEventListener("hashchange", () => this.#readLink(false));

    part(document, "download").onclick = () => {
      this.#copied = this.#file();
      saveNotebook(exercise.name, this.#copied);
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
    part(document, "kept").hidden = IN_FRAME || !kept;
    part(document, "not-kept").hidden = IN_FRAME || kept;
    part(document, "in-frame").hidden = !IN_FRAME;
    if (!IN_FRAME) return;
    const address = linkWithAnswers(this.questions);
    for (const link of document.querySelectorAll(".lu-own-tab")) link.setAttribute("href", address);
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
    const labels = this.#put(answers, ticks);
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

  /**
   * Fill the blanks from the link. An answer that is here may be the newer one, so it stays.
   * @param {boolean} isFromFrame
   */
  #readLink(isFromFrame) {
    const [said, take] = [part(document, "loaded"), part(document, "take")];
    let found;
    try {
      found = answersInLink(this.questions);
    } catch {
      said.textContent = "The answers in this link are damaged. Nothing was changed.";
    }
    if (!found) return;
    const { answers, ticks } = found;
    const filled = new Map([...answers].filter(([{ isAnswered }]) => isFromFrame && !isAnswered));
    const waiting = new Map([...answers].filter(([question]) => !filled.has(question)));
    this.#put(filled, ticks);
    // Until then the address keeps them, so that a reload loses none.
    const done = () => history.replaceState(null, "", location.pathname + location.search);
    if (!waiting.size) done();
    said.textContent = [
      filled.size && `${count(filled.size, "answer")} came with you.`,
      waiting.size && `The link that you opened has other answers for ${labelsOf(waiting)}.`,
      waiting.size && "They are not in the boxes below.",
    ]
      .filter(Boolean)
      .join(" ");
    said.classList.toggle("lu-warning", waiting.size > 0);
    if (answers.size) said.scrollIntoView({ block: "center" });
    take.hidden = !waiting.size;
    take.onclick = () => {
      this.#put(waiting, ticks);
      done();
      said.textContent = `The boxes now show the link’s answers for ${labelsOf(waiting)}.`;
      said.classList.remove("lu-warning");
      part(document, "load").focus();
      take.hidden = true;
    };
  }

  /**
   * Put answers in their boxes, with a way back. Returns the labels of those that they replaced.
   * @param {Map<Question, string>} answers
   * @param {Map<Question, string>} ticks
   */
  #put(answers, ticks) {
    const replaced = new Map(
      [...answers]
        .filter(([{ source, isAnswered }, other]) => isAnswered && source !== other)
        .map(([question]) => [question, question.source]),
    );
    for (const [question, source] of answers) question.editor.source = source;
    for (const [question, tick] of ticks) if (answers.has(question)) question.expect(tick);
    this.isTyping = false;
    this.checkStale();
    const undo = part(document, "undo");
    undo.hidden = !replaced.size;
    undo.onclick = () => {
      for (const [question, source] of replaced) question.editor.source = source;
      part(document, "loaded").textContent = "Your earlier answers are back.";
      part(document, "load").focus();
      undo.hidden = true;
    };
    return labelsOf(replaced);
  }
}

new ExercisePage(EXERCISE, PYTHON);
