/** Gets what a `Connection` gets, from the websocket port of a NATS server to which hanim-live publishes. */

import { RETRY_MS } from "./connection.js";
import { Delivery } from "./delivery.js";
/** @import { Listeners } from "./connection.js" */
/** @import { Description } from "./protocol.js" */

const SILENCE_MS = 3500; // hanim-live publishes its status every second.
const ASKING_MS = 2000;
const [STATUS, ANSWERS, POSES] = ["1", "2", "3"]; // Our subscriptions.
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class BrokerConnection {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #delivery;

  /**
   * @param {{address: string, subject: string}} broker The address may have a user and a password, or a token as its user.
   * @param {Listeners} listeners
   * @param {{person: number, skeleton: Description}} [figure] Without one, only the status comes.
   */
  constructor({ address, subject }, { onMessage, onLost }, figure) {
    const url = new URL(address);
    const [user, pass] = [url.username, url.password].map(decodeURIComponent);
    const login = pass ? { user, pass } : { auth_token: user || undefined };
    url.username = url.password = "";
    this.#delivery = new Delivery(onMessage);

    const open = () => {
      const [socket, reader] = [new WebSocket(url), new Reader()];
      const inbox = `_INBOX.${crypto.getRandomValues(new Uint32Array(4)).join("")}`;
      let [feed, asked_ms] = ["", -Infinity];
      const say = (/** @type {string} */ lines) => socket.send(encoder.encode(`${lines}\r\n`));
      const ask = () => {
        if (!figure || performance.now() - asked_ms < ASKING_MS) return;
        const request = JSON.stringify(figure);
        asked_ms = performance.now();
        say(`PUB ${subject}.join ${inbox} ${encoder.encode(request).length}\r\n${request}`);
      };
      const heard = () => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => onLost?.(false), SILENCE_MS);
      };

      /**
       * @param {string} subscription
       * @param {Uint8Array} payload
       */
      const take = (subscription, payload) => {
        if (payload[0] !== "{".charCodeAt(0)) return feed && this.#delivery.take(payload.slice().buffer);
        const text = decoder.decode(payload);
        const fields = JSON.parse(text);
        if (subscription === STATUS) heard();
        if (subscription === STATUS && !fields.feeds.includes(feed)) ask(); // As after hanim-live has started again.
        if (fields.type === "hello") say(`${feed ? `UNSUB ${POSES}\r\n` : ""}SUB ${(feed = fields.subject)} ${POSES}`);
        this.#delivery.take(text);
      };

      this.#socket = Object.assign(socket, { binaryType: "arraybuffer" });
      socket.onmessage = ({ data }) => {
        for (const { words, payload } of reader.read(new Uint8Array(data))) {
          if (words[0] === "INFO") {
            say(`CONNECT ${JSON.stringify({ verbose: false, protocol: 1, ...login })}`);
            say(`SUB ${subject}.status ${STATUS}${figure ? `\r\nSUB ${inbox} ${ANSWERS}` : ""}`);
            heard();
            ask();
          } else if (words[0] === "PING") say("PONG");
          else if (words[0] === "MSG") take(words[2], payload);
          else if (words[0] === "-ERR") onMessage({ type: "error", message: `The NATS server says ${words.slice(1).join(" ")}` });
        }
      };
      socket.onclose = () => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(open, RETRY_MS * (1 + 3 * Math.random())); // A whole audience must not return at once.
        onLost?.(false);
      };
    };
    open();
  }

  /** For good: no listener is called after this. */
  close() {
    clearTimeout(this.#timer);
    this.#delivery.drop();
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
  }
}

/** NATS's lines and payloads pay no heed to where one websocket message ends and the next begins. */
class Reader {
  #unread = new Uint8Array();

  /** @param {Uint8Array} bytes */
  *read(bytes) {
    let unread = new Uint8Array(this.#unread.length + bytes.length);
    unread.set(this.#unread);
    unread.set(bytes, this.#unread.length);
    for (let end; (end = unread.indexOf("\n".charCodeAt(0)) + 1); ) {
      const words = decoder.decode(unread.subarray(0, end)).trim().split(/\s+/);
      const size = words[0] === "MSG" ? Number(words.at(-1)) : 0;
      const next = words[0] === "MSG" ? end + size + 2 : end;
      if (next > unread.length) break;
      const payload = unread.subarray(end, end + size);
      unread = unread.subarray(next);
      yield { words, payload };
    }
    this.#unread = unread;
  }
}
