// CodeMirror, set up for one answer.
/* exported Editor */

const cm = Reflect.get(window, "CodeMirror");

// Pygments' classes, so that an answer has the colours of the code around it in either theme.
const COLOURS = cm.HighlightStyle.define([
  { tag: [cm.tags.keyword, cm.tags.bool, cm.tags.null], class: "k" },
  { tag: cm.tags.comment, class: "c1" },
  { tag: cm.tags.string, class: "s" },
  { tag: cm.tags.number, class: "m" },
  { tag: cm.tags.operator, class: "o" },
  { tag: cm.tags.function(cm.tags.definition(cm.tags.variableName)), class: "nf" },
]);

class Editor {
  // Tab indents only once the student has begun to edit. Until then it passes through the page.
  #editing = false;
  #view;

  /**
   * @param {Element} parent
   * @param {{label: string, source: string, changed(): void, check?: () => void}} options
   *   An answer without a `check` is written in words.
   */
  constructor(parent, { label, source, changed, check }) {
    const forCode = [
      cm.pythonLanguage,
      cm.syntaxHighlighting(COLOURS),
      cm.lineNumbers(),
      cm.bracketMatching(),
      cm.indentOnInput(),
      cm.indentUnit.of("    "),
      cm.EditorView.contentAttributes.of({ "aria-describedby": "lu-keys" }),
      cm.keymap.of([
        ...["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (check?.(), true) })),
        {
          key: "Tab",
          run: () => this.#editing && cm.indentMore(this.#view),
          shift: () => this.#editing && cm.indentLess(this.#view),
        },
        { key: "Escape", run: () => (this.#editing = false) },
      ]),
    ];
    const forWords = cm.EditorView.contentAttributes.of({
      spellcheck: "true",
      autocorrect: "on",
      autocapitalize: "sentences",
    });
    const extensions = [
      check ? forCode : forWords,
      cm.history(),
      cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": `Answer ${label}` }),
      cm.EditorView.updateListener.of((/** @type {any} */ update) => {
        if (update.docChanged || update.selectionSet) this.#editing = update.view.hasFocus;
        if (update.docChanged) changed();
      }),
      cm.EditorView.domEventHandlers({ blur: () => (this.#editing = false) }),
    ];
    // Sphinx would take "/" for its search box.
    parent.addEventListener("keydown", (event) => event.stopPropagation());
    parent.replaceChildren();
    this.#view = new cm.EditorView({ parent, doc: source, extensions });
  }

  /** @returns {string} */
  get source() {
    return this.#view.state.doc.toString();
  }

  /** Replace the text, as one step that Undo takes back. */
  set source(insert) {
    if (insert === this.source) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: cm.isolateHistory.of("full") });
  }
}
