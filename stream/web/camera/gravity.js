/** Which way is up for the camera, from the phone's own sense of gravity. */

import { find } from "../page/dom.js";
import { state, update } from "./state.js";

const LEAST_CHANGE = 0.004; // A quarter of a degree. A phone that stands still then states one up throughout.
const RAD_PER_DEG = Math.PI / 180;

export function mountGravity() {
  const button = find("#allow-level", HTMLButtonElement);
  /** @type {number[] | null} */
  let tilt_deg = null;

  // An orientation, unlike an acceleration, has the same signs in every browser and leaves out the hand's shaking.
  addEventListener("deviceorientation", ({ beta, gamma }) => {
    tilt_deg = beta === null || gamma === null ? null : [beta, gamma];
    button.hidden = true;
  });

  // Safari gives it only after a tap.
  const asking = /** @type {{requestPermission?: () => Promise<string>} | undefined} */ (/** @type {unknown} */ (window.DeviceOrientationEvent));
  button.hidden = !(asking?.requestPermission && navigator.maxTouchPoints);
  button.addEventListener("click", () => asking?.requestPermission?.().finally(() => (button.hidden = true)));

  /** Call it for each picture, since the screen may have turned or the camera changed. */
  return () => {
    const up = tilt_deg && state.facing ? upFor(tilt_deg, screen.orientation?.angle ?? 0, state.facing === "user") : null;
    const was = state.up;
    if (up && was ? Math.hypot(...up.map((part, axis) => part - was[axis])) > LEAST_CHANGE : up !== was) update({ up });
    return state.up;
  };
}

/**
 * @param {number[]} tilt_deg Beta and gamma.
 * @param {number} screen_deg How far the picture has been turned from the phone's natural way up.
 * @param {boolean} isFront
 */
function upFor(tilt_deg, screen_deg, isFront) {
  const [beta, gamma, turn] = [...tilt_deg, screen_deg].map((angle_deg) => angle_deg * RAD_PER_DEG);
  const [x, y, z] = [-Math.cos(beta) * Math.sin(gamma), Math.sin(beta), Math.cos(beta) * Math.cos(gamma)];
  const side = isFront ? -1 : 1; // The back camera looks along the screen's -Z, as our sensors do.
  return [side * (x * Math.cos(turn) - y * Math.sin(turn)), x * Math.sin(turn) + y * Math.cos(turn), side * z];
}
