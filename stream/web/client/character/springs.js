/** Swings hair and clothes as VRM's spring bones do. Each bone's tail is a weight that is pulled back to its place. */

import { apply, CELLS, IDENTITY, invert, multiply, turning } from "./affine.js";
import { metadata } from "./elements.js";
/** @import { Link } from "../humanoid.js" */
/** @import { Cells } from "./affine.js" */

/** @typedef {x3dom.fields.SFVec3f} Point */

const STEP_S = 1 / 60; // VRM's settings are for steps of this length.
const MOST_STEPS = 4;
const PAUSE_S = 0.5; // After a longer gap, the bones start from rest.
const STILL_M = 2e-5;

export class Springs {
  isSwinging = false;
  #links;
  #springs;
  #colliders;
  /** @type {number[]} The springs' links and all below them. */
  #swung = [];
  #step_s = STEP_S;
  #turn = new Float64Array(CELLS);

  /**
   * @param {Element} rigging
   * @param {Link[]} links
   * @param {Map<string, number>} linkOf By the joint's name.
   */
  constructor(rigging, links, linkOf) {
    const { SFVec3f } = x3dom.fields;
    /** @param {string} name */
    const rows = (name) =>
      metadata(rigging, name).map((row) => {
        const words = row.split(" ");
        const [link, values] = [linkOf.get(words[0]) ?? 0, words.map(Number)];
        /** @type {Point} */
        const center = links[link].node._vf.center;
        return { words, values, link, center, vector: (/** @type {number} */ at) => new SFVec3f(values[at], values[at + 1], values[at + 2]) };
      });
    this.#links = links;
    this.#colliders = rows("colliders").map(({ link, center, vector, values }) => ({
      link,
      ends: [center.add(vector(1)), center.add(vector(4))],
      radius_m: values[7],
      start: center,
      along: center,
    }));
    const springs = rows("springs").map(({ link, center, vector, values, words }) => ({
      link,
      center,
      bone: vector(1),
      stiffness: values[4],
      drag: values[5],
      gravity: vector(6),
      radius_m: values[9],
      carrier: linkOf.get(words[10]),
      colliders: values.slice(11).flatMap((index) => this.#colliders[index] ?? []),
      /** @type {Point[]} Where its tail is and was, in the carrier's space. */
      tails: [],
    }));
    this.#springs = new Map(springs.filter(({ link, bone }) => link && bone.length() > 0).map((spring) => [spring.link, spring]));
    links.forEach(({ parent }, link) => (this.#springs.has(link) || this.#swung.includes(parent)) && this.#swung.push(link));
  }

  /**
   * @param {Cells[]} locals Each link's own matrix.
   * @param {Cells[]} placed From each link's space to the humanoid's. The springs' are changed.
   * @param {number} elapsed_s
   */
  swing(locals, placed, elapsed_s) {
    if (!(elapsed_s < PAUSE_S)) for (const spring of this.#springs.values()) spring.tails = [];
    for (const collider of this.#colliders) {
      collider.start = apply(placed[collider.link], collider.ends[0]);
      collider.along = apply(placed[collider.link], collider.ends[1]).subtract(collider.start);
    }
    const steps = Math.max(1, Math.min(MOST_STEPS, Math.round(elapsed_s / STEP_S) || 1));
    const step_s = Math.max(STEP_S / 8, Math.min(1.5 * STEP_S, elapsed_s / steps || 0));
    this.isSwinging = false;
    for (let step = 0; step < steps; step++) {
      for (const link of this.#swung) {
        multiply(placed[link], placed[this.#links[link].parent], locals[link]);
        this.#advance(link, placed, step_s);
      }
      this.#step_s = step_s;
    }
  }

  /**
   * One step of Verlet's method.
   * @param {number} link
   * @param {Cells[]} placed
   * @param {number} step_s
   */
  #advance(link, placed, step_s) {
    const spring = this.#springs.get(link);
    if (!spring) return;
    const [head, bone] = [apply(placed[link], spring.center), apply(placed[link], spring.bone, 0)];
    const [length_m, way] = [bone.length(), bone.normalize()];
    /** @param {Point} place */
    const tethered = (place) => head.add(place.subtract(head).normalize().multiply(length_m));
    const carrier = spring.carrier === undefined ? IDENTITY : placed[spring.carrier];
    const [now = head.add(bone), before = now] = spring.tails.map((tail) => apply(carrier, tail));
    const inertia = now.subtract(before).multiply(((1 - spring.drag) ** (step_s / STEP_S) * step_s) / this.#step_s);
    const pull = way.multiply(spring.stiffness).add(spring.gravity).multiply(step_s ** 2 / STEP_S);
    let next = tethered(now.add(inertia).add(pull));
    for (const { start, along, radius_m } of spring.colliders) {
      // In plain numbers, as a head of hair makes thousands of these tests a frame.
      let x = next.x - start.x, y = next.y - start.y, z = next.z - start.z;
      const share = Math.max(0, Math.min(1, (x * along.x + y * along.y + z * along.z) / along.dot(along) || 0));
      x -= share * along.x;
      y -= share * along.y;
      z -= share * along.z;
      const push = (radius_m + spring.radius_m) / Math.sqrt(x * x + y * y + z * z) - 1;
      if (push > 0 && push < Infinity) next = tethered(next.add({ x: push * x, y: push * y, z: push * z }));
    }
    this.isSwinging ||= next.subtract(now).length() > STILL_M;
    invert(this.#turn, carrier);
    spring.tails = [apply(this.#turn, next), apply(this.#turn, now)];
    const aim = next.subtract(head).normalize();
    turning(this.#turn, [...way.cross(aim).toGL(), 1 + 1e-9 + way.dot(aim)], head);
    multiply(this.#turn, this.#turn, placed[link]);
    placed[link].set(this.#turn);
  }
}
