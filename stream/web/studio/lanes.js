/** Draws the timeline's lanes: the ruler, keys, contacts, how the capture went, and a joint's angles. */

import { clock, penOf } from "../page/dom.js";
import { FLAGS } from "./clip.js";
import { color } from "./elements.js";
/** @import { Take } from "./state.js" */

/** The page's labels are laid out to match. */
const [KEYS_TOP_PX, BARS_TOP_PX, LANE_PX, BAR_PX] = [24, 42, 14, 8];
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const TICK_GAP_PX = 70;
const LEAST_SPAN_DEG = 20;

/** @typedef {{label: string, bars: [flag: string, tint: string][], isAlwaysShown?: boolean}} Lane Its bars share its height. */

/** @type {Lane[]} */
const LANES = [
  { label: "Left foot planted", bars: [["l_sole", "left"]], isAlwaysShown: true },
  { label: "Right foot planted", bars: [["r_sole", "right"]], isAlwaysShown: true },
  ...["Knee", "Hand", "Elbow"].map((part) => /** @type {Lane} */ ({
    label: `${part}s resting`,
    bars: [[`l_${part.toLowerCase()}`, "left"], [`r_${part.toLowerCase()}`, "right"]],
  })),
  ...["Seat", "Back", "Head"].map((part) => /** @type {Lane} */ ({ label: `${part} resting`, bars: [[part.toLowerCase(), "text"]] })),
  { label: "Filled in", bars: [["measured", "filled"]], isAlwaysShown: true },
  { label: "Low confidence", bars: [["unsure", "filled"]] },
  { label: "Cuts", bars: [["cut", "text"]] },
  { label: "Camera moves", bars: [["camera", "quiet"]] },
  { label: "Tilt assumed", bars: [["tilt", "quiet"]] },
];

/**
 * Those that have something to show.
 * @param {Take | null} take
 */
export function lanesOf(take) {
  const used = take?.clip.flags.reduce((all, flags) => all | flags, 0) ?? 0;
  return LANES.filter(({ bars, isAlwaysShown }) => isAlwaysShown || bars.some(([flag]) => used & FLAGS[flag]));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Take | null} take
 * @param {Lane[]} lanes
 * @param {Float32Array[]} curves
 * @param {{first: number, span: number}} view In frames.
 */
export function drawLanes(canvas, take, lanes, curves, { first, span }) {
  const pen = penOf(canvas);
  if (!take) return;
  const { clientWidth: width, clientHeight: height } = canvas;
  const { clip } = take;
  const x = (/** @type {number} */ frame) => ((frame - first) / span) * width;
  const [from, to] = [Math.floor(first), Math.min(clip.last, Math.ceil(first + span))];
  const [line, quiet] = [color("raised"), color("quiet")];
  const plotTop_px = BARS_TOP_PX + LANE_PX * lanes.length + 4;
  pen.font = "11px system-ui, sans-serif";

  const tick_s = TICKS_S.find((step_s) => x(first + step_s * clip.rate_hz) >= TICK_GAP_PX) ?? 3600;
  for (let tick = Math.floor(clip.time_s(first) / tick_s); tick * tick_s <= clip.time_s(to); tick++) {
    const at = Math.round(x(tick * tick_s * clip.rate_hz));
    Object.assign(pen, { fillStyle: line }).fillRect(at, 4, 1, height);
    if (at < width - 40) Object.assign(pen, { fillStyle: quiet }).fillText(clock(tick * tick_s, tick_s < 1 ? 1 : 0), at + 5, 15);
  }
  for (const top of [KEYS_TOP_PX - 2, plotTop_px - 4]) Object.assign(pen, { fillStyle: line }).fillRect(0, top, width, 1);

  lanes.forEach(({ bars }, lane) => {
    bars.forEach(([flag, tint], at) => {
      const thickness_px = (BAR_PX + bars.length - 1) / bars.length;
      const top_px = BARS_TOP_PX + LANE_PX * lane + at * (thickness_px + 1);
      const isOn = (/** @type {number} */ frame) => !(clip.flags[frame] & FLAGS[flag]) === (flag === "measured");
      const narrowest_px = { measured: 1.5, cut: 3 }[flag] ?? 0;
      pen.fillStyle = color(tint);
      for (let frame = from; frame <= to; frame++) {
        const start = frame;
        while (frame <= to && isOn(frame)) frame++;
        if (frame > start) pen.fillRect(x(start - 0.5), top_px, Math.max(x(frame) - x(start), narrowest_px), thickness_px);
      }
    });
  });

  pen.fillStyle = color("accent");
  for (const time_s of take.keys_s) {
    const [at, middle] = [x(clip.frameAt(time_s)), KEYS_TOP_PX + 7];
    pen.beginPath();
    for (const [dx, dy] of [[0, -6], [6, 0], [0, 6], [-6, 0]]) pen.lineTo(at + dx, middle + dy);
    pen.fill();
  }

  const shown = curves.map((curve) => curve.subarray(from, to + 1));
  const low = Math.floor(Math.min(0, ...shown.map((curve) => curve.reduce((a, b) => Math.min(a, b)))) / 10) * 10;
  const most = Math.max(low + LEAST_SPAN_DEG, ...shown.map((curve) => curve.reduce((a, b) => Math.max(a, b), 0)));
  const high = Math.ceil(most / 10) * 10;
  const y = (/** @type {number} */ angle_deg) => height - 6 - ((angle_deg - low) / (high - low)) * (height - 8 - plotTop_px);
  Object.assign(pen, { fillStyle: line }).fillRect(0, Math.round(y(0)), width, 1);
  const perPoint = Math.ceil(span / width);
  shown.forEach((curve, axis) => {
    pen.beginPath();
    for (let at = 0; at < curve.length; at += perPoint) {
      const column = curve.subarray(at, at + perPoint); // Both extremes are drawn, so that no spike hides between pixels.
      pen.lineTo(x(from + at), y(Math.min(...column)));
      if (perPoint > 1) pen.lineTo(x(from + at), y(Math.max(...column)));
    }
    Object.assign(pen, { strokeStyle: color(`axis-${axis}`), lineWidth: perPoint > 1 ? 1 : 1.5, lineJoin: "bevel" }).stroke();
  });
  Object.assign(pen, { fillStyle: quiet, strokeStyle: color("well"), lineWidth: 4 });
  for (const [angle_deg, down_px] of shown.length ? [[high, 9], [low, 0]] : []) {
    pen.strokeText(`${angle_deg}°`, 5, y(angle_deg) + down_px);
    pen.fillText(`${angle_deg}°`, 5, y(angle_deg) + down_px);
  }
}
