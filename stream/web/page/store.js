/** A page's state in one object, and the views that watch it. */

/**
 * @template {object} State
 * @param {State} current
 */
export function createStore(current) {
  /** @type {{keys: (keyof State)[], draw: () => void}[]} */
  const views = [];
  return {
    state: /** @type {Readonly<State>} */ (current),

    /** @param {Partial<State>} changes */
    update(changes) {
      Object.assign(current, changes);
      for (const { keys, draw } of views) if (keys.some((key) => key in changes)) redraw(draw);
    },

    /**
     * Calls `draw` before the next paint, and again after any of `keys` is updated.
     * @param {(keyof State)[]} keys
     * @param {() => void} draw
     */
    watch(keys, draw) {
      views.push({ keys, draw });
      redraw(draw);
    },
  };
}

/** @type {Set<() => void>} */
const stale = new Set();

/**
 * X3DOM draws first in each animation frame, so waiting for one would show every pose a frame late. A hidden page
 * does wait, and so draws nothing until it is shown.
 * @param {() => void} draw
 */
function redraw(draw) {
  if (stale.has(draw)) return;
  stale.add(draw);
  const schedule = document.hidden ? requestAnimationFrame : queueMicrotask;
  schedule(() => {
    stale.delete(draw);
    draw();
  });
}
