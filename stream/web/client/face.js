/** Puts expressions on a humanoid's displacers, mixed as the server's greeting says. */

import { holdOffRoutes, isA, nameOf, redraw } from "./nodes.js";
/** @import { Humanoid } from "./humanoid.js" */
/** @import { Face, FaceDescription, FaceMap } from "./protocol.js" */

export class FacePuppet {
  #strings;
  /** @type {number[] | null} The weights from before a face was seen, while one is. */
  #ownWeights = null;

  /**
   * @param {X3DNode[]} displacers
   * @param {Face} face
   */
  constructor(displacers, face) {
    const mixes = new Map(Object.entries(face.displacers));
    this.#strings = displacers.flatMap((node) => {
      const mix = mixes.get(nameOf(node));
      return mix ? { node, terms: Object.entries(mix).map(([name, gain]) => [face.expressions.indexOf(name), gain]) } : [];
    });
  }

  /** @param {Float32Array | null} expressions */
  show(expressions) {
    if (!expressions) return this.release();
    if (!this.#ownWeights) {
      this.#ownWeights = this.#strings.map(({ node }) => node._vf.weight);
      for (const { node } of this.#strings) holdOffRoutes(node, "weight");
    }
    for (const { node, terms } of this.#strings) {
      const sum = terms.reduce((total, [index, gain]) => total + gain * expressions[index], 0);
      node._vf.weight = Math.max(-1, Math.min(1, sum));
    }
  }

  release() {
    this.#ownWeights?.forEach((weight, index) => {
      const { node } = this.#strings[index];
      Reflect.deleteProperty(node, "postMessage");
      node._vf.weight = weight;
      redraw(node);
    });
    this.#ownWeights = null;
  }
}

/**
 * @param {Humanoid} humanoid
 * @param {FaceMap} faceMap The page's. It overrides what the figure's own metadata says.
 * @returns {FaceDescription}
 */
export function describeFace({ displacers, joints }, faceMap) {
  const kept = displacers.flatMap((node) => {
    const value = node._xmlNode.querySelector("MetadataString[name=expressions]")?.getAttribute("value");
    const terms = Array.from(value?.matchAll(/(\w+)=([-+.\de]+)/g) ?? [], ([, name, gain]) => [name, Number(gain)]);
    return terms.length || value === "" ? [[nameOf(node), Object.fromEntries(terms)]] : [];
  });
  return {
    displacers: [...new Set(displacers.map(nameOf))],
    bare_joints: joints.filter((joint) => !carriesSurface(joint)).map(nameOf),
    face_map: { ...Object.fromEntries(kept), ...faceMap },
  };
}

/**
 * @param {X3DNode} node
 * @returns {boolean}
 */
function carriesSurface(node) {
  return isA(node, "X3DShapeNode") || node._vf.skinCoordIndex?.length > 0 || node._childNodes.some(carriesSurface);
}
