/** Draws the figure's joints, segments and sites over the scene, and names the one under the pointer. */

import { isA, nameOf } from "../client/nodes.js";
import { find, isTaken, penOf, setText } from "./dom.js";
import { state, update, watch } from "./state.js";
/** @import { Humanoid } from "../client/humanoid.js" */

/**
 * @typedef {{x: number, y: number}} Spot
 * @typedef {{kind: keyof STYLES, name: string, from: Spot, to: Spot}} Part A joint or site begins where it ends.
 */

/** In the order of drawing. `reach_px` is how near the pointer must come. */
const STYLES = {
  Segment: { color: "#f4f6fa", width_px: 2, reach_px: 6 },
  Site: { color: "#5fd38d", width_px: 5, reach_px: 8 },
  Joint: { color: "#c9a2ff", width_px: 7, reach_px: 9 },
};
/** @type {Record<string, number | undefined>} */
const STEPS = { ",": -1, ".": 1 };

/**
 * @param {Runtime} runtime
 * @param {() => Humanoid[]} onStage
 * @returns {() => void} To be called after each frame.
 */
export function mountSkeleton(runtime, onStage) {
  const canvas = find("#skeleton", HTMLCanvasElement);
  const [label, toggle] = [find("#part", HTMLElement), find("#show-skeleton", HTMLInputElement)];
  /** @type {Spot | null} */
  let pointer = null;
  /** @type {number | null} How many parts along the keys have gone. */
  let steps = null;

  function draw() {
    canvas.hidden = !state.showsSkeleton || state.isClean;
    if (canvas.hidden || !state.humanoid) return void (label.hidden = true);
    const { clientWidth: width, clientHeight: height } = canvas;
    const parts = onStage().flatMap((humanoid) => partsOf(humanoid, runtime, width, height));
    const chosen = steps === null ? pointer && nearest(parts, pointer) : parts.at(steps % parts.length);
    const pen = penOf(canvas);
    pen.lineCap = "round";
    for (const [kind, { color, width_px }] of Object.entries(STYLES)) {
      stroke(pen, parts.filter((part) => part.kind === kind), color, width_px);
    }
    label.hidden = !chosen;
    if (!chosen) return;
    stroke(pen, [chosen], "#ffe14d", STYLES[chosen.kind].width_px + 4);
    setText(label, `${chosen.kind} ${chosen.name}`);
    label.style.left = `${(chosen.from.x + chosen.to.x) / 2}px`;
    label.style.top = `${(chosen.from.y + chosen.to.y) / 2}px`;
  }

  toggle.addEventListener("change", () => update({ showsSkeleton: toggle.checked }));
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    [pointer, steps] = [{ x, y }, null];
    draw();
  });
  canvas.addEventListener("pointerleave", () => {
    pointer = null;
    draw();
  });
  addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step || isTaken(event)) return;
    steps = steps === null ? Math.min(step, 0) : steps + step;
    draw();
  });
  watch(["showsSkeleton", "isClean", "humanoid"], draw);
  return draw;
}

/**
 * A segment is drawn from its joint to each joint below it, or else to each of its sites on the body.
 * @param {Humanoid} humanoid
 * @param {Runtime} runtime
 * @param {number} width
 * @param {number} height
 * @returns {Part[]} Those in front of the viewer.
 */
function partsOf(humanoid, runtime, width, height) {
  const toEye = runtime.viewMatrix().mult(humanoid.node.getCurrentTransform());
  const lens = runtime.projectionMatrix();
  const { links, segments } = humanoid;
  const spots = humanoid.matrices().map((matrix, link) => {
    const seen = toEye.multMatrixPnt(matrix.multMatrixPnt(links[link].node._vf.center ?? { x: 0, y: 0, z: 0 }));
    const { x, y } = lens.multFullMatrixPnt(seen);
    return seen.z < 0 ? { x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2 } : null;
  });
  /** @type {(link: number) => number} */
  const jointAt = (link) => (link < 0 || isA(links[link].node, "HAnimJoint") ? link : jointAt(links[link].parent));
  const forks = new Set(links.filter(({ node }) => isA(node, "HAnimJoint")).map(({ parent }) => jointAt(parent)));

  /** @type {Part[]} */
  const parts = [];
  links.forEach(({ node, parent }, link) => {
    const [to, above] = [spots[link], jointAt(parent)];
    if (!to || !isA(node, "HAnimJoint", "HAnimSite")) return;
    const kind = isA(node, "HAnimJoint") ? "Joint" : "Site";
    const from = spots[above];
    if (from && (kind === "Joint" || !(forks.has(above) || nameOf(node).endsWith("_view")))) {
      const segment = segments.get(links[above].node);
      parts.push({ kind: "Segment", name: segment ? nameOf(segment) : `of ${nameOf(links[above].node)}`, from, to });
    }
    parts.push({ kind, name: nameOf(node), from: to, to });
  });
  return parts;
}

/**
 * @param {Part[]} parts
 * @param {Spot} spot
 * @returns {Part | undefined} A joint or site in reach goes before the segments that meet at it.
 */
function nearest(parts, { x, y }) {
  const scored = parts.flatMap((part) => {
    const { from, to, kind } = part;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const along = Math.min(1, Math.max(0, ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy) || 0));
    const distance_px = Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
    const handicap_px = kind === "Segment" ? STYLES.Joint.reach_px : 0;
    return distance_px <= STYLES[kind].reach_px ? { part, score: distance_px + handicap_px } : [];
  });
  return scored.sort((one, other) => one.score - other.score)[0]?.part;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Part[]} parts
 * @param {string} color
 * @param {number} width_px
 */
function stroke(pen, parts, color, width_px) {
  pen.beginPath();
  for (const { from, to } of parts) {
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x + 0.01, to.y); // Browsers skip a line of no length, round caps and all.
  }
  // A dark rim keeps it visible on a figure of any colour.
  Object.assign(pen, { strokeStyle: "#0d0f13", lineWidth: width_px + 2 }).stroke();
  Object.assign(pen, { strokeStyle: color, lineWidth: width_px }).stroke();
}
