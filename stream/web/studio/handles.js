/** The handles on the figure: five that drag it by IK, and dots that choose a joint. */

import { nameOf } from "../client/nodes.js";
import { element, find } from "../page/dom.js";
import { state as stage } from "../page/state.js";
import { spoken } from "./elements.js";
import { changePose, keyPose } from "./posing.js";
import { state, update, watch } from "./state.js";

const HANDLES = { pelvis: "humanoid_root", left_hand: "l_radiocarpal", right_hand: "r_radiocarpal", left_foot: "l_talocrural", right_foot: "r_talocrural" };
const DOTS = ["vl1", "vt6", "skullbase", ...["l", "r"].flatMap((side) => ["hip", "knee", "shoulder", "elbow"].map((joint) => `${side}_${joint}`))];
const NUDGE_M = 0.02;
const SHIFT_NUDGE_M = 0.1;
const FARTHEST_M = 10; // What a key may hold.
const CLICK_PX = 3;
/** @type {Record<string, number[] | undefined>} Right, up and towards the viewer. */
const NUDGES = { ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0], ArrowUp: [0, 1, 0], ArrowDown: [0, -1, 0], PageUp: [0, 0, -1], PageDown: [0, 0, 1] };

/** @param {Runtime} runtime */
export function mountHandles(runtime) {
  const layer = find("#handles", HTMLElement);

  /** @param {string} name */
  function seenAt(name) {
    const joint = stage.humanoid?.joints.find((node) => nameOf(node) === name);
    return joint && runtime.viewMatrix().multMatrixPnt(joint.getCurrentTransform().multMatrixPnt(joint._vf.center));
  }

  /**
   * @param {string} handle
   * @param {number[] | undefined} from_m The move so far.
   * @param {number[]} by_m More, as the viewer sees it.
   */
  function move(handle, from_m, [x, y, z]) {
    const onStage = runtime.viewMatrix().inverse().multMatrixVec({ x, y, z }).multiply(1 / (state.model?.scale ?? 1));
    const sum_m = onStage.toGL().map((part_m, axis) => Math.max(-FARTHEST_M, Math.min(FARTHEST_M, part_m + (from_m?.[axis] ?? 0))));
    changePose("move_m", handle, sum_m.map((part_m) => Number(part_m.toFixed(4))));
  }

  /**
   * @param {string} handle
   * @param {string} joint
   */
  function draggable(handle, joint) {
    const button = element("button", { type: "button", className: `handle ${handle}`, ariaLabel: spoken(handle), title: spoken(handle) });
    /** @type {{x: number, y: number, m_per_px: number, from_m?: number[], hasMoved: boolean} | null} */
    let grip = null;
    button.addEventListener("pointerdown", ({ pointerId, clientX: x, clientY: y }) => {
      if (state.busy) return;
      const m_per_px = (-2 * (seenAt(joint)?.z ?? 0)) / (runtime.projectionMatrix()._11 * layer.clientHeight);
      grip = { x, y, m_per_px, from_m: state.change?.move_m[handle], hasMoved: false };
      button.setPointerCapture(pointerId);
      update({ joint });
    });
    button.addEventListener("pointermove", ({ clientX, clientY }) => {
      if (!grip) return;
      const [right_px, up_px] = [clientX - grip.x, grip.y - clientY];
      grip.hasMoved ||= Math.hypot(right_px, up_px) > CLICK_PX;
      if (grip.hasMoved) move(handle, grip.from_m, [right_px * grip.m_per_px, up_px * grip.m_per_px, 0]);
    });
    button.addEventListener("pointerup", () => grip?.hasMoved && keyPose());
    button.addEventListener("lostpointercapture", () => (grip = null));
    button.addEventListener("keydown", (event) => {
      const nudge = NUDGES[event.key];
      if (event.key === "Escape") grip = null;
      if (event.key === "Enter" && state.change) keyPose();
      if (!nudge) return;
      event.preventDefault();
      event.stopPropagation();
      move(handle, state.change?.move_m[handle], nudge.map((sign) => sign * (event.shiftKey ? SHIFT_NUDGE_M : NUDGE_M)));
    });
    return button;
  }

  const marks = [
    ...DOTS.map((joint) => {
      const onclick = () => update({ joint });
      return { joint, button: element("button", { type: "button", className: "dot", title: joint, tabIndex: -1, onclick }) };
    }),
    ...Object.entries(HANDLES).map(([handle, joint]) => ({ joint, button: draggable(handle, joint) })),
  ];
  layer.append(...marks.map(({ button }) => button));

  function place() {
    layer.hidden = state.tab !== "pose" || state.isPlaying || !state.take;
    if (layer.hidden) return;
    for (const { joint, button } of marks) {
      const seen = seenAt(joint);
      button.hidden = !seen || seen.z >= 0 || !state.model?.joints.includes(joint);
      button.classList.toggle("chosen", joint === state.joint);
      if (!seen) continue;
      const { x, y } = runtime.projectionMatrix().multFullMatrixPnt(seen);
      Object.assign(button.style, { left: `${50 * (1 + x)}%`, top: `${50 * (1 - y)}%` });
    }
  }

  const { exitFrame } = runtime;
  runtime.exitFrame = () => {
    exitFrame();
    place();
  };
  watch(["tab", "isPlaying", "take", "joint"], place);
}
