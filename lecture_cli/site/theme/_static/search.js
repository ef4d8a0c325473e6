// The search page. It finds sections, and shows the sentence that matches, with its mathematics.

/** @typedef {{page: string, title: string, link: string, sentences: string[], terms: string[]}} Section */

const MATHS = /\\\(.*?\\\)/g;
const MOST_RESULTS = 20;
const MOST_WORDS = 12; // of a query
const LONGEST_COMPOUND = 3; // words, as in "leaveoneout"
/** @type {[RegExp, string][]} Both the query and the text are given one spelling. */
const SPELLINGS = [
  [/(..[iy])s(e|ed|es|ing|er|ers|ation|ations)$/, "$1z$2"],
  [/(...)our/, "$1or"],
  [/(..)tre(s?)$/, "$1ter$2"],
  [/(...)ll(ed|ing)$/, "$1l$2"],
];
// Names for one thing. A glossary term such as "Mean squared error (MSE)" adds its own pair.
const OTHER_NAMES = [
  ["K-nearest neighbours", "nearest neighbours", "KNN", "NN"],
  ["leave-one-out", "leave-one-out cross-validation", "LOOCV", "LOO", "LOO CV"],
  ["cross-validation", "CV", "k-fold", "k-fold cross-validation"],
  ["generalised cross-validation", "GCV"],
  ["regularisation", "shrinkage"],
  ["out-of-bag", "OOB"],
  ["linear discriminant analysis", "LDA"],
  ["least squares", "OLS"],
  ["standard error", "SE"],
  ["standard deviation", "SD"],
  ["degrees of freedom", "df", "dof"],
  ["sensitivity", "true positive rate", "TPR"],
  ["false positive rate", "FPR"],
  ["AUC", "AUROC", "area under the curve"],
  ["ROC", "receiver operating characteristic"],
  ["log loss", "cross-entropy"],
  ["R²", "R squared"],
];
const stemmer = new (Reflect.get(window, "Stemmer"))(); // Sphinx's own
const allSections = /** @type {Section[]} */ (Reflect.get(window, "SECTIONS"));

/**
 * @template T
 * @param {(text: string) => T} compute
 */
function remembered(compute) {
  const known = new Map();
  return (/** @type {string} */ text) => {
    if (!known.has(text)) known.set(text, compute(text));
    return /** @type {T} */ (known.get(text));
  };
}

/** @param {string} text */
function words(text) {
  const plain = text.replace(MATHS, " ").normalize("NFKC").toLowerCase().replace(/['’]s\b/g, "");
  return [...(plain.match(/[\p{L}\p{N}]+/gu) ?? [])];
}

const stem = remembered((word) => {
  return String(stemmer.stemWord(SPELLINGS.reduce((x, [from, to]) => x.replace(from, to), word)));
});

/** @param {string[]} name What it is, whatever its spaces, hyphens, spelling and ending. */
function key(name) {
  return stem(name.join(""));
}

/** A text's stems, and those of its neighbouring words written as one, as in "tradeoff". */
const stemsOf = remembered((text) => {
  const all = words(text);
  const joined = new Set();
  for (let length = 2; length <= LONGEST_COMPOUND; length++) {
    for (let i = 0; i + length <= all.length; i++) joined.add(key(all.slice(i, i + length)));
  }
  return { single: all.map(stem), joined };
});

/**
 * Return the wanted stems that a text has. A long one may also begin a word, as "overfit" does.
 * @param {string} text
 * @param {string[]} wanted
 */
function found(text, wanted) {
  const { single, joined } = stemsOf(text);
  return wanted.filter((w) => {
    return (w.length > 2 && joined.has(w)) || single.some((x) => (w.length > 3 ? x.startsWith(w) : x === w));
  });
}

/** @param {string} term Such as "Mean squared error (MSE)", which has two names. */
function namesOf(term) {
  return term.split(/[()]/).map(words).filter((name) => name.length);
}

/**
 * Return the query, and each way to write it with one name changed or two words joined.
 * @param {string[]} query
 */
function wordings(query) {
  const glossary = allSections.flatMap(({ terms }) => terms.map(namesOf));
  const groups = [...OTHER_NAMES.map((names) => names.map(words)), ...glossary];
  const all = [query];
  for (let start = 0; start < query.length; start++) {
    for (let end = start + 1; end <= query.length; end++) {
      const part = query.slice(start, end);
      const others = groups.filter((names) => names.map(key).includes(key(part))).flat();
      if (part.length === 2) others.push([part.join("")]);
      all.push(...others.map((name) => [...query.slice(0, start), ...name, ...query.slice(end)]));
    }
  }
  return all;
}

/**
 * The section that defines the term comes first. Then a heading counts, and then frequent use.
 * @param {Section} section
 * @param {string[]} query
 */
function match({ title, sentences, terms, link }, query) {
  const wanted = [...new Set(query.map(stem))];
  const share = (/** @type {string} */ text) => found(text, wanted).length / wanted.length;
  const anywhere = new Set([title, ...terms, ...sentences].flatMap((text) => found(text, wanted)));
  if (anywhere.size < wanted.length) return { score: 0, sentence: "" };
  const shares = sentences.map(share);
  const uses = Math.min(shares.filter((x) => x === 1).length, 9);
  let score = 1 + 20 * share(title) ** 2 + 25 * Number(terms.some((term) => share(term) === 1)) + uses;
  // A whole chapter, or an exercise, comes after the section that teaches the idea.
  if (!link.includes("#") || link.includes("/")) score /= 2;
  if (terms.flatMap(namesOf).map(key).includes(key(query))) score += 200;
  return { score, sentence: sentences[shares.indexOf(Math.max(...shares))] ?? "" };
}

/** @param {string[]} query */
function search(query) {
  const queries = wordings(query);
  const matches = allSections.map((section) => {
    const each = queries.map((wording) => match(section, wording));
    each[0].score *= 1.25; // the reader's own words count for more
    return { ...section, ...each.sort((a, b) => b.score - a.score)[0] };
  });
  return matches.filter(({ score }) => score).sort((a, b) => b.score - a.score);
}

function showResults() {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  for (const box of document.querySelectorAll("input[name=q]")) box.setAttribute("value", query);
  const wanted = words(query).slice(0, MOST_WORDS);
  const results = wanted.length ? search(wanted) : [];
  const items = results.slice(0, MOST_RESULTS).map(({ page, title, link, sentence }) => {
    const place = element("span", { class: "defined-in" }, page === title ? "" : ` ${page}`);
    return element("li", {}, element("a", { href: link }, title), place, element("p", {}, sentence));
  });
  const best = results.length > items.length ? ` These are the best ${items.length}.` : "";
  const count = `Sections with all of these words: ${results.length}.${best}`;
  const status = element("p", { role: "status" }, wanted.length ? count : "Type a word to search.");
  document.getElementById("search-results")?.append(status, element("ul", {}, ...items));
}

showResults();
