/** Turning the chosen joint, and keying a change of pose. */

import { find, setText } from "../page/dom.js";
import { edit, preview } from "./actions.js";
import { onClick } from "./elements.js";
import { state, update, watch } from "./state.js";
/** @import { Change } from "./state.js" */

/**
 * @param {keyof Change} field
 * @param {string} name
 * @param {number[]} amounts
 */
export function changePose(field, name, amounts) {
  if (state.busy) return; // The last change is still being keyed, and would be counted twice.
  const change = state.change ?? { move_m: {}, turn_deg: {} };
  preview({ ...change, [field]: { ...change[field], [name]: amounts } });
}

function dropChange() {
  update({ change: null, preview: null });
}

export async function keyPose() {
  const { take, change, frame, range } = state;
  if (!take) return;
  const isRanged = find("#over-range", HTMLInputElement).checked;
  if (isRanged && !(range && range[0] <= frame && frame <= range[1])) {
    return update({ toast: { text: "Choose a range around this frame first, or key the pose as a key frame.", isProblem: true } });
  }
  const [start_s, end_s] = isRanged && range ? range.map((end) => take.clip.time_s(end)) : [];
  await edit("key", { time_s: take.clip.time_s(Math.round(frame)), ...change, start_s, end_s });
}

export function mountPosing() {
  const sliders = [...find("#turns", HTMLElement).querySelectorAll("input")];
  const readings = document.querySelectorAll("#turns output");
  const reset = onClick("#drop-change", dropChange);
  onClick("#key", keyPose);
  for (const slider of sliders) {
    slider.addEventListener("input", () => changePose("turn_deg", state.joint, sliders.map(({ valueAsNumber }) => valueAsNumber)));
    slider.addEventListener("keydown", ({ key }) => key === "Enter" && keyPose());
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && dropChange());

  watch(["joint", "change"], () => {
    const turn_deg = state.change?.turn_deg[state.joint] ?? [0, 0, 0];
    sliders.forEach((slider, axis) => (slider.valueAsNumber = turn_deg[axis]));
    readings.forEach((reading, axis) => setText(reading, `${turn_deg[axis]}°`));
    setText(find("#turned", HTMLElement), state.joint);
    reset.disabled = !state.change;
  });
}
