/** Describes a humanoid of the page to the server: upright, facing +Z and of a person's size, however it was modelled. */

import { metadata } from "./character/elements.js";
import { describeFace } from "./face.js";
import { isA, nameOf } from "./nodes.js";
import { nearestAxis } from "./rest-pose.js";
/** @import { Humanoid } from "./humanoid.js" */
/** @import { Description, FaceMap } from "./protocol.js" */

/** @typedef {x3dom.fields.SFVec3f} Point */

const SPAN_M = 1.62; // From an adult's lowest joint to the highest.
const UNEVEN_HIPS_COSINE = Math.cos(0.1); // Hips this near to an axis are only uneven; further off, the figure is turned.

/**
 * @param {Humanoid} humanoid It must have a joint.
 * @param {FaceMap} faceMap
 * @returns {{skeleton: Description, joints: X3DNode[], toPose: Matrix}}
 */
export function describe(humanoid, faceMap) {
  const { SFMatrix4f } = x3dom.fields;
  const atRest = humanoid.restMatrices();
  const { links, parents } = largestTree(humanoid);
  const joints = links.map((link) => humanoid.links[link].node);
  const names = joints.map(nameOf);
  const modelled = links.map((link, index) => atRest[link].multMatrixPnt(joints[index]._vf.center));

  const upright = uprightTurn(names, modelled);
  const heights = modelled.map((center) => upright.multMatrixPnt(center).y);
  const floor = Math.min(...heights);
  const scale = SPAN_M / (Math.max(...heights) - floor || SPAN_M);
  const toPose = SFMatrix4f.scale({ x: scale, y: scale, z: scale })
    .mult(SFMatrix4f.translation({ x: 0, y: -floor, z: 0 }))
    .mult(upright);

  /** @param {string} field */
  const triples = (field) => joints.map(({ _vf }) => (_vf[field].length === 3 ? Array.from(_vf[field], Number) : null));
  const centers_m = modelled.map((center) => toPose.multMatrixPnt(center).toGL());
  const restrictions = { llimit: triples("llimit"), ulimit: triples("ulimit"), stiffness: triples("stiffness") };
  const followers = metadata(humanoid.rigging, "followers");
  return { skeleton: { names, parents, centers_m, followers, ...restrictions, ...describeFace(humanoid, faceMap) }, joints, toPose };
}

/**
 * A humanoid may hold stray joints beside its skeleton.
 * @param {Humanoid} humanoid
 * @returns {{links: number[], parents: number[]}} The tree's joints as indices of links, and each one's parent in it.
 */
function largestTree({ links }) {
  /** @type {{links: number[], parents: number[]}[]} */
  const trees = [];
  /** @type {number[]} For each link, the nearest joint at or above it, as an index in its tree. */
  const nearest = [];
  links.forEach(({ node, parent }, link) => {
    nearest[link] = nearest[parent] ?? -1;
    if (!isA(node, "HAnimJoint")) return;
    if (nearest[link] < 0) trees.push({ links: [], parents: [] });
    const tree = trees[trees.length - 1];
    tree.parents.push(nearest[link]);
    nearest[link] = tree.links.push(link) - 1;
  });
  return trees.reduce((largest, tree) => (tree.links.length > largest.links.length ? tree : largest));
}

/**
 * The turn that puts the shoulders above the hips and the left hip at +X.
 * @param {string[]} names
 * @param {Point[]} centers
 */
function uprightTurn(names, centers) {
  const { SFMatrix4f } = x3dom.fields;
  const [leftHip, rightHip, leftShoulder, rightShoulder] = ["l_hip", "r_hip", "l_shoulder", "r_shoulder"].map(
    (wanted) => centers[names.findIndex((name) => name.toLowerCase().endsWith(wanted))],
  );
  if (!(leftHip && rightHip && leftShoulder && rightShoulder)) return SFMatrix4f.identity();
  const up = nearestAxis(leftShoulder.add(rightShoulder).subtract(leftHip).subtract(rightHip));
  const across = leftHip.subtract(rightHip);
  const axis = nearestAxis(across);
  if (axis.dot(up) !== 0) return SFMatrix4f.identity();
  const level = across.subtract(up.multiply(across.dot(up))).normalize();
  const left = level.dot(axis) > UNEVEN_HIPS_COSINE ? axis : level;
  return new SFMatrix4f(...[left, up, left.cross(up)].flatMap((axis) => [...axis.toGL(), 0]), 0, 0, 0, 1);
}
