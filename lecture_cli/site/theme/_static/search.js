// The search page. It finds sections, and shows the sentence that matches, with its mathematics.

/** @typedef {{page: string, title: string, link: string, sentences: string[], terms: string[]}} Section */

const MATHS = /\\\(.*?\\\)/g;
const MOST_RESULTS = 20;
const stemmer = new (Reflect.get(window, "Stemmer"))(); // Sphinx's own

/** @param {string} text */
function stems(text) {
  const words = text.replace(MATHS, " ").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => /** @type {string} */ (stemmer.stemWord(word)));
}

/**
 * Count the wanted stems that a text has. A long one may also begin a word, as "overfit" does.
 * @param {string} text
 * @param {string[]} wanted
 */
function countFound(text, wanted) {
  const found = stems(text);
  return wanted.filter((w) => found.some((x) => (w.length > 3 ? x.startsWith(w) : x === w))).length;
}

/**
 * A heading counts most, then the section that defines the term, then how often it is used.
 * @param {Section} section
 * @param {string[]} wanted
 */
function match(section, wanted) {
  const { title, sentences, terms, link } = section;
  if (countFound([title, ...terms, ...sentences].join(" "), wanted) < wanted.length) return [];
  const shares = sentences.map((sentence) => countFound(sentence, wanted) / wanted.length);
  const defines = terms.some((term) => String(stems(term)) === String(wanted));
  const uses = Math.min(shares.filter((share) => share === 1).length, 9);
  let score = 1 + 20 * (countFound(title, wanted) / wanted.length) ** 2 + 30 * +defines + uses;
  // A whole chapter, or an exercise, comes after the section that teaches the idea.
  if (!link.includes("#") || link.includes("/")) score /= 2;
  return [{ ...section, score, sentence: sentences[shares.indexOf(Math.max(...shares))] ?? "" }];
}

function showResults() {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  for (const box of document.querySelectorAll("input[name=q]")) box.setAttribute("value", query);
  const wanted = stems(query);
  const sections = /** @type {Section[]} */ (wanted.length ? Reflect.get(window, "SECTIONS") : []);
  const found = sections.flatMap((x) => match(x, wanted)).sort((a, b) => b.score - a.score);
  const items = found.slice(0, MOST_RESULTS).map(({ page, title, link, sentence }) => {
    const place = element("span", { class: "defined-in" }, page === title ? "" : ` ${page}`);
    return element("li", {}, element("a", { href: link }, title), place, element("p", {}, sentence));
  });
  const best = found.length > items.length ? ` These are the best ${items.length}.` : "";
  const count = `Sections with all of these words: ${found.length}.${best}`;
  const status = element("p", { role: "status" }, wanted.length ? count : "Type a word to search.");
  document.getElementById("search-results")?.append(status, element("ul", {}, ...items));
}

showResults();
