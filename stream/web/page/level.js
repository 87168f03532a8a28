/** The level that a live performer stands on, if it is below their first. The server cannot know of it beforehand. */

/** @import { Pose, Skeleton } from "../client/protocol.js" */
/** @import { Puppet } from "../client/puppet.js" */

const FOOT_JOINTS = ["l", "r"].flatMap((side) => [`${side}_talocrural`, `${side}_metatarsophalangeal_2`]);
const HIP_HEIGHT_M = 0.92; // Of the figure that the lengths below suit.
const SUNKEN_M = 0.04; // A joint that is less far under the floor is an error of the fit.
const LEAST_STEP_M = 0.08;
const STEADY_M = 0.02; // The floor does not follow a planted foot that rocks by less.

export class Level {
  height_m = 0;
  #feet;
  #size;

  /** @param {Skeleton} skeleton */
  constructor({ names, centers_m }) {
    this.#feet = FOOT_JOINTS.filter((name) => names.includes(name)).map((name) => ({ name, rest_m: centers_m[names.indexOf(name)][1] }));
    this.#size = (centers_m[names.indexOf("l_hip")]?.[1] ?? 0) / HIP_HEIGHT_M;
  }

  /**
   * It gives way under a foot that goes down, and comes to the lower sole once one is planted.
   * @param {Puppet} puppet Already in the pose.
   * @param {Pose} pose
   */
  follow(puppet, { contacts }) {
    if (!this.#feet.length || this.#size <= 0) return;
    const heights_m = this.#feet.map(({ name }) => puppet.position(name)?.y ?? Infinity);
    const sole_m = Math.min(...heights_m.map((height_m, index) => height_m - this.#feet[index].rest_m));
    if (contacts.includes(true)) {
      if (sole_m > -LEAST_STEP_M * this.#size) this.height_m = 0;
      else if (Math.abs(sole_m - this.height_m) > STEADY_M * this.#size) this.height_m = sole_m;
    }
    this.height_m = Math.min(this.height_m, Math.min(...heights_m) + SUNKEN_M * this.#size);
  }
}
