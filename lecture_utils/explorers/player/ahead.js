/* exported settingsAhead */

const LINE_REACH = 500; // steps along one control
const PLANE_REACH = 6; // steps each way, for a point that is dragged in two directions

/**
 * List the settings that the reader may reach next, the likeliest first: this one, the others
 * along each control, and those around a point in the plane.
 * @param {Indices} indices
 * @param {number[]} counts The number of values of each control.
 * @param {number} active The control that was moved last.
 * @param {number[]} plane The two controls that one drag moves, or none.
 * @returns {Generator<Indices>}
 */
function* settingsAhead(indices, counts, active, plane) {
  /** @param {...[control: number, steps: number]} moves */
  function* moved(...moves) {
    const setting = [...indices];
    for (const [control, steps] of moves) setting[control] += steps;
    if (setting.every((index, control) => index >= 0 && index < counts[control])) yield setting;
  }

  /** @type {(control: number, from: number, to: number) => Generator<Indices>} */
  function* line(control, from, to) {
    for (let steps = from; steps <= Math.min(to, counts[control]); steps++) {
      yield* moved([control, steps]);
      yield* moved([control, -steps]);
    }
  }

  yield indices;
  if (!counts.length) return;
  const others = [...counts.keys()].filter((control) => control !== active);
  // Another control may start a new simulation, which must not hold up the one in hand.
  yield* line(active, 1, LINE_REACH);
  for (let ring = 1; plane.length && ring <= PLANE_REACH; ring++) {
    for (let along = -ring; along < ring; along++) {
      yield* moved([plane[0], along], [plane[1], -ring]);
      yield* moved([plane[0], ring], [plane[1], along]);
      yield* moved([plane[0], -along], [plane[1], ring]);
      yield* moved([plane[0], -ring], [plane[1], -along]);
    }
  }
  for (const control of others) yield* line(control, 1, 1);
  for (const control of others) yield* line(control, 2, LINE_REACH);
}
