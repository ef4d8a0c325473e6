// Python, in a worker, so that the page can end it. python.js is the other half.

const MOST_MEMORY = 2 ** 30; // bytes. Past this, Python raises MemoryError, and the tab lives.
const LIBRARIES = "/course";
const PACKED = "pyodide.asm.wasm.bin"; // gzipped
const PY_TP_ITERNEXT = 63; // `__next__`, in Python's stable C interface
// The addresses of the types that can give far more items than memory holds.
const ENDLESS_ITERATORS = `
import itertools
names = "count cycle repeat product permutations combinations combinations_with_replacement"
types = [getattr(itertools, name) for name in names.split()]
types += map(type, [iter(range(1)), iter(range(2**64)), iter(int, 1)])
str([id(x) for x in types])
`;

const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
  if (this.buffer.byteLength + pages * 2 ** 16 > MOST_MEMORY) throw new RangeError("Too large");
  return grow.call(this, pages);
};

/** @param {Record<string, {path: string, size: number}>} files With whole addresses as paths. */
async function loadPython(files) {
  const libraries = ["numpy.zip", "course.zip"];
  const large = [PACKED, "python_stdlib.zip", "pyodide-lock.json", ...libraries];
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
    const body = response.body.pipeThrough(counter);
    const unpacked = name === PACKED ? body.pipeThrough(new DecompressionStream("gzip")) : body;
    return new Response(unpacked, { headers });
  }
  // All at once, and Pyodide is handed those that it asks for.
  const downloads = Object.fromEntries(large.map((name) => [name, download(name)]));
  downloads["pyodide.asm.wasm"] = downloads[PACKED];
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
  letItBeStopped(pyodide);
  const checking = pyodide.pyimport("checking");
  checking.warm_up();
  return { pyodide, check: checking.check };
}

/**
 * WebKit does not end a worker inside WebAssembly, and seldom in a short visit to JavaScript. It
 * does in a built-in function that may throw, so every loop calls one. Nothing is raised in
 * Python, so no `except` can keep a loop alive.
 * @param {any} pyodide
 */
function letItBeStopped(pyodide) {
  const mayEndHere = () => JSON.parse("0");
  // Python's own loops keep reading this for a signal, and 0 means that there is none.
  pyodide.setInterruptBuffer(Object.defineProperty({}, 0, { get: mayEndHere, set() {} }));
  // A loop in C, such as `sum(count())`, does not, but it asks an iterator for each item.
  const { _PyType_GetSlot, convertJsFunctionToWasm, wasmTable } = pyodide._module;
  for (const type of JSON.parse(pyodide.runPython(ENDLESS_ITERATORS))) {
    const slot = _PyType_GetSlot(type, PY_TP_ITERNEXT);
    const next = wasmTable.get(slot);
    const stoppable = (/** @type {number} */ iterator) => (mayEndHere(), next(iterator));
    wasmTable.set(slot, convertJsFunctionToWasm(stoppable, "pp"));
  }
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
