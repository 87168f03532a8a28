/** Measures the frame rate, and the delay from the sensor to the frame that this page draws. */

/** @import { Pose, Sensor } from "../client/protocol.js" */

/** @typedef {{rate_hz: number, delay_s: number | null}} Timing The delay is null while nothing is drawn. */

const WINDOW_S = 1;
const REMEMBERED_POSES = 60;

export class Meter {
  /** @type {Sensor | null} */
  #first = null;
  /** @type {Pose[]} As they came. */
  #poses = [];
  /** @type {Pose | null} */
  #drawn = null;
  // A drawn pose may be a blend that no sensor message tells of, so both ends are set against the source's clock.
  /** @type {number[]} */
  #capturedOffsets_s = [];
  /** @type {number[]} */
  #drawnOffsets_s = [];
  #report;

  /** @param {(timing: Timing) => void} report Called about once a second while frames come. */
  constructor(report) {
    this.#report = report;
  }

  /** @param {Pose} pose As it came. */
  addPose(pose) {
    if (this.#poses.push(pose) > REMEMBERED_POSES) this.#poses.shift();
  }

  /**
   * @param {Pose} pose It counts only the first time that it is drawn.
   * @param {number} unix_s
   */
  addDrawn(pose, unix_s) {
    if (pose !== this.#drawn && this.#first) this.#drawnOffsets_s.push(unix_s - pose.time_s);
    this.#drawn = pose;
  }

  /** @param {Sensor} sensor */
  addSensor(sensor) {
    this.#first ??= sensor;
    const pose = this.#poses.find(({ frame }) => frame === sensor.frame);
    if (pose) this.#capturedOffsets_s.push(sensor.captured_unix_s - pose.time_s);
    const span_s = sensor.captured_unix_s - this.#first.captured_unix_s;
    if (span_s < WINDOW_S) return;
    // Frame numbers also count the frames that this page was too slow to be sent.
    const rate_hz = (sensor.frame - this.#first.frame) / span_s;
    const delay_s = median(this.#drawnOffsets_s) - median(this.#capturedOffsets_s);
    this.#report({ rate_hz, delay_s: Number.isNaN(delay_s) ? null : Math.max(0, delay_s) });
    [this.#first, this.#capturedOffsets_s, this.#drawnOffsets_s] = [sensor, [], []];
  }

  reset() {
    [this.#first, this.#poses, this.#capturedOffsets_s, this.#drawnOffsets_s] = [null, [], [], []];
  }
}

/** @param {number[]} numbers NaN if there are none. */
function median(numbers) {
  return numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? NaN;
}
