/** Plays an HAnimMotion: angles in degrees, applied in the order written, and positions as joints' translations. */

import { setField } from "./nodes.js";

/**
 * @typedef {{axis: "x" | "y" | "z", column: number}} Channel
 * @typedef {{joint: X3DNode, turns: Channel[], moves: Channel[]}} Track
 */

/** @type {WeakMap<X3DNode, Set<X3DNode>>} */
const clocks = new WeakMap();

/**
 * A TimeSensor that a motion's `cycleTime` starts takes its fraction from the motion, so it also follows pauses and seeks.
 * @param {X3DNode} motion
 * @param {X3DNode} sensor
 */
export function tieClock(motion, sensor) {
  clocks.set(motion, (clocks.get(motion) ?? new Set()).add(sensor));
  sensor.tick = () => false;
}

export class MotionPlayer {
  #node;
  #joints;
  /** @type {Track[]} */
  #tracks = [];
  #columns = 0;
  #arrangement = "";
  /** Between frames while playing. */
  #frame = 0;
  /** @type {number | null} The `frameIndex` that we last set. Any other value is somebody's seek. */
  #index = null;
  #time_s = NaN;

  /**
   * @param {X3DNode} node
   * @param {X3DNode[]} joints
   */
  constructor(node, joints) {
    this.#node = node;
    this.#joints = joints;
  }

  /** @param {number} time_s */
  tick(time_s) {
    const fields = this.#node._vf;
    this.#readArrangement();
    const elapsed_s = time_s - this.#time_s || 0;
    this.#time_s = time_s;
    const count = Math.floor(fields.values.length / this.#columns);
    if (!(count >= 1 && this.#columns)) return;
    // The standard lets `startFrame` follow `endFrame`.
    const ends = [fields.startFrame, fields.endFrame > 0 ? fields.endFrame : count - 1];
    const [first, last] = [Math.min(...ends), Math.max(...ends)].map((end) => Math.max(0, Math.min(end, count - 1)));

    const isNew = this.#index === null;
    const isSought = fields.frameIndex !== this.#index;
    const step = Number(fields.next) - Number(fields.previous);
    fields.next = fields.previous = false;
    let frame = isSought || step ? Math.max(first, fields.frameIndex) + step : this.#frame;
    if (fields.enabled && fields.frameDuration > 0) frame += (fields.frameIncrement * elapsed_s) / fields.frameDuration;
    const span = last - first + 1;
    if (fields.loop || step) frame = first + ((((frame - first) % span) + span) % span);
    else frame = Math.max(first, Math.min(last, frame));

    const isDue = isNew ? fields.enabled : isSought || frame !== this.#frame;
    [this.#frame, this.#index] = [frame, Math.floor(frame)];
    if (fields.frameIndex !== this.#index) this.#node.postMessage("frameIndex", this.#index);
    // The last frame is held, not blended into the first: a walk would slide back across the floor.
    if (!isDue) return;
    this.#show(this.#index, Math.min(this.#index + 1, last), frame - this.#index);
    for (const clock of clocks.get(this.#node) ?? []) clock.postMessage("fraction_changed", Math.min(frame, last) / (count - 1 || 1));
  }

  #readArrangement() {
    /** @type {Record<string, string>} */
    const { joints, channels } = this.#node._vf;
    if (this.#arrangement === joints + channels) return;
    this.#arrangement = joints + channels;
    const names = joints.match(/[^\s,"]+/g) ?? [];
    const groups = channels.toLowerCase().split(/\d+/).slice(1);
    this.#columns = 0;
    this.#tracks = groups.flatMap((group, index) => {
      /** @type {Channel[][]} */
      const [turns, moves] = [[], []];
      for (const [, axis, kind] of group.matchAll(/([xyz])(rotation|position|scale)/g)) {
        const channel = /** @type {Channel} */ ({ axis, column: this.#columns++ });
        if (kind !== "scale") (kind === "rotation" ? turns : moves).push(channel);
      }
      const wanted = plain(names[index] ?? "ignored");
      const joint = this.#joints.find((node) => [node._vf.name, node._DEF ?? ""].map(plain).includes(wanted));
      return joint ? [{ joint, turns, moves }] : [];
    });
  }

  /**
   * @param {number} before
   * @param {number} after
   * @param {number} share
   */
  #show(before, after, share) {
    const { Quaternion, SFVec3f } = x3dom.fields;
    /** @type {(frame: number, column: number) => number} */
    const value = (frame, column) => this.#node._vf.values[frame * this.#columns + column];
    for (const { joint, turns, moves } of this.#tracks) {
      const [from, to] = [before, after].map((frame) =>
        turns.reduce((turn, { axis, column }) => {
          const about = Object.assign(new SFVec3f(0, 0, 0), { [axis]: 1 });
          return turn.multiply(Quaternion.axisAngle(about, (value(frame, column) * Math.PI) / 180));
        }, new Quaternion(0, 0, 0, 1)),
      );
      if (turns.length) setField(joint, "rotation", from.slerp(to, share));
      const offset = new SFVec3f(0, 0, 0);
      for (const { axis, column } of moves) offset[axis] = (1 - share) * value(before, column) + share * value(after, column);
      if (moves.length) setField(joint, "translation", offset);
    }
  }
}

/** @param {string} name Motions say "HumanoidRoot" for a joint named "humanoid_root". */
function plain(name) {
  return name.toLowerCase().replaceAll("_", "");
}
