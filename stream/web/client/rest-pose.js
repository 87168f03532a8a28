/** The pose that a humanoid was written in, and the one that poses start from. */

import { nameOf } from "./nodes.js";

/** @typedef {{translation: x3dom.fields.SFVec3f, rotation: x3dom.fields.Quaternion}} Place */

const UPRIGHT_COSINE = Math.cos(0.02);
const STRAIGHT_COSINE = Math.cos(0.1 / 2); // Of half the angle, as a quaternion has it.

/** @type {WeakMap<X3DNode, Place>} */
const written = new WeakMap();

/**
 * Call it first before any animation runs.
 * @param {X3DNode} joint
 * @returns {Place}
 */
export function writtenPlace(joint) {
  const place = written.get(joint) ?? { translation: joint._vf.translation.copy(), rotation: joint._vf.rotation.copy() };
  written.set(joint, place);
  return place;
}

/**
 * The standard's way is centres in the humanoid's space, and then rotations are only a pose that was saved. Exporters of
 * other rigs place each joint in its parent's frame, and then they are part of the build.
 * @param {X3DNode[]} joints The root first.
 * @returns {Map<X3DNode, Place>}
 */
export function restPlaces(joints) {
  const { Quaternion } = x3dom.fields;
  const isBuild = 2 * joints.slice(1).filter((joint) => writtenPlace(joint).translation.length()).length >= joints.length;
  return new Map(
    joints.map((joint, index) => {
      if (isBuild) return [joint, writtenPlace(joint)];
      return [joint, index ? { translation: writtenPlace(joint).translation, rotation: new Quaternion(0, 0, 0, 1) } : rootPlace(joints)];
    }),
  );
}

/**
 * A root's own fields may put the figure in its place: lift it onto the floor, turn it round, or stand it up. They may
 * also be part of a saved pose, such as a crouch or a bow, which must go with the rest of that pose.
 * @param {X3DNode[]} joints The root first.
 * @returns {Place}
 */
function rootPlace(joints) {
  const { Quaternion, SFVec3f } = x3dom.fields;
  const { translation, rotation } = writtenPlace(joints[0]);
  /** @param {RegExp} pattern */
  const matching = (pattern) => joints.filter((joint) => pattern.test(nameOf(joint)));
  const [root, ankle] = [joints[0], ...matching(/[lr]_(ankle|talocrural)$/i)].map((joint) => joint._vf.center);
  const up = ankle ? nearestAxis(root.subtract(ankle)) : new SFVec3f(0, 1, 0);
  const turn = rotation.toMatrix();
  const turnedUp = turn.multMatrixVec(up);
  const standsUpright = Math.max(turnedUp.dot(up), turnedUp.y) > UPRIGHT_COSINE;
  const place = { translation, rotation: standsUpright ? rotation : new Quaternion(0, 0, 0, 1) };
  const isBent = matching(/[lr]_(hip|knee)$/i).some((joint) => Math.abs(writtenPlace(joint).rotation.w) < STRAIGHT_COSINE);
  if (!ankle || (standsUpright && !isBent)) return place;
  // Of the height with the translation and that without, the one that has the feet nearer to the floor is meant.
  const vertical = standsUpright ? turnedUp : up;
  const [lift, height] = [translation.dot(vertical), root.dot(vertical) - root.subtract(ankle).dot(up)];
  return Math.abs(height + lift) < Math.abs(height) ? place : { ...place, translation: translation.subtract(vertical.multiply(lift)) };
}

/** @param {x3dom.fields.SFVec3f} direction */
export function nearestAxis(direction) {
  const sizes = direction.toGL().map(Math.abs);
  const longest = sizes.indexOf(Math.max(...sizes));
  const [x, y, z] = direction.toGL().map((value, axis) => (axis === longest ? Math.sign(value) || 1 : 0));
  return new x3dom.fields.SFVec3f(x, y, z);
}

/**
 * @param {X3DNode} joint
 * @param {Place} place
 * @returns {Matrix} What the joint's own matrix would be there.
 */
export function matrixAt({ _vf: { center, scale, scaleOrientation } }, { translation, rotation }) {
  const { SFMatrix4f } = x3dom.fields;
  const axes = scaleOrientation.toMatrix();
  return [rotation.toMatrix(), axes, SFMatrix4f.scale(scale), axes.inverse(), SFMatrix4f.translation(center.negate())].reduce(
    (outer, inner) => outer.mult(inner),
    SFMatrix4f.translation(translation.add(center)),
  );
}

/**
 * H-Anim 2's `jointBinding` fields, of which one value stands for all joints.
 * @param {X3DNode} humanoid
 * @returns {Map<X3DNode, Matrix>} What takes the skin into each listed joint's frame. Empty without those fields.
 */
export function skinBindings(humanoid) {
  const { Quaternion, SFMatrix4f, SFVec3f } = x3dom.fields;
  const fields = ["Positions", "Rotations", "Scales"].map((name) =>
    humanoid._xmlNode.getAttribute(`jointBinding${name}`)?.match(/[^\s,]+/g)?.map(Number),
  );
  const joints = fields.some(Boolean) ? (humanoid._cf.joints?.nodes ?? []) : [];
  return new Map(
    joints.map((joint, index) => {
      const [position, turn, scale] = [[0, 0, 0], [0, 0, 1, 0], [1, 1, 1]].map((usual, field) => {
        const values = fields[field] ?? usual;
        const at = Math.min(index * usual.length, values.length - usual.length);
        return { vector: new SFVec3f(values[at], values[at + 1], values[at + 2]), angle: values[at + 3] };
      });
      const rotation = Quaternion.axisAngle(turn.vector, turn.angle).toMatrix();
      return [joint, SFMatrix4f.translation(position.vector).mult(rotation).mult(SFMatrix4f.scale(scale.vector))];
    }),
  );
}
