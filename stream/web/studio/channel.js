/** A socket to the studio's server, which answers each message in order. */

import { socketAddress } from "../client/connection.js";

/** @typedef {{type: string, payload: Uint8Array<ArrayBuffer>} & Record<string, any>} Answer */

export class Channel {
  /** @type {Promise<WebSocket> | null} */
  #socket = null;
  /** @type {{resolve: (answer: Answer) => void, reject: (error: Error) => void, onNews?: (news: Answer) => void}[]} */
  #waiting = [];
  #query;
  /** Called when a take of the folder may have changed, if this channel is watching. */
  onChange = () => {};
  onLost = () => {};

  constructor({ isWatching = false } = {}) {
    this.#query = isWatching ? "?watch" : "";
  }

  /**
   * Connects if it has to. Rejects with what to tell the user.
   * @param {object | Blob} request
   * @param {(news: Answer) => void} [onNews] Hears of progress.
   * @returns {Promise<Answer>}
   */
  ask(request, onNews) {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject, onNews });
      (this.#socket ??= this.#connect()).then((socket) => socket.send(request instanceof Blob ? request : JSON.stringify(request)));
    });
  }

  /** Calls off what is under way. */
  close() {
    this.#socket?.then((socket) => socket.close());
    this.#fail(new DOMException("Called off", "AbortError"));
  }

  #connect() {
    const socket = new WebSocket(socketAddress(`studio/ws${this.#query}`));
    socket.binaryType = "arraybuffer";
    socket.onclose = () => {
      this.#fail(new Error("hanim-live does not answer. Start it again: your edits are saved."));
      this.onLost();
    };
    socket.onmessage = ({ data }) => {
      const length = new DataView(data).getUint32(0, true);
      const fields = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
      const answer = { ...fields, payload: new Uint8Array(data, 4 + length) };
      if (answer.type === "done") this.#waiting.shift()?.resolve(answer);
      else if (answer.type === "error") this.#waiting.shift()?.reject(new Error(answer.message));
      else if (answer.type === "changed") this.onChange();
      else this.#waiting[0]?.onNews?.(answer);
    };
    return /** @type {Promise<WebSocket>} */ (new Promise((resolve) => (socket.onopen = () => resolve(socket))));
  }

  /** @param {Error} error */
  #fail(error) {
    this.#socket = null;
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }
}
