// The page's half of worker.js: it starts Python, queues the checks, and ends one that runs away.

const TIME_LIMIT = 20; // seconds an answer. `lecture grade` allows 30 by default, which leaves room.
const NOT_LOADED = "Python did not load. Check the connection, and reload the page.";
const FROM_DISK =
  "Check does not work here: a browser will not run Python in a page opened from a disk " +
  "(file://). Use the course's website, or download your answers and go on in JupyterLab.";

/**
 * @typedef {{verdict: string, needsJupyter?: boolean}} Result
 *   Only a check that ran to its end has `needsJupyter`.
 * @typedef {QuestionSpec & {answer: string}} Step
 * @typedef {{steps: Step[], show(printed: string): void, finish(result: Result): void}} Job
 *   The last step is the one to check.
 */

class Python extends EventTarget {
  /** What there is to say until it is ready. A "change" event follows each change. */
  state = "";
  progress = 0;
  ready = false;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Job[]} The first is running, once Python is ready. */
  #jobs = [];
  #timer = 0;
  #isUsed = false; // this worker has finished a check
  /** @type {Step | undefined} */
  #running;
  /** @type {Set<string>} Answers that hung or crashed. Later checks go on without them. */
  #broken = new Set();
  #files;

  /** @param {Exercise} exercise */
  constructor({ root, files }) {
    super();
    this.#files = structuredClone(files);
    for (const file of Object.values(this.#files)) {
      file.path = new URL(root + file.path, location.href).href;
    }
  }

  start() {
    this.#worker?.terminate();
    clearTimeout(this.#timer);
    this.#isUsed = false;
    this.#report("Loading Python…", 0);
    if (location.protocol === "file:") return this.#fail(FROM_DISK);
    const worker = (this.#worker = new Worker(this.#files["worker.js"].path, { type: "module" }));
    worker.onmessage = ({ data }) => worker === this.#worker && this.#receive(data);
    worker.onerror = () => worker === this.#worker && this.#receive({ crashed: true });
    worker.postMessage({ files: this.#files });
  }

  get isIdle() {
    return this.ready && !this.#jobs.length;
  }

  /** @param {Job} job */
  add(job) {
    this.#jobs.push(job);
    if (!this.#worker) this.start();
    else if (this.#jobs.length === 1) this.#runNext();
  }

  /**
   * @param {Job} job
   * @param {string} verdict
   */
  stop(job, verdict) {
    if (this.ready && job === this.#jobs[0]) return this.#finish({ verdict }, true);
    if (!this.#jobs.includes(job)) return;
    this.#jobs = this.#jobs.filter((other) => other !== job);
    job.finish({ verdict });
  }

  /** @param {Record<string, any>} message */
  #receive({ progress, ready, printed, reached, result, spent, crashed }) {
    if (progress) {
      const percent = Math.round(100 * progress);
      this.#report(percent < 100 ? `Loading Python… ${percent}%` : "Starting Python…", progress);
    } else if (ready) {
      this.ready = true;
      this.#runNext();
      this.#report("Python is ready.", 1, true);
    } else if (printed) this.#jobs[0].show(printed);
    else if (reached) this.#reach(reached);
    else if (result) {
      this.#broken.delete(this.#running?.answer ?? "");
      this.#isUsed = true;
      this.#finish(result, spent);
    } else if (crashed && !this.ready) this.#fail(NOT_LOADED);
    // An earlier check may be the cause, so only a crash in a new worker is the answer's.
    else if (crashed && this.#isUsed) this.start();
    else if (crashed) {
      this.#giveUp("✗ Your code made Python crash. Does a function call itself without end?");
    }
  }

  #runNext() {
    const [job] = this.#jobs;
    if (!job || !this.ready) return;
    const steps = job.steps.map((step) =>
      step !== job.steps.at(-1) && this.#broken.has(step.answer) ? { ...step, answer: "" } : step,
    );
    this.#running = undefined;
    this.#worker?.postMessage({ request: JSON.stringify(steps) });
  }

  /** @param {string} label */
  #reach(label) {
    this.#running = this.#jobs[0].steps.find((step) => step.label === label);
    const late = `✗ Your code was stopped after ${TIME_LIMIT} seconds. Does a loop never end?`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#giveUp(late), 1000 * TIME_LIMIT);
  }

  /** @param {string} verdict For the answer that is running, if it is the one being checked. */
  #giveUp(verdict) {
    const step = this.#running;
    const isAbove = step && step !== this.#jobs[0].steps.at(-1) && !this.#broken.has(step.answer);
    if (step) this.#broken.add(step.answer);
    if (!isAbove) return this.#finish({ verdict }, true);
    this.start(); // and the same job again, as the grader would
  }

  /**
   * @param {Result} result
   * @param {boolean} restart
   */
  #finish(result, restart) {
    clearTimeout(this.#timer);
    const job = this.#jobs.shift();
    if (restart) this.start();
    else this.#runNext();
    job?.finish(result);
  }

  /** @param {string} reason The next check tries again. */
  #fail(reason) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#report(reason, 1);
    for (const job of this.#jobs.splice(0)) job.finish({ verdict: `○ ${reason}` });
  }

  /**
   * @param {string} state
   * @param {number} progress
   */
  #report(state, progress, ready = false) {
    Object.assign(this, { state, progress, ready });
    this.dispatchEvent(new Event("change"));
  }
}

// At once, so that Python loads while the rest of the page is read and typeset.
/** @type {Exercise} */
const EXERCISE = JSON.parse(document.querySelector(".lu-exercise")?.textContent ?? "");
const PYTHON = new Python(EXERCISE);
PYTHON.start();
