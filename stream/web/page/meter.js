/** Measures the frame rate, and the delay from the sensor to this page. */

/** @import { Sensor } from "../client/protocol.js" */

const WINDOW_S = 1;

export class Meter {
  /** @type {Sensor | null} */
  #first = null;
  /** @type {number[]} */
  #delays_s = [];
  #report;

  /** @param {(timing: {rate_hz: number, delay_s: number} | null) => void} report Called about once a second while frames come. */
  constructor(report) {
    this.#report = report;
  }

  /** @param {Sensor} sensor */
  add(sensor) {
    this.#first ??= sensor;
    this.#delays_s.push(Date.now() / 1000 - sensor.captured_unix_s);
    const span_s = sensor.captured_unix_s - this.#first.captured_unix_s;
    if (span_s < WINDOW_S) return;
    // Frame numbers also count the frames that this page was too slow to be sent.
    const rate_hz = (sensor.frame - this.#first.frame) / span_s;
    const median_s = this.#delays_s.sort((a, b) => a - b)[this.#delays_s.length >> 1];
    this.#report({ rate_hz, delay_s: Math.max(0, median_s) });
    this.#first = sensor;
    this.#delays_s = [];
  }

  reset() {
    this.#first = null;
    this.#delays_s = [];
  }
}
