/** The timeline: scrubbing, zooming and dragging out a range. Its lanes are drawn again only when they change. */

import { clock, find, setText } from "../page/dom.js";
import { seek } from "./actions.js";
import { onClick } from "./elements.js";
import { drawLanes, lanesOf } from "./lanes.js";
import { state, update, watch } from "./state.js";
import { setRangeEnd } from "./transport.js";

const FEWEST_FRAMES = 10;
const ZOOM_PER_PX = 0.002;
const NEAR_KEY_PX = 6;

export function mountTimeline() {
  const [track, canvas] = [find("#track", HTMLElement), find("#lanes", HTMLCanvasElement)];
  const [playhead, range] = [find("#playhead", HTMLElement), find("#range", HTMLElement)];
  const [joint, readings] = [find("#joint", HTMLSelectElement), document.querySelectorAll("#angles b")];
  let view = { first: 0, span: 1 };
  /** @type {Float32Array[]} */
  let curves = [];
  let lanes = lanesOf(null);
  let shown = "";
  /** @type {((frame: number) => void) | null} */
  let drag = null;

  /** @param {MouseEvent} event */
  const frameUnder = ({ clientX }) => view.first + ((clientX - track.getBoundingClientRect().left) / track.clientWidth) * view.span;
  /** @param {number} frame */
  const share = (frame) => `${(100 * (frame - view.first)) / view.span}%`;

  /**
   * @param {number} first
   * @param {number} span
   */
  function look(first, span) {
    const last = Math.max(1, state.take?.clip.last ?? 1);
    const fitting = Math.min(last, span);
    view = { first: Math.max(0, Math.min(last - fitting, first)), span: fitting };
    drawLanes(canvas, state.take, lanes, curves, view);
    placeMarks();
  }

  /**
   * @param {number} factor
   * @param {number} about The frame that stays where it is.
   */
  function zoom(factor, about) {
    const span = Math.max(FEWEST_FRAMES, view.span * factor);
    look(about - ((about - view.first) * span) / view.span, span);
  }

  function placeMarks() {
    playhead.style.translate = share(state.frame);
    range.hidden = !state.range;
    if (state.range) Object.assign(range.style, { left: share(state.range[0]), right: `calc(100% - ${share(state.range[1])})` });
    const frame = Math.floor(state.frame);
    track.ariaValueNow = String(frame);
    track.ariaValueText = `${clock(state.take?.clip.time_s(frame) ?? 0)}, frame ${frame}`;
    readings.forEach((reading, axis) => setText(reading, curves[axis] ? `${Math.round(curves[axis][frame])}°` : "–"));
  }

  /** @param {PointerEvent} event */
  function dragTo(event) {
    const clip = state.take?.clip;
    if (!clip || !drag) return;
    const frame = frameUnder(event);
    const near = (/** @type {number} */ key) => (Math.abs(key - frame) / view.span) * track.clientWidth < NEAR_KEY_PX;
    drag(state.take?.keys_s.map((time_s) => clip.frameAt(time_s)).find(near) ?? clip.frameAt(clip.time_s(frame)));
  }

  track.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const { end } = /** @type {HTMLElement} */ (event.target).dataset;
    const from = state.take?.clip.frameAt(state.take.clip.time_s(frameUnder(event))) ?? 0;
    drag = (frame) => {
      if (end) setRangeEnd(Number(end), frame);
      else if (event.shiftKey) update({ range: frame === from ? null : [Math.min(from, frame), Math.max(from, frame)] });
      seek(frame);
    };
    track.setPointerCapture(event.pointerId);
    dragTo(event);
  });
  track.addEventListener("pointermove", dragTo);
  track.addEventListener("lostpointercapture", () => (drag = null));
  track.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) look(view.first + (event.deltaX / track.clientWidth) * view.span, view.span);
      else zoom(Math.exp(ZOOM_PER_PX * event.deltaY), frameUnder(event));
    },
    { passive: false },
  );
  onClick("#zoom-in", () => zoom(0.5, state.frame));
  onClick("#zoom-out", () => zoom(2, state.frame));
  joint.addEventListener("change", () => update({ joint: joint.value }));
  new ResizeObserver(() => look(view.first, view.span)).observe(track);

  watch(["model"], () => {
    const names = state.model?.joints ?? [];
    joint.replaceChildren(...names.map((name) => new Option(name)));
    if (names.length) update({ joint: names.includes(state.joint) ? state.joint : names[0] });
  });
  watch(["take", "joint"], () => {
    const { take, model } = state;
    const index = model?.hello.skeleton.names.indexOf(state.joint) ?? -1;
    [curves, joint.value] = [take && index >= 0 ? take.clip.angles_deg(index) : [], state.joint];
    lanes = lanesOf(take);
    find("#bar-names", HTMLElement).replaceChildren(...lanes.map(({ label }) => Object.assign(document.createElement("p"), { textContent: label })));
    find("#timeline", HTMLElement).style.setProperty("--lanes", String(lanes.length));
    track.ariaValueMax = String(take?.clip.last ?? 0);
    const now = `${take?.name} ${take?.clip.last}`;
    look(view.first, now === shown ? view.span : Infinity);
    shown = now;
  });
  watch(["range"], placeMarks);
  watch(["frame"], () => {
    const isOutside = state.frame < view.first || state.frame > view.first + view.span;
    if (isOutside) look(state.frame - view.span * (state.frame < view.first ? 0.9 : 0.1), view.span);
    else placeMarks();
  });
}
