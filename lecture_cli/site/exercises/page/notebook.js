// Answers into an ordinary exercise notebook, and out of one.
/* exported filledNotebook, answersIn */

/**
 * @typedef {{cell_type: string, source: string | string[], metadata?: any, id?: string,
 *   outputs?: {text?: string | string[]}[]}} Cell
 * @typedef {{cells: Cell[]}} Notebook
 */

const textOf = (/** @type {Cell} */ cell) => [cell.source].flat().join("").replace(/\r\n?/g, "\n");
const gradeId = (/** @type {Cell} */ cell) => cell.metadata?.nbgrader?.grade_id;

/**
 * A tick stands under its check, as Jupyter saves it, so that the grader sends the hand-in to
 * review if it cannot confirm the tick. That holds for one that waits to be checked again too.
 * @param {Notebook} blank
 * @param {Question[]} questions
 */
function filledNotebook(blank, questions) {
  const cells = blank.cells.map((cell) => {
    const { verdict } = questions.find(({ spec }) => spec.checkId === gradeId(cell)) ?? {};
    if (verdict?.startsWith("✓")) {
      const tick = { name: "stdout", output_type: "stream", text: [`${verdict}\n`] };
      return { ...cell, outputs: [tick] };
    }
    const question = questions.find(({ spec }) => spec.id === gradeId(cell));
    return question ? { ...cell, source: question.source.match(/[^\n]*\n|[^\n]+/g) ?? [] } : cell;
  });
  return `${JSON.stringify({ ...blank, cells }, null, 1)}\n`;
}

/**
 * Find each question's cell, by its first line or else by its id, since either may get lost.
 * @param {string} text A notebook. Anything else throws an error.
 * @param {Question[]} questions
 * @param {Notebook} blank
 */
function answersIn(text, questions, blank) {
  /** @type {Notebook} */
  const { cells } = JSON.parse(text);
  /** @type {Map<Question, Cell[]>} */
  const found = new Map();
  let leftOut = 0; // the student's other cells and pasted pictures, for which the page has no place
  for (const cell of cells) {
    const source = textOf(cell);
    const label = source.match(/^[ \t]*(?:#+ *|\*\*)Answer (\d+\.\d+)\b/m)?.[1];
    const question =
      questions.find(({ spec }) => spec.label === label) ??
      questions.find(({ spec }) => spec.id === gradeId(cell));
    if (question) {
      const answered = source.trim() && source.trim() !== question.spec.blank.trim();
      found.set(question, [...(found.get(question) ?? []), ...(answered ? [cell] : [])]);
      if (source.includes("](attachment:")) leftOut += 1;
    } else if (source.trim() && !gradeId(cell) && cell.id !== "install-the-library") {
      if (!blank.cells.some((ours) => textOf(ours) === source)) leftOut += 1;
    }
  }
  // Of several tries at one question the last counts, as it would when the notebook is run.
  /** @type {Map<Question, string>} */
  const answers = new Map();
  for (const [question, tries] of found) {
    if (tries.length) answers.set(question, textOf(tries[tries.length - 1]));
    leftOut += Math.max(tries.length - 1, 0);
  }
  /** @type {Map<Question, string>} */
  const ticks = new Map();
  for (const question of questions) {
    const outputs = cells.find((cell) => gradeId(cell) === question.spec.checkId)?.outputs ?? [];
    const tick = outputs.flatMap(({ text }) => text ?? []).join("").match(/^✓.*/m);
    if (tick) ticks.set(question, tick[0]);
  }
  return { answers, ticks, leftOut, isThisExercise: found.size > 0 };
}
