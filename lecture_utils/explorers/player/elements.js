/* exported element, button, nearest */

/**
 * Make an element. Children that are strings stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action) {
  const made = element("button", { type: "button" }, text);
  made.addEventListener("click", action);
  return made;
}

/**
 * Return the position of the number that is nearest to `target`, or -1 if there is none.
 * @param {number[]} numbers
 * @param {number} target
 */
function nearest(numbers, target) {
  let best = -1;
  let least = Infinity;
  numbers.forEach((number, i) => {
    const gap = number === target ? 0 : Math.abs(number - target);
    if (gap < least) [best, least] = [i, gap];
  });
  return best;
}
