// In a frame, as an LMS shows a page, storage is kept apart from that of the page's own tab, and
// WebKit soon forgets it. So the link to that tab carries the answers.
/* exported IN_FRAME, linkWithAnswers, answersInLink */

const IN_FRAME = window.top !== window;
const CARRIED = "#answers="; // a browser sends this part of an address to no server

/** @param {Question[]} questions */
function linkWithAnswers(questions) {
  const carried = questions
    .filter((question) => question.isAnswered)
    .map(({ spec, source, verdict }) => [spec.label, source, verdict?.startsWith("✓") && verdict]);
  const ending = carried.length ? CARRIED + encodeURIComponent(JSON.stringify(carried)) : "";
  return location.pathname + location.search + ending;
}

/**
 * The answers in this page's address that differ from those on it. A damaged link throws an error.
 * @param {Question[]} questions
 */
function answersInLink(questions) {
  /** @type {Map<Question, string>[]} */
  const [answers, ticks] = [new Map(), new Map()];
  if (!location.hash.startsWith(CARRIED)) return undefined;
  const carried = JSON.parse(decodeURIComponent(location.hash.slice(CARRIED.length)));
  for (const [label, source, tick] of carried) {
    const question = questions.find(({ spec }) => spec.label === label);
    if (!question || typeof source !== "string") throw new TypeError("Not an answer");
    if (source !== question.source) answers.set(question, source);
    if (typeof tick === "string") ticks.set(question, tick);
  }
  return { answers, ticks };
}
