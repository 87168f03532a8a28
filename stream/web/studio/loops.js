/** Offers the ranges that loop best, while Loop is the chosen edit. */

import { element, find } from "../page/dom.js";
import { asSeen, channel } from "./asking.js";
import { state, update, watch } from "./state.js";
/** @import { Clip } from "./clip.js" */

/** @typedef {{start_s: number, end_s: number, mismatch_m: number}} LoopPoints */

const SHOWN = 3;

export function mountLoops() {
  const [panel, blend] = [find("#loops", HTMLElement), find("input[name=blend_s]", HTMLInputElement)];
  let asked = 0;

  async function offer() {
    const [{ take, kind }, own] = [state, ++asked];
    panel.replaceChildren();
    panel.hidden = kind !== "loop";
    if (!take || panel.hidden || !blend.validity.valid) return;
    const request = { type: "loops", ...asSeen(take), person: take.person, blend_s: blend.valueAsNumber };
    const offers = await channel.ask(request).then(
      ({ loops }) => loops.slice(0, SHOWN).map((/** @type {LoopPoints} */ points) => button(points, take.clip)),
      ({ message }) => [element("p", { className: "help" }, message)],
    );
    if (own === asked) panel.replaceChildren(...offers);
  }

  blend.addEventListener("input", offer);
  watch(["kind", "take"], offer);
  watch(["range"], () => {
    for (const offered of panel.querySelectorAll("button")) offered.ariaPressed = String(offered.value === state.range?.join());
  });
}

/**
 * @param {LoopPoints} points
 * @param {Clip} clip
 */
function button({ start_s, end_s, mismatch_m }, clip) {
  /** @type {[number, number]} */
  const range = [clip.frameAt(start_s), clip.frameAt(end_s)];
  return element(
    "button",
    { type: "button", value: range.join(), onclick: () => update({ range, frame: range[0], change: null, preview: null }) },
    `${start_s.toFixed(2)}–${end_s.toFixed(2)} s`,
    element("small", {}, `ends ${(100 * mismatch_m).toFixed(1)} cm apart`),
  );
}
