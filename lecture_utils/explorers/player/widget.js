/* exported initialize, render */

const SYNC_DELAY = 150; // milliseconds of rest before the kernel hears where the controls are
const GIVE_UP = 3000; // milliseconds after which a request may have been lost with its connection
const LOOK_FOR_VIEW = 1000; // milliseconds
const WAITING =
  "Waiting for the kernel. If no cell is running, choose Run ▸ Run All Cells to start again.";

// anywidget loads this script once for each widget, so these belong to one explorer.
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
 * @param {{model: any}} widget
 */
function initialize({ model }) {
  // Not awaited: anywidget holds every message until this function has returned.
  hearTheKernel(model).catch(console.warn);

  // ipywidgets waits two seconds for a model, and then shows nothing for good.
  // So if our still picture is on the page and no view comes, put a player there ourselves.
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
 * Show a player in a notebook, and fetch its frames from the kernel. anywidget calls this.
 * @param {{model: any, el: HTMLElement}} view
 */
function render({ model, el }) {
  rendered = true;
  endRescue();
  const view = Math.random(); // one widget may be shown twice, and each view holds its own frames
  let readAhead = true;
  let patience = GIVE_UP;
  let pending = 0; // the timer of a request that has had no reply
  let syncTimer = 0;

  /** @type {Player} */
  const player = new Player(el, JSON.parse(model.get("spec")), {
    waiting: WAITING,
    need(settings, missing) {
      if (pending || !(missing || readAhead)) return;
      pending = setTimeout(() => {
        pending = 0;
        patience = Math.min(2 * patience, 5 * GIVE_UP); // a busy kernel will answer them all
        if (player.stale) player.set(player.indices); // which asks again
      }, patience);
      // After the picture is on the screen: a message sets JupyterLab to work.
      const request = { view, settings, have: player.painter.pieces.length, narrow: player.narrow };
      setTimeout(() => tell(() => model.send(request)));
    },
    moved(indices) {
      clearTimeout(syncTimer);
      syncTimer = setTimeout(() => {
        model.set("indices", indices);
        tell(() => model.save_changes());
      }, SYNC_DELAY);
    },
  });

  /** @param {{view: number, batch: string, slow: boolean}} reply */
  function receive(reply) {
    if (reply.view !== view) return;
    clearTimeout(pending);
    [pending, patience] = [0, GIVE_UP];
    readAhead &&= !reply.slow;
    player.add(JSON.parse(reply.batch));
  }
  const follow = () => player.set(model.get("indices"));
  model.on("msg:custom", receive);
  model.on("change:indices", follow);
  follow();
  // A rule, since Jupyter may put the still picture on the page before the player or after it.
  document.head.append(element("style", {}, `${stillOf(model)} { display: none }`));

  return () => {
    model.off("msg:custom", receive);
    model.off("change:indices", follow);
    clearTimeout(pending);
    player.close();
  };
}
