/**
 * A character's skin as arrays for the graphics card, in the pose in which it was modelled.
 *
 * The file has the skin bent into H-Anim's default pose. Bending that again would pinch the shoulders twice over, so the
 * first bend is undone here, exactly, and the skin is bent once.
 */

import { apply, CELLS, invert } from "./affine.js";
/** @import { Cells } from "./affine.js" */

/** Each attribute of a vertex, with its size, in the order of `Skin.fixed`. */
export const ATTRIBUTES = { normal: 3, uv: 2, color: 3, joints: 4, weights: 4 };
export const STRIDE = 16;
const [UV, COLOR, JOINTS, WEIGHTS, INFLUENCES] = [3, 5, 8, 12, 4];
const FLATTENED = 0.01; // A bend with a smaller determinant cannot be undone.

export class Skin {
  /** The span of `points` that displacers have changed since the graphics card got it. */
  stale = { start: Infinity, end: 0 };
  #displacers;
  #rest;
  #unbends;
  #weights;
  /** @type {Map<X3DNode, {at: Int32Array, moves: Float32Array, start: number, end: number}>} */
  #targets = new Map();
  /** The span that any displacer has touched. */
  #span = { start: Infinity, end: 0 };

  /**
   * @param {Record<"coord" | "normal" | "texCoord" | "color", X3DNode | undefined>} shared By all of its shapes.
   * @param {X3DNode[]} joints
   * @param {Cells[]} bends For each of those, from the modelled pose to the default pose.
   * @param {X3DNode[]} displacers
   */
  constructor({ coord, normal, texCoord, color }, joints, bends, displacers) {
    /** @type {Vector[]} */
    const written = coord?._vf.point ?? [];
    const count = written.length;
    this.points = new Float32Array(3 * count);
    const fixed = (this.fixed = new Float32Array(STRIDE * count));
    /** For each joint, the corners of a box around the points that it carries most. */
    this.boxes = joints.map(() => [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity]);
    this.#unbends = new Float32Array(CELLS * count);
    joints.forEach(({ _vf: { skinCoordIndex = [], skinCoordWeight = [] } }, joint) => {
      for (let index = 0; index < skinCoordIndex.length; index++) weigh(fixed, STRIDE * skinCoordIndex[index], joint, skinCoordWeight[index]);
    });
    const [blend, unbend] = [new Float64Array(CELLS), new Float64Array(CELLS)];
    for (let point = 0, at = 0; point < count; point++, at += STRIDE) {
      fixed[at + WEIGHTS] ||= 1;
      const total = fixed[at + WEIGHTS] + fixed[at + WEIGHTS + 1] + fixed[at + WEIGHTS + 2] + fixed[at + WEIGHTS + 3];
      blend.fill(0);
      for (let slot = 0; slot < INFLUENCES; slot++) {
        const weight = (fixed[at + WEIGHTS + slot] /= total), bend = bends[fixed[at + JOINTS + slot]];
        for (let cell = 0; weight && cell < CELLS; cell++) blend[cell] += weight * bend[cell];
      }
      if (!(invert(unbend, blend) > FLATTENED)) invert(unbend, bends[fixed[at + JOINTS]]);
      this.#unbends.set(unbend, CELLS * point);
      const place = apply(unbend, written[point]).toGL(), box = this.boxes[fixed[at + JOINTS]];
      const { x = 0, y = 1, z = 0 } = normal?._vf.vector[point] ?? {};
      for (let axis = 0; axis < 3; axis++) {
        this.points[3 * point + axis] = place[axis];
        fixed[at + axis] = blend[axis] * x + blend[4 + axis] * y + blend[8 + axis] * z;
        box[axis] = Math.min(box[axis], place[axis]);
        box[3 + axis] = Math.max(box[3 + axis], place[axis]);
      }
      const uv = texCoord?._vf.point[point], tint = color?._vf.color[point];
      if (uv) fixed.set([uv.x, 1 - uv.y], at + UV);
      if (tint) fixed.set([tint.r, tint.g, tint.b], at + COLOR);
    }
    this.#rest = this.points.slice();
    this.#displacers = displacers;
    this.#weights = displacers.map(() => 0);
  }

  /** Takes in the displacers' weights, and tells whether they have changed. */
  displace() {
    if (this.#displacers.every(({ _vf }, index) => _vf.weight === this.#weights[index])) return false;
    this.#weights = this.#displacers.map(({ _vf }) => _vf.weight);
    const [points, span] = [this.points, this.#span];
    if (span.end) points.set(this.#rest.subarray(span.start, span.end), span.start);
    this.#displacers.forEach((displacer, index) => {
      const weight = this.#weights[index];
      if (!weight) return;
      const { at, moves, start, end } = this.#targets.get(displacer) ?? this.#read(displacer);
      [span.start, span.end] = [Math.min(span.start, start), Math.max(span.end, end)];
      for (let move = 0; move < at.length; move++) {
        points[at[move]] += weight * moves[3 * move];
        points[at[move] + 1] += weight * moves[3 * move + 1];
        points[at[move] + 2] += weight * moves[3 * move + 2];
      }
    });
    this.stale = { ...span };
    return true;
  }

  /** @param {X3DNode} displacer Most are never used, so each is read when it first is. */
  #read(displacer) {
    const { coordIndex, displacements } = displacer._vf;
    const count = Math.min(coordIndex.length, displacements.length);
    const target = { at: new Int32Array(count), moves: new Float32Array(3 * count), start: Infinity, end: 0 };
    for (let index = 0; index < count; index++) {
      const point = coordIndex[index];
      if (!(point >= 0 && 3 * point < this.points.length)) continue;
      target.at[index] = 3 * point;
      target.moves.set(apply(this.#unbends.subarray(CELLS * point), displacements[index], 0).toGL(), 3 * index);
      [target.start, target.end] = [Math.min(target.start, 3 * point), Math.max(target.end, 3 * point + 3)];
    }
    this.#targets.set(displacer, target);
    return target;
  }
}

/**
 * Keeps a vertex's heaviest joints, in order.
 * @param {Float32Array} fixed
 * @param {number} at
 * @param {number} joint
 * @param {number} weight
 */
function weigh(fixed, at, joint, weight) {
  for (let slot = INFLUENCES - 1; slot >= 0 && weight > fixed[at + WEIGHTS + slot]; slot--) {
    if (slot < INFLUENCES - 1) {
      fixed[at + JOINTS + slot + 1] = fixed[at + JOINTS + slot];
      fixed[at + WEIGHTS + slot + 1] = fixed[at + WEIGHTS + slot];
    }
    fixed[at + JOINTS + slot] = joint;
    fixed[at + WEIGHTS + slot] = weight;
  }
}
