/* exported render */

const SYNC_DELAY = 150; // milliseconds of rest before the kernel hears where the controls are
const GIVE_UP = 3000; // milliseconds after which a request may have been lost with its connection
const WAITING =
  "Waiting for the kernel. If no cell is running, choose Run ▸ Run All Cells to start again.";

/**
 * Show a player in a notebook, and fetch its frames from the kernel.
 * @param {{model: any, el: HTMLElement}} view
 */
function render({ model, el }) {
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

  return () => {
    model.off("msg:custom", receive);
    model.off("change:indices", follow);
    clearTimeout(pending);
    player.close();
  };
}
