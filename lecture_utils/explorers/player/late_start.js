/* exported tell, widgetOf */
// Keep a widget working when JupyterLab is so busy that its parts arrive late.

const LOOK_FOR_VIEW = 1000; // milliseconds

/** @typedef {(view: {model: any, el: HTMLElement}) => () => void} Render */

// anywidget loads this script once for each widget, so these belong to one widget.
let rendered = false;
let endRescue = () => {};

/** @param {() => void} send */
function tell(send) {
  try {
    send();
  } catch {
    // The kernel has gone. The frames that have arrived still work, and the others are marked.
  }
}

/** @param {any} model */
function stillOf(model) {
  return `.lu-for-${model.get("name")}`;
}

/**
 * anywidget calls this when both the script and the model are there, however late that is.
 * @param {any} model
 * @param {Render} render
 */
function initialize(model, render) {
  // Not awaited: anywidget holds every message until this function has returned.
  hearTheKernel(model).catch(console.warn);

  // ipywidgets waits two seconds for a model, and then shows nothing for good.
  // So if our still picture is on the page and no view comes, put a view there ourselves.
  const timer = setInterval(() => {
    const still = document.querySelector(stillOf(model));
    if (rendered || still) clearInterval(timer);
    if (rendered || !still) return;
    const el = element("div");
    still.after(el);
    endRescue = render({ model, el });
  }, LOOK_FOR_VIEW);
  return () => clearInterval(timer);
}

/**
 * anywidget waits two seconds for a script, and then refuses every message from the kernel for
 * good. If it does, pass them to the handler of the ipywidgets class that it extends.
 * @param {any} model
 */
async function hearTheKernel(model) {
  const whole = await model.widget_manager.get_model(model.get("name"));
  try {
    await whole._handle_comm_msg({ content: { data: {} } });
  } catch {
    const base = Object.getPrototypeOf(whole.constructor).prototype;
    whole.comm.on_msg(base._handle_comm_msg.bind(whole));
    whole.comm.send({ method: "request_state" }); // whatever was refused in the meantime
  }
}

/**
 * Return what a script must export for anywidget.
 * @param {Render} draw
 */
function widgetOf(draw) {
  /** @type {Render} */
  const render = (view) => {
    rendered = true;
    endRescue();
    const close = draw(view);
    // A rule, since Jupyter may put the still picture on the page before the view or after it.
    document.head.append(element("style", {}, `${stillOf(view.model)} { display: none }`));
    return close;
  };
  return { render, initialize: (/** @type {any} */ { model }) => initialize(model, render) };
}
