// A quiz on the site. Its variants were drawn when the site was built, so it needs no Python.

{
  const box = /** @type {HTMLElement} */ (document.currentScript?.parentElement);
  /** @type {Promise<QuizCard[][]> | undefined} */
  let recording;

  /**
   * Load the cards as a script, which is all that a page opened from a disk may load.
   * @returns {Promise<QuizCard[][]>}
   */
  const load = () =>
    new Promise((resolve, reject) => {
      const script = element("script", { src: box.dataset.cards ?? "" });
      script.addEventListener("load", () => resolve(Reflect.get(script, "cards")));
      script.addEventListener("error", () => {
        recording = undefined;
        reject(new Error("The questions did not load. Check the connection, and try again."));
      });
      document.head.append(script);
    });

  new Quiz(box, JSON.parse(box.querySelector("script")?.text ?? ""), "Loading…", async (n, turn) => {
    const cards = (await (recording ??= load()))[n];
    return cards[turn % cards.length];
  });
}
