// Answers into an ordinary exercise notebook, and out of one.
/* exported filledNotebook, answersIn */

/**
 * @typedef {{cell_type: string, source: string | string[], metadata?: any, id?: string}} Cell
 * @typedef {{cells: Cell[]}} Notebook
 */

const textOf = (/** @type {Cell} */ cell) => [cell.source].flat().join("").replace(/\r\n?/g, "\n");
const gradeId = (/** @type {Cell} */ cell) => cell.metadata?.nbgrader?.grade_id;

/**
 * @param {Notebook} blank
 * @param {Question[]} questions
 */
function filledNotebook(blank, questions) {
  const cells = blank.cells.map((cell) => {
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
  return { answers, leftOut, isThisExercise: found.size > 0 };
}
