// A page of the site: it keeps the explorers' settings in links and over a reload, and prints.

const REVEALED = "sketch-revealed"; // no control can have this name

/** One explorer of the page. A link to it reads `#explorer-2&k=5`. */
class Linked {
  #link = element("a", {}, "Link to these settings");

  /**
   * @param {HTMLElement} box
   * @param {(hash: string) => void} changed Told when the reader moves or reveals it.
   */
  constructor(box, changed) {
    const tell = () => changed((this.#link.href = this.hash));
    const { player, spec } = new Recorded(box, { moved: tell });
    this.box = box;
    this.player = player;
    this.spec = spec;
    this.#link.href = this.hash;
    box.append(element("p", { class: "settings-link" }, this.#link));
    if (spec.prompt) player.root.addEventListener("click", tell);
  }

  get hash() {
    const { indices, revealed } = this.player;
    const settings = this.spec.controls.map(({ name, texts }, i) => [name, texts[indices[i]]]);
    if (this.spec.prompt && revealed) settings.push([REVEALED, "yes"]);
    return [`#${this.box.id}`, String(new URLSearchParams(settings))].filter(Boolean).join("&");
  }

  /**
   * Take the settings that a link gives, if it names this explorer.
   * @param {string} hash
   */
  follow(hash) {
    const settings = new URLSearchParams(hash.slice(1));
    if ([...settings.keys()][0] !== this.box.id) return false;
    const indices = this.spec.controls.map(({ name, texts }, number) => {
      const index = texts.indexOf(settings.get(name) ?? "");
      return index < 0 ? this.spec.start[number] : index;
    });
    this.player.set(indices);
    if (settings.has(REVEALED)) this.player.reveal();
    this.#link.href = this.hash;
    return true;
  }
}

/** A chapter may fix an explorer's number, to keep old links. The rest take the free ones. */
function numberedBoxes() {
  let number = 1;
  for (const box of recordedBoxes().filter(({ id }) => !id)) {
    while (document.getElementById(`explorer-${number}`)) number++;
    box.id = `explorer-${number}`;
  }
  return recordedBoxes();
}

/** Say where something goes on past the right edge, and let the keyboard scroll it. */
function markScrollers() {
  const candidates =
    "article :is(pre, .table-wrapper, .math-wrapper, div.math, .text_html, .lu-quiz table)";
  const boxes = [...document.querySelectorAll(candidates)];
  const wide = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, i) => {
    const cue = box.nextElementSibling?.matches(".scroll-cue") ? box.nextElementSibling : null;
    if (wide[i] === Boolean(cue)) return;
    if (wide[i]) {
      box.setAttribute("tabindex", "0");
      box.after(element("p", { class: "scroll-cue" }, "Scroll sideways for the rest →"));
    } else {
      box.removeAttribute("tabindex");
      cue?.remove();
    }
  });
}

/** Printed sentences may wrap on a narrow screen, but columns lined up with spaces may not. */
function wrapSentences() {
  for (const printed of document.querySelectorAll(".cell_output pre")) {
    printed.classList.toggle("sentences", !printed.textContent?.includes("  "));
  }
}

/** @param {Linked[]} explorers */
function unfoldForPrinting(explorers) {
  const sketches = explorers.filter(({ spec, player }) => spec.prompt && !player.revealed);
  const answers = document.querySelectorAll("article details:not(.hide, [open])");
  for (const { player } of sketches) player.reveal();
  for (const answer of answers) answer.setAttribute("open", "");
  const fold = () => {
    for (const { player } of sketches) player.conceal();
    for (const answer of answers) answer.removeAttribute("open");
  };
  addEventListener("afterprint", fold, { once: true });
}

function startSite() {
  let timer = 0;
  /**
   * The address names one explorer. The history's state, which a reload keeps, has them all.
   * @param {string} [hash]
   */
  const remember = (hash) => {
    clearTimeout(timer); // browsers limit how often a page may change its address
    timer = setTimeout(() => history.replaceState(explorers.map((x) => x.hash), "", hash), 250);
  };
  const explorers = numberedBoxes().map((box) => new Linked(box, remember));
  const follow = (/** @type {string} */ hash) => explorers.find((x) => x.follow(hash));
  const goToLinked = () => follow(location.hash)?.box.scrollIntoView({ behavior: "instant" });
  wrapSentences();
  if (Array.isArray(history.state)) history.state.forEach(follow);
  const linked = follow(location.hash)?.box ?? document.querySelector(":target");
  linked?.scrollIntoView({ behavior: "instant" });
  addEventListener("hashchange", () => {
    goToLinked();
    remember();
  });
  addEventListener("beforeprint", () => unfoldForPrinting(explorers));
  addEventListener("load", async () => {
    await Reflect.get(window, "MathJax")?.startup?.promise;
    const fit = () => {
      shrinkWideFormulas(document);
      markScrollers();
    };
    fit();
    for (const change of ["resize", "toggle"]) addEventListener(change, fit, { capture: true });
    addEventListener("click", markScrollers); // a quiz's next question may have a wide table
    linked?.scrollIntoView({ behavior: "instant" }); // the mathematics has moved it
  });
}

startSite();
