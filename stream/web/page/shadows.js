/** Soft patches on the floor that show where the figure stands. They cost far less than a shadow map. */

import { node } from "./dom.js";
/** @import { Puppet } from "../client/puppet.js" */

/** Each patch lies under a joint, and shrinks away as that joint rises to `reach_m`. */
const PATCHES = [
  { joint: "humanoid_root", width_m: 1.8, reach_m: 2.6 },
  ...["l", "r"].flatMap((side) => [
    { joint: `${side}_talocrural`, width_m: 0.36, reach_m: 0.45 },
    { joint: `${side}_metatarsophalangeal_2`, width_m: 0.28, reach_m: 0.35 },
  ]),
];

export class Shadows {
  #patches;

  /** @param {Element} scene */
  constructor(scene) {
    this.#patches = PATCHES.map((patch) => {
      const texture = node("ImageTexture", { url: "images/shadow.svg" });
      const depth = node("DepthMode", { readOnly: "true" });
      const appearance = node("Appearance", { sortKey: "2", alphaClipThreshold: "0" }, texture, depth);
      const shape = node("Shape", {}, appearance, node("Plane", { size: `${patch.width_m} ${patch.width_m}` }));
      const transform = scene.appendChild(node("Transform", { scale: "0 0 0", rotation: `1 0 0 ${-Math.PI / 2}` }, shape));
      return { ...patch, transform };
    });
  }

  /**
   * @param {Puppet | null} figure Null hides them.
   * @param {number} floor_m
   */
  follow(figure, floor_m) {
    for (const { joint, reach_m, transform } of this.#patches) {
      const above = figure?.position(joint);
      const size = above ? Math.min(1, Math.max(0, 1 - (above.y - floor_m) / reach_m)) : 0;
      transform.setFieldValue("scale", new x3dom.fields.SFVec3f(size, size, 1));
      if (above) transform.setFieldValue("translation", new x3dom.fields.SFVec3f(above.x, floor_m, above.z));
    }
  }
}
