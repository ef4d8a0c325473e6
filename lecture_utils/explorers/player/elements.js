/* exported element, button, nearest, keepKeys */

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

/**
 * Keep plain keys from the page, which would take arrows, Enter and letters as commands.
 * @param {HTMLElement} root
 * @param {AbortSignal} signal Ends this.
 */
function keepKeys(root, signal) {
  const plain = (/** @type {KeyboardEvent} */ { ctrlKey, metaKey, altKey, shiftKey, key }) => {
    return !(ctrlKey || metaKey || altKey || (shiftKey && key === "Enter"));
  };
  root.addEventListener("keydown", (event) => plain(event) && event.stopPropagation());
  // Notebook 7 sees a key before we do, unless this attribute tells it not to.
  const mark = (/** @type {KeyboardEvent} */ event) => {
    if (!(event.target instanceof Element && root.contains(event.target))) return;
    event.target.toggleAttribute("data-lm-suppress-shortcuts", plain(event));
  };
  addEventListener("keydown", mark, { capture: true, signal });
}
