/* exported Quiz */
// One question at a time: answer, see why, and try another variant. It keeps no marks.

/**
 * One variant, as notebook.py makes it. All its text is HTML.
 * @typedef {object} QuizCard
 * @property {string} title
 * @property {string} text
 * @property {string} explanation
 * @property {{text: string, why: string | null}[]} choices `why` is null for the right one.
 * @property {string} answer
 * @property {number} tolerance
 * @property {[number, string][]} slips
 */

const SLOW_CARD = 600; // milliseconds before we say that we are waiting

class Quiz {
  #number = 0;
  #latest = 0; // only the latest request may show its card

  /**
   * @param {HTMLElement} parent
   * @param {{count: number, first: QuizCard}} start
   * @param {string} waiting What to say while a card is slow to come.
   * @param {(number: number, turn: number) => Promise<QuizCard>} fetchCard
   */
  constructor(parent, { count, first }, waiting, fetchCard) {
    this.waiting = waiting;
    this.fetchCard = fetchCard;
    /** @type {number[]} */
    this.turns = Array(count).fill(0);
    this.tabs = this.turns.map((_, i) => {
      const tab = button(String(i + 1), () => this.#go(i, this.turns[i]));
      tab.setAttribute("aria-label", `Question ${i + 1}`);
      return tab;
    });
    this.heading = element("p", { class: "lu-quiz-title", tabindex: -1 });
    this.form = element("form");
    this.status = element("div", { role: "status" });
    const another = button("Another variant", () => {
      this.#go(this.#number, this.turns[this.#number] + 1);
    });
    const next = button("Next question", () => {
      const number = (this.#number + 1) % count;
      this.#go(number, this.turns[number]);
    });
    parent.append(
      element(
        "div",
        { class: "lu-quiz", role: "group", "aria-label": "Quiz" },
        element("div", { class: "lu-quiz-row" }, ...this.tabs),
        this.heading,
        this.form,
        this.status,
        element("div", { class: "lu-quiz-row" }, another, next),
      ),
    );
    this.form.addEventListener("input", () => this.#say(""));
    this.#show(first);
  }

  /**
   * @param {number} number
   * @param {number} turn
   */
  async #go(number, turn) {
    const request = ++this.#latest;
    const timer = setTimeout(() => request === this.#latest && this.#say(this.waiting), SLOW_CARD);
    try {
      const card = await this.fetchCard(number, turn);
      if (request !== this.#latest) return;
      [this.#number, this.turns[number]] = [number, turn];
      this.#show(card);
      this.heading.focus();
    } catch (error) {
      this.#say(/** @type {Error} */ (error).message);
    } finally {
      clearTimeout(timer);
    }
  }

  /** @param {QuizCard} card */
  #show(card) {
    this.tabs.forEach((tab, i) => tab.setAttribute("aria-current", String(i === this.#number)));
    this.heading.textContent = `${this.#number + 1}. ${card.title}`;
    const choices = card.choices.map(({ text }, i) => {
      const input = element("input", { type: "radio", name: "answer", value: i });
      return element("label", {}, input, markup("span", text));
    });
    // A phone's keys for decimals have no minus sign.
    const inputmode = Number(card.answer) < 0 ? "text" : "decimal";
    const box = element("input", { type: "text", name: "answer", inputmode, autocomplete: "off" });
    const text = markup("div", card.text);
    for (const table of text.querySelectorAll("table")) table.tabIndex = 0; // it may scroll
    this.form.replaceChildren(
      text,
      choices.length
        ? element("div", { role: "radiogroup", "aria-label": "Your answer" }, ...choices)
        : element("label", {}, "Your answer", box),
      element("button", { type: "submit" }, "Check"),
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#check(card, String(new FormData(this.form).get("answer") ?? ""));
    };
    this.#say("");
  }

  /**
   * @param {QuizCard} card
   * @param {string} given
   */
  #check(card, given) {
    let right, why, answer;
    if (card.choices.length) {
      if (!given) return this.#say("Choose an answer first.");
      why = card.choices[Number(given)].why;
      right = why === null;
      answer = card.choices.find((each) => each.why === null)?.text;
    } else {
      const value = readNumber(given);
      if (!Number.isFinite(value)) return this.#say("Type a number, such as 0.25 or 1/4.");
      const near = (/** @type {number} */ x) => Math.abs(value - x) <= card.tolerance + 1e-9;
      right = near(Number(card.answer));
      why = card.slips.find(([slip]) => near(slip))?.[1];
      answer = card.answer;
    }
    this.#say(right ? "✓ Right." : "✗ Not right.");
    this.status.className = right ? "lu-quiz-right" : "lu-quiz-wrong";
    if (!right && why) this.status.append(markup("div", why));
    if (!right) this.status.append(markup("p", `The answer: <b>${answer}</b>`));
    if (right || why !== card.explanation) this.status.append(markup("div", card.explanation));
  }

  /** @param {string} text */
  #say(text) {
    this.status.className = "";
    this.status.replaceChildren(...(text ? [element("p", {}, element("b", {}, text))] : []));
  }
}

/**
 * @param {"div" | "p" | "span"} tag
 * @param {string} html
 */
function markup(tag, html) {
  return Object.assign(element(tag), { innerHTML: html });
}

/**
 * Read a decimal, with a point or a comma, or a fraction. Anything else gives NaN.
 * @param {string} text
 */
function readNumber(text) {
  const parts = text.replaceAll(",", ".").replaceAll("−", "-").split("/");
  if (parts.length > 2 || !parts.every((x) => /^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$/.test(x))) return NaN;
  return Number(parts[0]) / Number(parts[1] ?? 1);
}
