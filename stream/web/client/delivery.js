/** Hands a connection's messages to its listener: at once, or for poses from across a network, as the page draws. */

import { Playout } from "./playout.js";
import { decode, isCompact } from "./protocol.js";
/** @import { Message } from "./protocol.js" */

export class Delivery {
  #onMessage;
  #playout = new Playout();
  #request = 0;

  /** @param {(message: Message) => void} onMessage */
  constructor(onMessage) {
    this.#onMessage = onMessage;
  }

  /**
   * @param {string | ArrayBuffer} data
   * @param {(message: Message) => void} [onArrival] Hears of it first, and never late.
   */
  take(data, onArrival) {
    const message = decode(data);
    if (!message) return;
    onArrival?.(message);
    if (message.type === "pose" && isCompact(data)) {
      this.#playout.add(message, performance.now() / 1000);
      this.#request ||= requestAnimationFrame(this.#draw);
      return;
    }
    if (message.type === "hello" || message.type === "pose") this.drop(); // Those that wait are for another skeleton, or older.
    this.#onMessage(message);
  }

  drop() {
    cancelAnimationFrame(this.#request);
    [this.#playout, this.#request] = [new Playout(), 0];
  }

  /** @param {number} now_ms */
  #draw = (now_ms) => {
    const pose = this.#playout.draw(now_ms / 1000);
    this.#request = this.#playout.isIdle ? 0 : requestAnimationFrame(this.#draw);
    if (pose) this.#onMessage(pose);
  };
}
