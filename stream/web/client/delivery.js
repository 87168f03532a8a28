/** Hands a connection's messages to its listener: at once, or for poses that are to be blended, as the page draws. */

import { Playout } from "./playout.js";
import { decode, isCompact } from "./protocol.js";
import { SourceRate } from "./source-rate.js";
/** @import { Message } from "./protocol.js" */

const LOCAL_BUFFER_S = 0.08; // On this computer, a hiccup is better seen than paid for with seconds of delay.

export class Delivery {
  #onMessage;
  /** @type {Playout | null} */
  #playout = null;
  #request = 0;
  #rate;

  /**
   * @param {(message: Message) => void} onMessage
   * @param {boolean} smoothsSlowSource Whether poses from this computer are blended too, while they come seldom.
   */
  constructor(onMessage, smoothsSlowSource = false) {
    this.#onMessage = onMessage;
    this.#rate = smoothsSlowSource ? new SourceRate() : null;
  }

  /**
   * @param {string | ArrayBuffer} data
   * @param {(message: Message) => void} [onArrival] Hears of it first, and never late.
   */
  take(data, onArrival) {
    const message = decode(data);
    if (!message) return;
    onArrival?.(message);
    if (message.type === "pose") this.#rate?.add(message);
    if (message.type === "pose" && (isCompact(data) || this.#rate?.isSlow)) {
      this.#playout ??= isCompact(data) ? new Playout() : new Playout(LOCAL_BUFFER_S);
      this.#playout.add(message, performance.now() / 1000);
      this.#request ||= requestAnimationFrame(this.#draw);
      return;
    }
    if (message.type === "hello" || message.type === "pose") this.drop(); // Those that wait are for another skeleton, or older.
    this.#onMessage(message);
  }

  drop() {
    cancelAnimationFrame(this.#request);
    [this.#playout, this.#request] = [null, 0];
  }

  /** @param {number} now_ms */
  #draw = (now_ms) => {
    if (!this.#playout) return;
    const pose = this.#playout.draw(now_ms / 1000);
    this.#request = this.#playout.isIdle ? 0 : requestAnimationFrame(this.#draw);
    if (pose) this.#onMessage(pose);
  };
}
