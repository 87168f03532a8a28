/**
 * Plays poses that come over a network, or seldom, at an even pace, a little behind the newest.
 *
 * How far behind follows the worst lateness of the last seconds. The playhead gets there by running slightly fast or
 * slow, so it never goes back. If the poses run out, it waits at the last.
 */

/** @import { Pose } from "./protocol.js" */

const MEMORY_S = 5;
const [MARGIN_S, FIRST_MARGIN_S, WARMING_S] = [0.015, 0.08, 1]; // At first, little is known of the network.
const MOST_BUFFER_S = 0.5;
const [STEERING_PER_S, GENTLE, HURRIED, FAR_BEHIND_S] = [0.6, 0.04, 0.25, 0.25]; // Shares of the true speed.
const [JUMP_S, USUAL_STEP_S] = [1, 1 / 60];

export class Playout {
  /** @type {Pose[]} The first is the last one that the playhead has passed. */
  #queue = [];
  /** @type {{at_s: number, lag_s: number}[]} How far behind the playhead had to be, not to run out before each pose. */
  #lags = [];
  #head_s = NaN;
  #drawn_s = NaN;
  #began_s = NaN;
  #isDirty = false;
  #mostBuffer_s;

  /** @param {number} mostBuffer_s The most lateness to wait for. */
  constructor(mostBuffer_s = MOST_BUFFER_S) {
    this.#mostBuffer_s = mostBuffer_s;
  }

  get isIdle() {
    return this.#queue.length < 2 && !this.#isDirty;
  }

  /**
   * @param {Pose} pose
   * @param {number} now_s
   */
  add(pose, now_s) {
    const newest = this.#queue.at(-1);
    this.#isDirty = true;
    if (!newest || !(Math.abs(pose.time_s - newest.time_s - JUMP_S / 2) <= JUMP_S / 2)) {
      // The first pose may be an old one, and one after a pause has nothing to follow on from.
      [this.#queue, this.#lags, this.#head_s, this.#began_s] = [[pose], [], pose.time_s, now_s];
    } else if (pose.time_s === newest.time_s) {
      this.#queue[this.#queue.length - 1] = pose;
    } else {
      this.#queue.push(pose);
      this.#lags = [...this.#lags.filter(({ at_s }) => at_s > now_s - MEMORY_S), { at_s: now_s, lag_s: now_s - newest.time_s }];
      while (pose.time_s - this.#queue[1].time_s > 2 * JUMP_S) this.#queue.shift(); // A hidden page draws nothing.
    }
  }

  /**
   * @param {number} now_s
   * @returns {Pose | null} Null if there is nothing new to draw.
   */
  draw(now_s) {
    // After running out it goes on from where it waited, and makes up the time slowly.
    const [queue, was_s, step_s] = [this.#queue, this.#head_s, now_s - this.#drawn_s || USUAL_STEP_S];
    if (this.#lags.length) {
      const lags_s = this.#lags.map(({ lag_s }) => lag_s);
      const margin_s = now_s - this.#began_s < WARMING_S ? FIRST_MARGIN_S : MARGIN_S;
      const wanted_s = now_s - Math.min(Math.max(...lags_s) + margin_s, Math.min(...lags_s) + this.#mostBuffer_s);
      const behind_s = wanted_s - was_s - step_s;
      const most = behind_s > FAR_BEHIND_S ? HURRIED : GENTLE;
      const isStarting = was_s === queue[0].time_s && now_s - this.#began_s < WARMING_S;
      const steered_s = was_s + step_s * (1 + Math.max(-GENTLE, Math.min(most, STEERING_PER_S * behind_s)));
      const head_s = isStarting || behind_s > JUMP_S ? wanted_s : steered_s;
      this.#head_s = Math.max(was_s, queue[0].time_s, Math.min(head_s, queue[queue.length - 1].time_s));
    }
    while (queue.length > 1 && queue[1].time_s <= this.#head_s) queue.shift();
    this.#drawn_s = queue.length > 1 ? now_s : NaN;
    const isNew = this.#head_s > was_s || (this.#isDirty && queue.length === 1);
    this.#isDirty = false;
    return !isNew ? null : queue.length > 1 ? between(queue[0], queue[1], this.#head_s) : queue[0];
  }
}

/**
 * @param {Pose} before
 * @param {Pose} after
 * @param {number} time_s
 * @returns {Pose}
 */
function between(before, after, time_s) {
  const share = before.mirrored === after.mirrored ? (time_s - before.time_s) / (after.time_s - before.time_s) : 0;
  /** @type {(from: Float32Array, to: Float32Array) => Float32Array} */
  const mixed = (from, to) => from.map((part, at) => part + share * (to[at] - part));
  return {
    ...before,
    time_s,
    translation_m: mixed(before.translation_m, after.translation_m),
    rotations: mixedTurns(before.rotations, after.rotations, share),
    expressions: before.expressions && mixed(before.expressions, after.expressions ?? before.expressions),
  };
}

/**
 * @param {Float32Array | Int16Array} from Quaternions in a row, all of one length.
 * @param {Float32Array | Int16Array} to
 * @param {number} share
 */
export function mixedTurns(from, to, share) {
  const turns = new Float32Array(from.length);
  for (let at = 0; at < from.length; at += 4) {
    const axes = [at, at + 1, at + 2, at + 3];
    const side = axes.reduce((sum, axis) => sum + from[axis] * to[axis], 0) < 0 ? -1 : 1;
    const mixed = axes.map((axis) => (1 - share) * from[axis] + share * side * to[axis]);
    const length = Math.hypot(...mixed);
    turns.set(mixed.map((part) => part / length), at);
  }
  return turns;
}
