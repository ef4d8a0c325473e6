// Python, in a worker, so that the page can end it. python.js is the other half.

const MOST_MEMORY = 2 ** 30; // bytes. Past this, Python raises MemoryError, and the tab lives.
const LIBRARIES = "/course";

/** @type {WebAssembly.Memory | undefined} */
let grownMemory;
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
  if (this.buffer.byteLength + pages * 2 ** 16 > MOST_MEMORY) throw new RangeError("Too large");
  grownMemory = this;
  return grow.call(this, pages);
};

/** @param {Record<string, {path: string, size: number}>} files With whole addresses as paths. */
async function loadPython(files) {
  const libraries = ["numpy.zip", "course.zip"];
  const large = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", ...libraries];
  const total = large.reduce((sum, name) => sum + files[name].size, 0);
  let [arrived, reported] = [0, 0];
  /** @param {string} name */
  async function download(name) {
    const response = await fetch(files[name].path);
    if (!response.ok || !response.body) throw new Error(`${name}: ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        const progress = Math.floor((20 * (arrived += chunk.length)) / total) / 20;
        if (progress > reported) postMessage({ progress: (reported = progress) });
        stream.enqueue(chunk);
      },
    });
    // Some hosts do not know this type, without which a browser will not compile as it downloads.
    const headers = { "Content-Type": "application/wasm" };
    return new Response(response.body.pipeThrough(counter), { headers });
  }
  // All at once, and Pyodide is handed those that it asks for.
  const downloads = Object.fromEntries(large.map((name) => [name, download(name)]));
  self.fetch = (address) => downloads[String(address).replace(/.*\//, "")];
  const zips = libraries.map(async (name) => (await downloads[name]).arrayBuffer());
  const [{ loadPyodide }, core] = await Promise.all([
    import(files["pyodide.js"].path),
    import(files["pyodide.asm.js"].path),
    ...Object.values(downloads),
  ]);
  const pyodide = await loadPyodide({
    indexURL: new URL(".", files["pyodide.js"].path).href,
    createPyodideModule: core.default,
  });
  for (const zip of zips) pyodide.unpackArchive(await zip, "zip", { extractDir: LIBRARIES });
  pyodide.FS.mkdirTree(`${LIBRARIES}/notebooks/exercises`);
  pyodide.FS.chdir(`${LIBRARIES}/notebooks/exercises`);
  pyodide.runPython(`import sys; sys.path.append("${LIBRARIES}"); import numpy.random`);
  return pyodide.pyimport("checking");
}

/** @type {{check(request: string, show: (text: string) => void): string}} */
let checking;
addEventListener("unhandledrejection", () => postMessage({ crashed: true }));
addEventListener("message", async ({ data }) => {
  if (data.files) {
    checking = await loadPython(data.files);
    postMessage({ ready: true });
  } else {
    const result = checking.check(data.request, (printed) => postMessage({ printed }));
    // WebAssembly never gives memory back, so a worker that has taken much is replaced.
    const bloated = (grownMemory?.buffer.byteLength ?? 0) > MOST_MEMORY / 2;
    postMessage({ result: JSON.parse(result), bloated });
  }
});
