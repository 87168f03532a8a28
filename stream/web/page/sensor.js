/** What the sensor sees: its picture with the landmarks on it, or the bare points of a source without one. */

import { find } from "./dom.js";
import { colorOfPerson } from "./people.js";
import { state, watch } from "./state.js";
/** @import { Sensor, Sighting } from "../client/protocol.js" */

/** @typedef {{x: number, y: number, confidence: number}} Spot */

const DEPTH_SENSOR_PX = [640, 480];
const DEPTH_SENSOR_FOCAL_PX = 400; // A little wider than a Kinect sees, so that guessed points show too.
const SURE = 0.5;
const TAG_PX = 40;
const HAND_LINGER_S = 0.2; // A busy machine does not look at the hands in every frame.
// Each digit is four points from the wrist outwards.
const HAND_BONES = Array.from({ length: 20 }, (_, point) => [point % 4 ? point : 0, point + 1]);

export function mountSensor() {
  const canvas = find("#sensor", HTMLCanvasElement);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  const [left, right, middle] = ["--left", "--right", "--text"].map((name) => style.getPropertyValue(name));
  /** @type {Sensor[]} For each hand of each place in turn, the last message that had it. */
  const lastWith = [];
  /** @param {string[]} names */
  const colorOf = (...names) => {
    if (names.every((name) => name.startsWith("l_"))) return left;
    return names.every((name) => name.startsWith("r_")) ? right : middle;
  };

  /**
   * @param {Sensor} sensor
   * @param {ImageBitmap | null} picture
   */
  function paint(sensor, picture) {
    const [width, height] = sensor.size_px ?? DEPTH_SENSOR_PX;
    const scale = Math.min(canvas.width / width, canvas.height / height);
    pen.reset();
    pen.translate((canvas.width - scale * width) / 2, (canvas.height - scale * height) / 2);
    if (picture) pen.drawImage(picture, 0, 0, scale * width, scale * height);
    pen.lineCap = "round";
    sensor.people.forEach((seen, place) => paintPerson(sensor, seen, place, scale));
  }

  /**
   * @param {Sensor} sensor
   * @param {Sighting} seen
   * @param {number} place
   * @param {number} scale
   */
  function paintPerson(sensor, { points, hands_px }, place, scale) {
    const spots = points.map((point) => spotOf(point, sensor.size_px !== null, scale));
    for (const [from, to] of sensor.bones) line(pen, spots[from], spots[to], 3, colorOf(sensor.names[from], sensor.names[to]));
    spots.forEach((spot, index) => line(pen, spot, spot, 7, colorOf(sensor.names[index])));
    if (sensor.people.length > 1) tag(pen, place + 1, spots);
    hands_px.forEach((found, side) => {
      const last = found ? (lastWith[2 * place + side] = sensor) : lastWith[2 * place + side];
      const hand = last?.people[place].hands_px[side];
      if (!hand || sensor.captured_unix_s - last.captured_unix_s > HAND_LINGER_S) return;
      const joints = hand.map(([u, v]) => (u === null || v === null ? null : { x: scale * u, y: scale * v, confidence: 1 }));
      for (const [from, to] of HAND_BONES) line(pen, joints[from], joints[to], 2, [left, right][side]);
      for (const joint of joints) line(pen, joint, joint, 4, middle);
    });
  }

  let isDecoding = false;
  async function draw() {
    const { sensor } = state;
    if (isDecoding) return;
    if (!sensor) return pen.reset();
    isDecoding = true;
    const picture = sensor.jpeg.length ? await createImageBitmap(new Blob([sensor.jpeg])).catch(() => null) : null;
    isDecoding = false;
    paint(sensor, picture);
    picture?.close();
    if (state.sensor !== sensor) draw();
  }

  watch(["sensor"], draw);
  watch(["status"], () => canvas.classList.toggle("mirrored", state.status?.mirror ?? false));
}

/**
 * @param {(number | null)[]} point
 * @param {boolean} hasCamera
 * @param {number} scale From the sensor's pixels to the canvas's.
 * @returns {Spot | null}
 */
function spotOf([x, y, z, confidence, u, v], hasCamera, scale) {
  if (!confidence) return null;
  if (hasCamera) return u === null || v === null ? null : { x: scale * u, y: scale * v, confidence };
  if (x === null || y === null || z === null || z >= 0) return null;
  const [width, height] = DEPTH_SENSOR_PX;
  const pxPerM = DEPTH_SENSOR_FOCAL_PX / -z;
  return { x: scale * (width / 2 + pxPerM * x), y: scale * (height / 2 - pxPerM * y), confidence };
}

/**
 * A person's number in their colour, above their highest point.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} person
 * @param {(Spot | null)[]} spots
 */
function tag(pen, person, spots) {
  const [top] = spots.filter((spot) => spot !== null).sort((one, other) => one.y - other.y);
  if (!top) return;
  const at = { x: 0, y: 0, confidence: 1 };
  pen.save();
  pen.translate(top.x, Math.max(top.y - TAG_PX, TAG_PX / 2));
  if (state.status?.mirror) pen.scale(-1, 1); // The canvas is flipped, and the number should not be.
  line(pen, at, at, TAG_PX, `rgb(${colorOfPerson(person).map((share) => 255 * share).join(" ")})`);
  Object.assign(pen, { font: `bold ${0.7 * TAG_PX}px sans-serif`, textAlign: "center", textBaseline: "middle", fillStyle: "#0d0f13" });
  pen.fillText(String(person), 0, 2);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Spot | null} from
 * @param {Spot | null} to
 * @param {number} width_px
 * @param {string} color
 */
function line(pen, from, to, width_px, color) {
  if (!from || !to) return;
  pen.globalAlpha = Math.min(from.confidence, to.confidence) < SURE ? 0.3 : 1;
  pen.lineWidth = width_px;
  pen.strokeStyle = color;
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x + 0.01, to.y); // Browsers skip a line of no length, round caps and all.
  pen.stroke();
}
