/** A websocket to the server that comes back by itself. */

import { decode } from "./protocol.js";
/** @import { Command, Message } from "./protocol.js" */

const RETRY_MS = 500;

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #retry = 0;

  /**
   * @param {string} address The websocket's, without a query.
   * @param {string[]} topics
   * @param {{onMessage: (message: Message) => void, onLost?: () => void}} listeners
   * @param {number} person Whose poses to get.
   */
  constructor(address, topics, { onMessage, onLost }, person = 1) {
    // A browser takes in messages however busy its page is. Unpaced, a slow page would fall ever further behind.
    const url = `${address}?topics=${topics.join(",")}&paced=true&person=${person}`;
    const open = () => {
      this.#socket = new WebSocket(url);
      this.#socket.binaryType = "arraybuffer";
      this.#socket.onmessage = ({ data }) => {
        const message = decode(data);
        if (!message) return;
        if (topics.includes(message.type)) this.send({ type: "next", topic: message.type });
        onMessage(message);
      };
      this.#socket.onclose = () => {
        this.#retry = setTimeout(open, RETRY_MS);
        onLost?.();
      };
    };
    open();
  }

  /**
   * A command given while disconnected is dropped: it would be stale by the time that it arrived.
   * @param {Command} command
   */
  send(command) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  /** For good: no listener is called after this. */
  close() {
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
  }
}
