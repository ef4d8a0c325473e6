// Answers in the browser's localStorage. docs/website.md describes the format.
/* exported Answers */

const FORMAT = "lecture-answers/1";

/**
 * @typedef {object} Saved
 * @property {string | null} source Null for a blank, so that a rebuilt site can show its new one.
 * @property {{verdict: string, version: string, uses?: Record<string, string>}} [checked]
 *   `uses` has the answers above, as they stood. A verdict from a loaded file has none.
 */

/** One key for each question, so that two tabs at work on different questions cannot clash. */
class Answers {
  /** @type {Set<string>} The questions whose last change the browser refused to keep. */
  unsaved = new Set();
  available = true;

  /** @param {Exercise} exercise */
  constructor({ root, name }) {
    // The site's folder keeps two courses on one host apart.
    this.prefix = `${FORMAT}:${new URL(root || ".", location.href).pathname}${name}:`;
    try {
      localStorage.setItem(FORMAT, FORMAT);
      localStorage.removeItem(FORMAT);
    } catch {
      this.available = false;
    }
  }

  /**
   * @param {string} label
   * @returns {Saved | undefined}
   */
  read(label) {
    try {
      const saved = JSON.parse(localStorage.getItem(this.prefix + label) ?? "");
      return typeof saved.source === "string" || saved.source === null ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {string} label
   * @param {Saved} saved
   */
  write(label, saved) {
    try {
      localStorage.setItem(this.prefix + label, JSON.stringify(saved));
      this.unsaved.delete(label);
    } catch {
      this.unsaved.add(label);
    }
  }
}
