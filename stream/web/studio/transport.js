/** Playing, stepping and choosing a range. */

import { clock, find, isTaken, setText } from "../page/dom.js";
import { seek } from "./actions.js";
import { onClick } from "./elements.js";
import { state, update, watch } from "./state.js";

const LEAP_FRAMES = 10;
/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/**
 * Moves one end of the range. If it passes the other, that one goes back to the take's own end.
 * @param {number} end 0 or 1.
 * @param {number} frame
 */
export function setRangeEnd(end, frame) {
  const last = state.take?.clip.last ?? 0;
  const [first, final] = state.range ?? [0, last];
  /** @type {[number, number]} */
  const range = end ? [first < frame ? first : 0, frame] : [frame, final > frame ? final : last];
  update({ range: range[0] < range[1] && range[1] - range[0] < last ? range : null });
}

export function mountTransport() {
  const [speed, time, count] = [find("#speed", HTMLSelectElement), find("#time", HTMLElement), find("#frame", HTMLElement)];
  const ends = ["#range-start", "#range-end"].map((selector) => find(selector, HTMLInputElement));
  const play = onClick("#play", toggle);
  const repeat = onClick("#repeat", () => void (repeat.ariaPressed = String(repeat.ariaPressed !== "true")));
  const whole = onClick("#whole", () => update({ range: null }));
  onClick("#rewind", () => seek(0));
  onClick("#back", () => seek(state.frame - 1));
  onClick("#forward", () => seek(state.frame + 1));
  ["#mark-in", "#mark-out"].forEach((selector, end) => onClick(selector, () => setRangeEnd(end, Math.round(state.frame))));
  ends.forEach((input, end) =>
    input.addEventListener("change", () => setRangeEnd(end, state.take?.clip.frameAt(input.valueAsNumber || 0) ?? 0)),
  );

  // On the document, so that the view's own keys, on the window, get the arrows only while the stage has the focus.
  document.addEventListener("keydown", (event) => {
    const [step, target] = [STEPS[event.key], /** @type {Element} */ (event.target)];
    if (isTaken(event) || !state.take) return;
    if (event.key === " " && !target.matches("button, a, input")) toggle();
    else if (step && target.id !== "stage") seek(state.frame + step * (event.shiftKey ? LEAP_FRAMES : 1));
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  let request = 0;
  function toggle() {
    if (state.isPlaying || !state.take) return seek(state.frame);
    const [first, last] = state.range ?? [0, state.take.clip.last];
    update({ isPlaying: true, frame: state.frame < first || state.frame >= last ? first : state.frame, change: null, preview: null });
    cancelAnimationFrame(request);
    advance(performance.now());
  }

  /** @param {number} before_ms */
  function advance(before_ms) {
    request = requestAnimationFrame(() => {
      if (!state.isPlaying || !state.take) return;
      const [now_ms, { clip }] = [performance.now(), state.take];
      const [first, last] = state.range ?? [0, clip.last];
      const frame = state.frame + ((now_ms - before_ms) / 1000) * clip.rate_hz * Number(speed.value);
      if (frame >= last && repeat.ariaPressed !== "true") return seek(last);
      update({ frame: frame < last ? frame : first + ((frame - first) % (last - first) || 0) });
      advance(now_ms);
    });
  }

  watch(["isPlaying"], () => {
    play.ariaLabel = state.isPlaying ? "Pause" : "Play";
    find("use", SVGElement, play).setAttribute("href", state.isPlaying ? "#icon-pause" : "#icon-play");
  });
  watch(["frame", "take"], () => {
    const clip = state.take?.clip;
    setText(time, clock(clip?.time_s(state.frame) ?? 0));
    setText(count, clip ? `Frame ${Math.floor(state.frame)} of ${clip.last}` : "");
  });
  watch(["range", "take"], () => {
    const clip = state.take?.clip;
    ends.forEach((input, end) => (input.value = clip?.time_s((state.range ?? [0, clip.last])[end]).toFixed(2) ?? ""));
    whole.disabled = !state.range;
  });
}
