// A deck: reveal.js turns the pages, and each explorer is played as on the chapter's page.

// In rem, which is 31 px on a screen of 1280 by 720. There, 0.6 is the smallest type: 18.6 px.
const TYPE_SIZES = [1.2, 1.1, 1, 0.9];
const SIZES_ABOVE_A_FIGURE = [0.8, 0.75, 0.7, 0.65, 0.6];
const ENLARGED = 18 / 13.7 / 30.96; // rem to a pixel of a figure, at which its labels are 18 px
const THINNEST_LINE = 9; // eighths of a figure's pixel
const PALEST_LINE = 0.62; // of white. A projector washes out anything paler.
const TURNS = new Map([
  ["PageDown", "next"],
  ["PageUp", "prev"],
]);

const deck = Reflect.get(window, "Reveal");

/** @param {HTMLElement} box */
function addExplorer(box) {
  const { player, spec } = new Recorded(box, { fills: true, restyle: forProjector });
  box.dataset.height = String((ENLARGED * spec.size[1]) / spec.unit);
  box.toggleAttribute("data-prevent-swipe"); // a drag on the picture must not turn the page
  box.addEventListener("keydown", leaveExplorer, { capture: true });
  // A move to where the controls already stand stops any that is playing.
  deck.on("slidechanged", () => player.move({ ...player.indices }));
  if (!spec.prompt) return;
  player.root.classList.add("has-sketch");
  // A sketch is revealed by a click of its own, or by the one that shows the written answer.
  const answer = box.closest(".fragment") ? null : box.closest(".slide")?.querySelector(".answer");
  const click = answer ?? box.appendChild(element("span", { class: "fragment" }));
  const follow = () => (click.classList.contains("visible") ? player.reveal() : player.conceal());
  new MutationObserver(follow).observe(click, { attributeFilter: ["class"] });
  // The button counts as that click, so that the next one goes on.
  box.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches(".lu-reveal"))) return;
    deck.navigateFragment(Number(click.getAttribute("data-fragment-index")));
  });
}

/**
 * Thicken a thin line, and darken a pale one. The edge of a filled shape is left alone.
 * @param {string} piece
 */
function forProjector(piece) {
  if (!piece.startsWith('{"clips"')) return piece;
  /** @type {Style} */
  const style = JSON.parse(piece);
  if (!style.stroke || style.fill) return piece;
  const [red, green, blue, alpha = 1] = (style.stroke.match(/\w\w/g) ?? []).map((x) => parseInt(x, 16) / 255);
  const ink = 1 - (0.2126 * red + 0.7152 * green + 0.0722 * blue);
  if (ink < 0.01) return piece; // white is meant to look like the paper
  const least = 1 - PALEST_LINE;
  const darker = Math.min(PALEST_LINE / (1 - ink), 1);
  const rgba = [red * darker, green * darker, blue * darker, Math.max(alpha, Math.min(least / ink, 1))];
  style.stroke = `#${rgba.map((x) => Math.round(255 * x).toString(16).padStart(2, "0")).join("")}`;
  style.width = Math.max(style.width ?? 0, THINNEST_LINE);
  return JSON.stringify(style);
}

/**
 * The player keeps its keys to itself, so there has to be a way out.
 * @param {KeyboardEvent} event
 */
function leaveExplorer(event) {
  if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
}

/**
 * A presenter's remote sends these keys, so no slider, menu or button may have them.
 * @param {KeyboardEvent} event
 */
function turnPage(event) {
  const method = TURNS.get(event.key);
  if (!method || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  /** @type {HTMLElement} */ (event.target).blur?.();
  // The speaker's window has two copies of the deck, which follow the one that the room sees.
  if (deck.isSpeakerNotes()) parent.opener.postMessage(JSON.stringify({ method }), "*");
  else deck[method]();
}

/** @param {MessageEvent} message The speaker's window sends one every second. */
function listenToSpeaker({ source, data }) {
  if (!String(data).includes('"reveal-notes"') || !source || !("opener" in source)) return;
  if (source.opener === window) source.addEventListener("keydown", turnPage, { capture: true });
}

/** @param {Element} answer Above a figure, it shares one place with the question before it. */
function pairWithQuestion(answer) {
  const before = [...(answer.parentElement?.children ?? [])];
  before.length = before.indexOf(answer);
  if (!answer.closest(".slide")?.querySelector(".recorded, .still")) return;
  const pair = element("div", { class: "asked" });
  answer.before(pair);
  const words = before.slice(before.map((x) => x.matches(".recorded, .still")).lastIndexOf(true) + 1);
  pair.append(element("div", {}, ...words), answer);
}

/** @param {HTMLElement} slide Its words get the largest type in which they, and any figure, fit. */
function fitWords(slide) {
  if (slide.querySelector("h1")) return;
  const alone = slide.classList.toggle("words", !slide.querySelector(".recorded, .still"));
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  for (const size of alone ? TYPE_SIZES : SIZES_ABOVE_A_FIGURE) {
    slide.style.fontSize = `${size}rem`;
    shrinkWideFormulas(slide);
    const boxes = [slide, ...slide.querySelectorAll("pre")];
    const wide = alone && boxes.some((box) => box.scrollWidth > box.clientWidth);
    const squeezed = [...slide.querySelectorAll(".lu-stage")].some((stage) => {
      return stage.clientHeight < rem * Number(stage.closest(".recorded")?.getAttribute("data-height"));
    });
    if (!wide && !squeezed && (!alone || slide.scrollHeight <= slide.clientHeight)) return;
  }
}

function startSlides() {
  document.querySelectorAll(".answer").forEach(pairWithQuestion);
  for (const box of recordedBoxes()) addExplorer(box);
  const fit = async () => {
    await Reflect.get(window, "MathJax").startup.promise;
    await document.fonts.ready;
    fitWords(deck.getCurrentSlide().querySelector(".slide"));
  };
  for (const event of ["ready", "slidechanged", "fragmentshown", "fragmenthidden"]) deck.on(event, fit);
  addEventListener("resize", fit);
  addEventListener("keydown", turnPage, { capture: true });
  addEventListener("message", listenToSpeaker);
  deck.initialize({
    plugins: [Reflect.get(window, "RevealNotes")],
    disableLayout: true,
    center: false,
    controls: false,
    defaultTiming: 0, // without one, the speaker's window has no pacing timer
    hash: true,
    overview: false,
    scrollActivationWidth: null,
    slideNumber: "c/t",
    transition: "none",
    viewDistance: 2,
  });
}

startSlides();
