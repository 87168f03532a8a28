/** What the view should hold: the whole figure, its upper body or its face. */

/** @import { Humanoid } from "../client/humanoid.js" */
/** @import { Skeleton } from "../client/protocol.js" */
/** @import { Actor } from "./actor.js" */

/**
 * @typedef {object} Shot
 * @property {number} distance_m
 * @property {number} pitch_rad
 * @property {number} leash How far the subject may stray before the view follows, as a share of the distance.
 * @property {number} [settling] The share of the way up or down to the subject that the view goes at each pose anyway.
 * @property {(actor: Actor) => Vector | undefined} subject
 */

const SKULL_HEIGHT_M = 1.6; // Of the figure that the lengths below suit.
const WHOLE = { distance_m: 4.4, height_m: 0.98, pitch_rad: 0.14, leash: 0.12, settling: 0.1 };
/** @type {Record<string, {distance_m: number, above_skull_m: number, leash: number} | undefined>} */
const CLOSE = {
  upper: { distance_m: 1.75, above_skull_m: -0.2, leash: 0.06 },
  face: { distance_m: 0.72, above_skull_m: 0.01, leash: 0.04 },
};
const HIGHEST_ROOT_M = 0.3; // Above the middle of the view, which keeps still for a jump but follows a climb.
const CROWN_M = 0.15; // Above the skull's base.
const LARGEST_HEAD = 2.5;
const RADII_AWAY = 3.8; // Fits a ball into the field of view, with a margin.

/**
 * Call it while the figure is at rest, since it measures it.
 * @param {Skeleton} skeleton
 * @param {Humanoid} humanoid
 * @returns {(framing: string) => Shot}
 */
export function shotsOf({ names, centers_m }, humanoid) {
  const head = ["skullbase", "vc4", "l_shoulder"].find((name) => names.includes(name));
  const head_m = head ? centers_m[names.indexOf(head)][1] : 0;
  if (!head || !names.includes("l_hip") || head_m <= 0) return () => byBounds(humanoid);
  const size = head_m / SKULL_HEIGHT_M + (head === "skullbase" ? 0 : 0.08);
  // A cartoon's large head needs more room.
  const crown_m = Math.min(humanoid.node.getVolume().max.y - head_m, LARGEST_HEAD * CROWN_M * size);
  const extra_m = Math.max(0, crown_m - CROWN_M * size);
  return (framing) => {
    const close = CLOSE[framing];
    /** @param {Actor} actor */
    const subject = ({ puppet, level }) => {
      const at = puppet.position(close ? head : names[0]);
      if (!at) return undefined;
      const whole_m = Math.max(level.height_m + size * WHOLE.height_m, at.y - size * HIGHEST_ROOT_M);
      return { x: at.x, y: extra_m / 2 + (close ? at.y + size * close.above_skull_m : whole_m), z: at.z };
    };
    const { distance_m, leash } = close ?? WHOLE;
    const { pitch_rad, settling } = close ? { pitch_rad: 0.02, settling: 0 } : WHOLE;
    return { distance_m: size * distance_m + RADII_AWAY * extra_m, pitch_rad, leash, settling, subject };
  };
}

/**
 * For part of a body, such as a head or a hand, of any size and anywhere.
 * @param {Humanoid} humanoid
 * @returns {Shot}
 */
function byBounds({ node }) {
  const { min, max } = node.getVolume();
  /** @param {Actor} actor */
  const subject = ({ humanoid }) => {
    const volume = humanoid.node.getVolume();
    return volume.isValid() ? volume.min.add(volume.max).multiply(0.5) : undefined;
  };
  return { distance_m: (RADII_AWAY * max.subtract(min).length()) / 2 || WHOLE.distance_m, pitch_rad: 0.02, leash: 0.05, subject };
}
