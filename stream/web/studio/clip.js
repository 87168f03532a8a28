/** All of a take's frames, held in the page so that scrubbing never waits for the server. */

import { mixedTurns } from "../client/playout.js";
import { CONTACTS } from "../client/protocol.js";
/** @import { Pose } from "../client/protocol.js" */
/** @import { Answer } from "./channel.js" */

/** Each flag's bit, by name. */
export const FLAGS = Object.fromEntries(["measured", ...CONTACTS, "cut", "camera", "tilt", "unsure"].map((name, bit) => [name, 1 << bit]));
const FULL_TURN = 32767;
const FULL_WEIGHT = 255;

export class Clip {
  #travel_m;
  #turns;
  #weights;
  #joints;

  /** @param {Answer} answer */
  constructor({ frames, joints, duration_s, payload: { buffer, byteOffset } }) {
    /** @type {number} */
    this.last = frames - 1;
    /** @type {number} */
    this.duration_s = duration_s;
    this.rate_hz = this.last / duration_s || 30;
    this.#joints = joints;
    this.#travel_m = new Float32Array(buffer, byteOffset, 3 * frames);
    this.#turns = new Int16Array(buffer, byteOffset + 12 * frames, 4 * joints * frames);
    this.flags = new Uint16Array(buffer, this.#turns.byteOffset + this.#turns.byteLength, frames);
    this.#weights = new Uint8Array(buffer, this.flags.byteOffset + this.flags.byteLength);
  }

  /** @param {number} frame */
  time_s(frame) {
    return frame / this.rate_hz;
  }

  /** @param {number} time_s */
  frameAt(time_s) {
    return Math.max(0, Math.min(this.last, Math.round(time_s * this.rate_hz)));
  }

  /**
   * @param {number} frame It may lie between two.
   * @returns {Pose}
   */
  pose(frame) {
    const before = Math.min(this.last, Math.floor(frame));
    const [after, share, size] = [Math.min(this.last, before + 1), frame % 1, 4 * this.#joints];
    const [from, to] = [before, after].map((row) => this.#turns.subarray(row * size, (row + 1) * size));
    const rotations = mixedTurns(from, to, share);
    const travel_m = (/** @type {number} */ axis) =>
      (1 - share) * this.#travel_m[3 * before + axis] + share * this.#travel_m[3 * after + axis];
    const count = this.#weights.length / this.flags.length;
    const weights = this.#weights.subarray(before * count, (before + 1) * count);
    const [measured, ...all_contacts] = ["measured", ...CONTACTS].map((name) => Boolean(this.flags[before] & FLAGS[name]));
    return {
      type: "pose",
      frame: before,
      time_s: this.time_s(frame),
      measured,
      contacts: all_contacts.slice(0, 2),
      all_contacts,
      mirrored: false,
      translation_m: Float32Array.from([0, 1, 2], travel_m),
      rotations,
      expressions: count ? Float32Array.from(weights, (weight) => weight / FULL_WEIGHT) : null,
    };
  }

  /**
   * @param {number} joint
   * @returns {Float32Array[]} For X, Y and Z, the joint's rotation vector at each frame.
   */
  angles_deg(joint) {
    const curves = [0, 1, 2].map(() => new Float32Array(this.last + 1));
    for (let frame = 0; frame <= this.last; frame++) {
      const at = 4 * (frame * this.#joints + joint);
      const [sine, cosine] = [Math.hypot(this.#turns[at], this.#turns[at + 1], this.#turns[at + 2]), this.#turns[at + 3]];
      const gain = ((360 / Math.PI) * Math.atan2(sine, Math.abs(cosine))) / (sine || FULL_TURN);
      for (let axis = 0; axis < 3; axis++) curves[axis][frame] = this.#turns[at + axis] * (cosine < 0 ? -gain : gain);
    }
    return curves;
  }
}
