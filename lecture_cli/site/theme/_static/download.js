// Hand a notebook to the reader as a file.

/**
 * @param {string} path
 * @param {string} text
 */
function saveNotebook(path, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  element("a", { href, download: path.replace(/.*\//, "") }).click();
}

// From a disk, a browser shows a link's file as text, and lets the page read nothing but scripts.
addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[download][href$='.ipynb']");
  if (location.protocol !== "file:" || !(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  const script = element("script", { src: `${link.href}.js` });
  script.onload = () => saveNotebook(decodeURI(link.href), Reflect.get(script, "notebook"));
  document.head.append(script);
});
