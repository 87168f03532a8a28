/**
 * The socket that carries pictures to hanim-live. It lets only as many be under way as the round trip needs, so a slow
 * network drops pictures and never queues them.
 */

import { RETRY_MS, REVOKED, socketAddress } from "../client/connection.js";
import { update } from "./state.js";

/** @type {Record<number, "revoked" | "replaced" | "unwanted" | undefined>} Codes after which it does not try again. */
const ENDS = { [REVOKED]: "revoked", 4404: "unwanted", 4409: "replaced" };
const SILENCE_MS = 4000; // A lost network closes no socket.
const [PICTURE_MS, MOST_UNDER_WAY] = [1000 / 30, 10];

export class Uplink {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {number[]} When each picture that is under way was sent. */
  #sent_ms = [];
  #quickest_ms = Infinity;
  #address;
  #timer = 0;

  /** @param {string} number Which of the source's phones this is. */
  constructor(number) {
    this.#address = socketAddress(`camera/ws?${new URLSearchParams({ number })}`);
    this.open();
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  get hasRoom() {
    const needed = Number.isFinite(this.#quickest_ms) ? Math.ceil(this.#quickest_ms / PICTURE_MS) + 2 : 1;
    return this.isOpen && this.#sent_ms.length < Math.min(needed, MOST_UNDER_WAY);
  }

  open() {
    this.#hangUp();
    const socket = (this.#socket = new WebSocket(this.#address));
    this.#timer = setTimeout(() => this.#lose(), 2 * SILENCE_MS);
    socket.onopen = () => {
      clearTimeout(this.#timer);
      update({ link: "open", wasOpen: true });
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type !== "received") return;
      this.#quickest_ms = Math.min(this.#quickest_ms, performance.now() - (this.#sent_ms.shift() ?? -Infinity));
      this.#awaitAnswer();
      update({ news: message });
    };
    socket.onclose = ({ code }) => this.#lose(ENDS[code]);
  }

  /** @param {ArrayBuffer} picture */
  sendPicture(picture) {
    if (!this.isOpen) return;
    if (this.#sent_ms.push(performance.now()) === 1) this.#awaitAnswer();
    this.#socket?.send(picture);
  }

  /** @param {import("../client/protocol.js").Command} command */
  send(command) {
    if (this.isOpen) this.#socket?.send(JSON.stringify(command));
  }

  #awaitAnswer() {
    clearTimeout(this.#timer);
    if (this.#sent_ms.length) this.#timer = setTimeout(() => this.#lose(), SILENCE_MS);
  }

  /** @param {"revoked" | "replaced" | "unwanted"} [end] */
  #lose(end) {
    this.#hangUp();
    update({ link: end ?? "lost", news: null });
    if (!end) this.#timer = setTimeout(() => this.open(), 2 * RETRY_MS);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    [this.#socket, this.#sent_ms, this.#quickest_ms] = [null, [], Infinity];
  }
}
