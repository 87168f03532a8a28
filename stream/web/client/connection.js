/** A websocket to the server that comes back by itself. */

import { Delivery } from "./delivery.js";
/** @import { Command, Description, Message } from "./protocol.js" */

/**
 * @typedef {object} Listeners
 * @property {(message: Message) => void} onMessage
 * @property {(message: Message) => void} [onArrival] Hears of each message as it comes, before any is held back or blended.
 * @property {boolean} [smoothsSlowSource] Whether `onMessage` gets blended poses while the source gives few.
 * @property {(isRevoked: boolean) => void} [onLost] After a revoked link, it does not come back.
 */

export const RETRY_MS = 500;
export const REVOKED = 4401;
const [QUICK_TRIES, SLOW_RETRY_MS] = [20, 3000];

/**
 * @param {string} route
 * @param {string} page An address on the server. Whatever comes before its last slash is kept, such as a token.
 */
export function socketAddress(route, page = location.href) {
  return new URL(route, page).href.replace(/^http/i, "ws");
}

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #retry = 0;
  #delivery;

  /**
   * @param {string} address The websocket's, without a query.
   * @param {string[]} topics
   * @param {Listeners} listeners
   * @param {number} person Whose poses to get.
   * @param {Description} [skeleton] The figure that they are to fit, if not the server's own.
   */
  constructor(address, topics, { onMessage, onArrival, onLost, smoothsSlowSource }, person = 1, skeleton = undefined) {
    // A browser takes in messages however busy its page is. Unpaced, a slow page would fall ever further behind.
    const url = `${address}?topics=${topics.join(",")}&paced=true&person=${person}&format=auto`;
    let [failures, isFitted] = [0, true];
    this.#delivery = new Delivery((message) => {
      if (message.type === "hello") isFitted = !(skeleton && message.figure);
      if (isFitted || message.type === "error") onMessage(message);
      else if (skeleton && message.type === "hello") this.send({ type: "describe_figure", skeleton });
    }, smoothsSlowSource);
    const open = () => {
      this.#socket = new WebSocket(url);
      this.#socket.binaryType = "arraybuffer";
      this.#socket.onmessage = ({ data }) => {
        failures = 0;
        this.#delivery.take(data, (message) => {
          if (topics.includes(message.type)) this.send({ type: "next", topic: message.type });
          onArrival?.(message);
        });
      };
      this.#socket.onclose = ({ code }) => {
        const isSlowed = url.startsWith("wss") && ++failures > QUICK_TRIES; // Its link may be wrong, which counts as guessing.
        if (code !== REVOKED) this.#retry = setTimeout(open, isSlowed ? SLOW_RETRY_MS : RETRY_MS);
        onLost?.(code === REVOKED);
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
    this.#delivery.drop();
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
  }
}
