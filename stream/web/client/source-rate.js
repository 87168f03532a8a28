/** Tells whether a source gives too few poses to look smooth. Blending them costs a step of delay, so it is not always done. */

const [SLOW_STEP_S, QUICK_STEP_S] = [1 / 22, 1 / 26]; // Between these, the verdict stands.
const LONGEST_STEP_S = 0.1; // A pause counts for no more than this.
const GAIN = 0.05;

export class SourceRate {
  isSlow = false;
  #step_s = 1 / 30;
  /** @type {{frame: number, time_s: number} | null} */
  #last = null;

  /** @param {{frame: number, time_s: number}} pose */
  add(pose) {
    const last = this.#last;
    this.#last = pose;
    if (!last || pose.frame <= last.frame || pose.time_s <= last.time_s) return;
    // Frames that a busy page skipped count too, since blending would only make it busier.
    const step_s = Math.min((pose.time_s - last.time_s) / (pose.frame - last.frame), LONGEST_STEP_S);
    this.#step_s += GAIN * (step_s - this.#step_s);
    this.isSlow = this.#step_s > (this.isSlow ? QUICK_STEP_S : SLOW_STEP_S);
  }
}
