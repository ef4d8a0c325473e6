// A deck: reveal.js turns the pages, and each explorer is played as on the chapter's page.

const TYPE_SIZES = [1.2, 1.1, 1, 0.9]; // 1 is 31 px on a screen of 1280 by 720

/** @param {HTMLElement} box */
function addExplorer(box) {
  const { player, spec } = new Recorded(box, { fills: true });
  box.toggleAttribute("data-prevent-swipe"); // a drag on the picture must not turn the page
  box.addEventListener("keydown", leaveExplorer, { capture: true });
  if (!spec.prompt) return;
  // A sketch is revealed by a click of its own, or by the one that shows the written answer.
  const answer = box.closest(".fragment") ? null : box.closest(".slide")?.querySelector(".answer");
  const click = answer ?? box.appendChild(element("span", { class: "fragment" }));
  const follow = () => (click.classList.contains("visible") ? player.reveal() : player.conceal());
  new MutationObserver(follow).observe(click, { attributeFilter: ["class"] });
}

/**
 * The player keeps its keys to itself, so there has to be a way out.
 * @param {KeyboardEvent} event
 */
function leaveExplorer(event) {
  if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
}

/** @param {HTMLElement} slide Its words get the largest type in which they fit. */
function fitWords(slide) {
  slide.classList.toggle("words", !slide.querySelector("h1, .recorded, .still"));
  for (const size of slide.matches(".words") ? TYPE_SIZES : []) {
    slide.style.fontSize = `${size}rem`;
    shrinkWideFormulas(slide);
    const boxes = [slide, ...slide.querySelectorAll("pre")];
    const wide = boxes.some((box) => box.scrollWidth > box.clientWidth);
    if (!wide && slide.scrollHeight <= slide.clientHeight) return;
  }
  shrinkWideFormulas(slide);
}

function startSlides() {
  for (const box of recordedBoxes()) addExplorer(box);
  const deck = Reflect.get(window, "Reveal");
  const fit = async () => {
    await Reflect.get(window, "MathJax").startup.promise;
    await document.fonts.ready;
    fitWords(deck.getCurrentSlide().querySelector(".slide"));
  };
  deck.on("ready", fit);
  deck.on("slidechanged", fit);
  addEventListener("resize", fit);
  deck.initialize({
    plugins: [Reflect.get(window, "RevealNotes")],
    disableLayout: true,
    center: false,
    controls: false,
    hash: true,
    overview: false,
    scrollActivationWidth: null,
    slideNumber: "c/t",
    transition: "none",
    viewDistance: 2,
  });
}

startSlides();
