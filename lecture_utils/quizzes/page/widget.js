/* exported renderQuiz */

/**
 * Show a quiz in a notebook, and have the kernel draw each variant.
 * @param {{model: any, el: HTMLElement}} view
 */
function renderQuiz({ model, el }) {
  const waiting =
    "Waiting for the kernel. If no cell is running, run the import at the top, and then this cell.";
  /** @type {Map<number, (reply: {card?: QuizCard, error?: string}) => void>} */
  const asked = new Map();
  /** @param {{request: number, card?: QuizCard, error?: string}} reply */
  const receive = (reply) => {
    asked.get(reply.request)?.(reply);
    asked.delete(reply.request);
  };
  model.on("msg:custom", receive);
  new Quiz(el, JSON.parse(model.get("start")), waiting, (number, turn) => {
    const request = Math.random(); // one widget may be shown twice
    tell(() => model.send({ request, number, turn }));
    return new Promise((resolve, reject) => {
      asked.set(request, ({ card, error }) => (card ? resolve(card) : reject(new Error(error))));
    });
  });
  const listeners = new AbortController();
  keepKeys(el, listeners.signal);
  return () => {
    listeners.abort();
    model.off("msg:custom", receive);
  };
}
