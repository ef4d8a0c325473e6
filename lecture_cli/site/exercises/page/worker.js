// Python, in a worker, so that the page can end it. python.js is the other half.

const MOST_MEMORY = 2 ** 30; // bytes. Past this, Python raises MemoryError, and the tab lives.
const LIBRARIES = "/course";

const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
  if (this.buffer.byteLength + pages * 2 ** 16 > MOST_MEMORY) throw new RangeError("Too large");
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
  pyodide.runPython(`import sys; sys.path.append("${LIBRARIES}"); sys.dont_write_bytecode = True`);
  const checking = pyodide.pyimport("checking");
  checking.warm_up();
  return { pyodide, check: checking.check };
}

/**
 * All that an answer can change, but for Python's memory: its files, and the C code it has loaded.
 * @param {any} pyodide
 */
function outsideMemory({ FS, _module }) {
  /** @type {(node: any) => unknown} */
  const tree = (node) =>
    FS.isDir(node.mode)
      ? Object.entries(node.contents).map(([name, inner]) => [name, tree(inner)])
      : [node.id, node.usedBytes, node.mtime];
  const folders = [LIBRARIES, "/tmp", "/home"].map((path) => tree(FS.lookupPath(path).node));
  const open = FS.streams.filter(Boolean).length;
  const loaded = Object.keys(_module.LDSO.loadedLibsByName);
  return JSON.stringify([folders, FS.readdir("/"), FS.cwd(), open, loaded]);
}

/**
 * Each check starts from a copy of the memory as it was at first, so nothing of an earlier check
 * still acts. Where that cannot undo a check, the page is told to replace this worker.
 * @param {{pyodide: any, check: Function}} python
 */
function checker({ pyodide, check }) {
  const [memory, outside] = [pyodide._module.HEAPU8.slice(), outsideMemory(pyodide)];
  return (/** @type {string} */ request) => {
    // New each time. Pyodide remembers an object that it has seen, but the memory forgets it.
    const show = (/** @type {string} */ printed) => postMessage({ printed });
    const reach = (/** @type {string} */ reached) => postMessage({ reached });
    const result = JSON.parse(check(request, show, reach));
    // WebAssembly never gives memory back.
    const bloated = pyodide._module.HEAPU8.length > MOST_MEMORY / 2;
    const spent = bloated || outsideMemory(pyodide) !== outside;
    postMessage({ result, spent });
    if (spent) return;
    pyodide._module.HEAPU8.set(memory);
    pyodide._module.HEAPU8.fill(0, memory.length);
  };
}

/** @type {(request: string) => void} */
let answer;
addEventListener("unhandledrejection", () => postMessage({ crashed: true }));
addEventListener("message", async ({ data }) => {
  if (data.files) {
    answer = checker(await loadPython(data.files));
    postMessage({ ready: true });
  } else answer(data.request);
});
