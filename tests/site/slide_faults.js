/* exported slideFaults */
// What is wrong with one slide, before its first click and after its last.

/** @param {number} number */
async function slideFaults(number) {
  const deck = Reflect.get(window, "Reveal");
  const smallest = innerWidth >= 1280 ? 18 : 0;
  const faults = new Set();
  for (const fragment of [-1, 99]) {
    deck.slide(number, 0, fragment);
    for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
    /** @type {HTMLElement} */
    const slide = deck.getCurrentSlide();
    const floor = slide.querySelector("footer")?.getBoundingClientRect().top ?? innerHeight;
    const parts = "h1, h2, h3, p, li, pre, table, canvas, img, button, select, mjx-math";
    for (const part of slide.querySelectorAll(`.slide :is(${parts})`)) {
      const { left, top, right, bottom, width } = part.getBoundingClientRect();
      const outside = Math.min(left, top) < 0 || right > innerWidth || bottom > floor + 1;
      const cut = part.matches("pre") && part.scrollWidth > part.clientWidth + 1;
      if (width && (outside || cut)) faults.add(`${part.localName} overflows`);
    }
    const texts = "p, li, td, th, pre, footer, button, input, select, .lu-control, .lu-sketch";
    for (const part of [...slide.querySelectorAll(texts), ...document.querySelectorAll(".slide-number")]) {
      const size = parseFloat(getComputedStyle(part).fontSize);
      if (part.clientWidth && size < smallest) faults.add(`${part.localName} is ${size} px`);
    }
    for (const box of slide.querySelectorAll(".recorded")) {
      const { size, unit } = JSON.parse(box.querySelector("script")?.text ?? "");
      const canvas = /** @type {HTMLElement} */ (box.querySelector("canvas"));
      // test_slides.py checks that no recorded label is under 13.7 of the figure's pixels.
      const label = (13.7 * canvas.clientWidth * unit) / size[0];
      if (label < smallest) faults.add(`the figure's labels are ${label.toFixed(1)} px`);
      if (canvas.clientHeight < innerHeight / 3) faults.add("the figure is too small");
    }
    const hidden = slide.querySelector(".slide:has(.recorded) .answer:not(.visible)");
    if (hidden?.clientHeight) faults.add("a hidden answer takes room from the figure");
    if (slide.querySelector("mjx-merror")) faults.add("a formula is broken");
  }
  const heading = deck.getCurrentSlide().querySelector("h1, h2, h3")?.textContent;
  if (!heading) faults.add("no heading");
  return [...faults].map((fault) => `${number + 1} (${heading}): ${fault}`);
}
