/** Drives a humanoid's joints with poses, whatever its scale and rest pose, and holds off its own animations. */

import { FacePuppet } from "./face.js";
import { holdOffRoutes, setField } from "./nodes.js";
import { writtenPlace } from "./rest-pose.js";
/** @import { Humanoid } from "./humanoid.js" */
/** @import { Hello, Pose } from "./protocol.js" */
/** @import { Place } from "./rest-pose.js" */

export class Puppet {
  #humanoid;
  #strings;
  #joints;
  #face;

  /**
   * @param {Humanoid} humanoid
   * @param {Hello} hello
   * @param {(X3DNode | undefined)[]} joints The node for each of its joints.
   * @param {Matrix} toPose From the humanoid's space to that of the poses.
   */
  constructor(humanoid, { skeleton: { names }, face }, joints, toPose) {
    this.#face = new FacePuppet(humanoid.displacers, face);
    this.#humanoid = humanoid;
    this.#joints = new Map(names.map((name, index) => [name, joints[index]]));
    const atRest = humanoid.restMatrices();
    const parents = new Map(humanoid.links.map(({ node, parent }) => [node, parent]));
    this.#strings = joints.flatMap((joint, index) => {
      const rest = joint && humanoid.restPlaces.get(joint);
      if (!joint || !rest) return [];
      const above = atRest[parents.get(joint) ?? -1];
      return { joint, index, rest, fromPose: (above ? toPose.mult(above) : toPose).inverse() };
    });
  }

  /** @param {Pose} pose */
  show({ translation_m: [x, y, z], rotations, expressions }) {
    const { Quaternion, SFVec3f } = x3dom.fields;
    if (!this.#humanoid.isDriven) this.#takeOver();
    this.#face.show(expressions);
    for (const { joint, index, rest, fromPose } of this.#strings) {
      const at = 4 * index;
      // A pose turns about axes of its own space. The joint needs the same axis in its parent's.
      const given = new SFVec3f(rotations[at], rotations[at + 1], rotations[at + 2]);
      const axis = fromPose.multMatrixVec(given).normalize().multiply(given.length());
      const turn = new Quaternion(axis.x, axis.y, axis.z, rotations[at + 3]).multiply(rest.rotation);
      if (index === 0) joint._vf.translation = rest.translation.add(fromPose.multMatrixVec({ x, y, z }));
      setField(joint, "rotation", turn);
    }
  }

  /**
   * @param {string} name
   * @returns {Vector | undefined} Where that joint is in the scene, if the figure has it.
   */
  position(name) {
    const joint = this.#joints.get(name);
    return joint?.getCurrentTransform().multMatrixPnt(joint._vf.center);
  }

  /** Puts the humanoid as it was written and hands it back to its own animations. */
  release() {
    if (!this.#humanoid.isDriven) return;
    this.#humanoid.isDriven = false;
    this.#face.release();
    for (const joint of this.#humanoid.joints) {
      Reflect.deleteProperty(joint, "postMessage");
      put(joint, writtenPlace(joint));
    }
  }

  #takeOver() {
    this.#humanoid.isDriven = true;
    for (const [joint, place] of this.#humanoid.restPlaces) {
      put(joint, place);
      holdOffRoutes(joint, "rotation", "translation");
    }
  }
}

/**
 * @param {X3DNode} joint
 * @param {Place} place
 */
function put(joint, { translation, rotation }) {
  // Copies, since X3DOM writes a changed attribute into the field's own object.
  joint._vf.translation = translation.copy();
  setField(joint, "rotation", rotation.copy());
}
