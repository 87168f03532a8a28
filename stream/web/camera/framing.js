/** Draws the body that hanim-live has found over the picture, and says what is out of it. */

import { find, penOf } from "../page/dom.js";
import { state, watch } from "./state.js";

const LIMBS = [["shoulder", "elbow", "wrist"], ["shoulder", "hip", "knee", "ankle", "toe"]];
const LINES = [
  ...[["l", "left"], ["r", "right"]].flatMap(([side, tint]) => LIMBS.map((limb) => ({ names: limb.map((name) => `${side}_${name}`), tint }))),
  ...["shoulder", "hip"].map((name) => ({ names: [`l_${name}`, `r_${name}`], tint: "text" })),
];
const SMALL_SHARE = 0.3;

/** @param {HTMLVideoElement} video */
export function mountFraming(video) {
  const canvas = find("#body", HTMLCanvasElement);
  const style = getComputedStyle(canvas);
  watch(["news"], () => {
    const [pen, points] = [penOf(canvas), state.news?.points ?? {}];
    const scale = Math.min(canvas.clientWidth / video.videoWidth, canvas.clientHeight / video.videoHeight);
    const [width, height] = [scale * video.videoWidth, scale * video.videoHeight];
    pen.translate((canvas.clientWidth - width) / 2, (canvas.clientHeight - height) / 2);
    pen.rect(0, 0, width, height);
    pen.clip();
    for (const { names, tint } of LINES) {
      pen.beginPath();
      for (const point of names.map((name) => points[name])) if (point) pen.lineTo(point[0] * width, point[1] * height);
      Object.assign(pen, { strokeStyle: style.getPropertyValue(`--${tint}`), lineWidth: 4, lineCap: "round", lineJoin: "round" }).stroke();
    }
  });
}

/** @param {Record<string, number[] | undefined>} points */
export function framingAdvice(points) {
  const seen = Object.values(points).filter((point) => point !== undefined);
  if (!seen.length) return "Set the phone down, and step into the picture.";
  /** @param {string[]} names */
  const isOut = (...names) => names.some((name) => points[name]?.some((share) => share < 0 || share > 1));
  if (isOut("nose")) return "Your head is out of the picture.";
  if (isOut("l_ankle", "r_ankle")) return "Your feet are out of the picture. Step back to capture the legs.";
  const spans = [0, 1].map((axis) => Math.max(...seen.map((point) => point[axis])) - Math.min(...seen.map((point) => point[axis])));
  return Math.max(...spans) < SMALL_SHARE ? "You are small in the picture. Come closer." : "";
}
