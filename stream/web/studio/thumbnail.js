/** A take's middle pose as a stick figure. */

import { penOf } from "../page/dom.js";
import { color } from "./elements.js";
/** @import { Summary } from "./state.js" */

const COLORS = ["text", "left", "right", "left", "right"];
const HEAD_M = 0.1;
const SMALLEST_VIEW_M = 1.9;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Summary | null} summary
 * @param {number} side_px
 */
export function drawThumbnail(canvas, summary, side_px) {
  const pen = penOf(canvas, side_px, side_px);
  if (!summary) return;
  const [across, up] = [0, 1].map((axis) => summary.lines_m.flat().map((point) => point[axis]));
  const [left, right, low, high] = [Math.min(...across), Math.max(...across), Math.min(...up), Math.max(...up) + 2 * HEAD_M];
  const px_per_m = (0.9 * side_px) / Math.max(SMALLEST_VIEW_M, right - left, high - low);
  pen.transform(px_per_m, 0, 0, -px_per_m, (side_px - px_per_m * (left + right)) / 2, (side_px + px_per_m * (low + high)) / 2);
  Object.assign(pen, { lineWidth: 0.085, lineCap: "round", lineJoin: "round", fillStyle: color("text") });
  for (const [limb, line] of [...summary.lines_m.entries()].reverse()) {
    pen.beginPath();
    for (const [x, y] of line) pen.lineTo(x, y);
    pen.strokeStyle = color(COLORS[limb]);
    pen.stroke();
  }
  const [x, y] = summary.lines_m[0].at(-1) ?? [0, 0];
  pen.beginPath();
  pen.arc(x, y + HEAD_M / 2, 1.2 * HEAD_M, 0, 2 * Math.PI);
  pen.fill();
}
