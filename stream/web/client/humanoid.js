/** The HAnimHumanoids of the page's scenes: their parts, and the work that each needs before a frame is drawn. */

import { Character } from "./character/character.js";
import { riggingOf } from "./character/elements.js";
import { Deformer } from "./deformer.js";
import { MotionPlayer } from "./motion.js";
import { isA, isInScene, redraw } from "./nodes.js";
import { matrixAt, restPlaces, skinBindings } from "./rest-pose.js";

/**
 * A joint, a site, or any other transform inside a humanoid.
 * @typedef {object} Link
 * @property {X3DNode} node
 * @property {number} parent An earlier link, or -1 for the humanoid.
 */

/** @type {Map<X3DNode, Humanoid>} */
const humanoids = new Map();
/** @type {Set<() => void>} */
const watchers = new Set();

export class Humanoid {
  /** @type {Link[]} Depth first. */
  links = [];
  /** @type {Map<X3DNode, X3DNode>} The segment of each joint that has one. */
  segments = new Map();
  /** While this is set, the humanoid's own HAnimMotions wait. */
  isDriven = false;
  #bindings;
  #deformers;
  #players;
  /** @type {(Matrix | undefined)[]} */
  #skinnedFor = [];

  /** @param {X3DNode} node */
  constructor(node) {
    this.node = node;
    unlinkLists(node);
    const skin = node._cf.skinCoord?.node;
    /** @type {Map<X3DNode, X3DNode[]>} */
    const displacers = new Map(skin ? [[skin, []]] : []);
    const seen = new Set();
    /** @type {(owner: X3DNode, link: number) => void} */
    const visit = (owner, link) => {
      for (const child of owner._childNodes) {
        if (seen.has(child) || isA(child, "HAnimHumanoid", "X3DShapeNode")) continue;
        const points = owner._cf.coord?.node ?? skin;
        if (isA(child, "HAnimDisplacer") && points) displacers.set(points, [...(displacers.get(points) ?? []), child]);
        else seen.add(child);
        if (isA(child, "HAnimSegment") && link >= 0) this.segments.set(this.links[link].node, child);
        visit(child, child._trafo ? this.links.push({ node: child, parent: link }) - 1 : link);
      }
    };
    visit(node, -1);
    this.displacers = [...new Set([...displacers.values()].flat())];
    this.joints = this.links.map((link) => link.node).filter((part) => isA(part, "HAnimJoint"));
    this.restPlaces = restPlaces(this.joints);
    this.#bindings = skinBindings(node);
    // The full build may have skinned these points before our script came.
    if (skin && node._restCoords) {
      skin._vf.point = new x3dom.fields.MFVec3f(node._restCoords);
      skin.fieldChanged("point");
    }
    const bones = this.links.map((link) => link.node);
    this.rigging = riggingOf(node._xmlNode);
    this.character = this.rigging && this.links.length ? new Character(this, this.rigging) : undefined;
    if (this.character && skin) displacers.delete(skin);
    this.#deformers = Array.from(displacers, ([points, own]) => new Deformer(points, own, points === skin ? bones : []));
    const switches = node._xmlNode.getAttribute("motionsEnabled")?.toLowerCase().match(/true|false/g) ?? [];
    this.#players = node._childNodes
      .filter((child) => isA(child, "HAnimMotion"))
      .filter((_, index) => switches[index] !== "false")
      .map((motion) => new MotionPlayer(motion, this.joints));
  }

  /**
   * @param {(node: X3DNode) => Matrix | undefined} local
   * @returns {Matrix[]} From each link's space to the humanoid's.
   */
  matrices(local = (node) => node._trafo) {
    /** @type {Matrix[]} */
    const matrices = [];
    for (const { node, parent } of this.links) {
      const own = /** @type {Matrix} */ (local(node));
      matrices.push(parent < 0 ? own : matrices[parent].mult(own));
    }
    return matrices;
  }

  restMatrices() {
    return this.matrices((node) => {
      const place = this.restPlaces.get(node);
      return place ? matrixAt(node, place) : node._trafo;
    });
  }

  /** @param {number} time_s */
  tick(time_s) {
    if (!this.isDriven) for (const player of this.#players) player.tick(time_s);
    this.character?.tick(time_s);
    if (!this.#deformers.length) return;
    // X3DOM makes a new matrix whenever a transform changes.
    const hasMoved = this.links.some(({ node }, index) => node._trafo !== this.#skinnedFor[index]);
    const stale = this.#deformers.filter((deformer) => deformer.displace() || (hasMoved && deformer.isSkin));
    if (!stale.length) return;
    this.#skinnedFor = this.links.map(({ node }) => node._trafo);
    const matrices = this.matrices().map((matrix, link) => {
      const binding = this.#bindings.get(this.links[link].node);
      return binding ? matrix.mult(binding) : matrix;
    });
    for (const deformer of stale) deformer.deform(matrices);
    redraw(this.node);
  }
}

/**
 * Calls `listener` now and whenever a humanoid enters or leaves a scene.
 * @param {(all: Humanoid[]) => void} listener
 * @returns {() => void} Ends the watch.
 */
export function watchHumanoids(listener) {
  // A call may still be queued when the watch ends.
  const watcher = () => void (watchers.has(watcher) && listener([...humanoids.values()]));
  watchers.add(watcher);
  watcher();
  return () => watchers.delete(watcher);
}

/**
 * @param {X3DNode} node
 * @param {number} time_s
 */
export function tickHumanoid(node, time_s) {
  // X3DOM tells nobody when an Inline's contents go.
  for (const known of humanoids.keys()) if (!isInScene(known)) forgetHumanoid(known);
  if (!humanoids.has(node) && isInScene(node)) {
    humanoids.set(node, new Humanoid(node));
    watchers.forEach((watcher) => queueMicrotask(watcher));
  }
  humanoids.get(node)?.tick(time_s);
}

/** @param {X3DNode} node If it is still in a scene, it is read again before the next frame. */
export function forgetHumanoid(node) {
  humanoids.get(node)?.character?.release();
  if (humanoids.delete(node)) watchers.forEach((watcher) => queueMicrotask(watcher));
}

/**
 * `joints`, `segments` and `sites` only list nodes of the skeleton. Drawn, each would show again without its ancestors.
 * @param {X3DNode} humanoid
 */
function unlinkLists(humanoid) {
  /** @type {(node: X3DNode) => boolean} */
  const isInside = (node) => node._parentNodes.some((parent) => parent === humanoid || isInside(parent));
  humanoid._childNodes = [...new Set(humanoid._childNodes)].filter((child) => {
    if (!isA(child, "HAnimJoint", "HAnimSegment", "HAnimSite")) return true;
    const others = child._parentNodes.filter((parent) => parent !== humanoid);
    const isListed = others.some(isInside);
    child._parentNodes = isListed ? others : [humanoid, ...others];
    return !isListed;
  });
}
