/** The `hanimLive` object of an embedding page, as docs/embedding.md describes it. */

import { BrokerConnection } from "./broker.js";
import { Casting, onceLoaded } from "./casting.js";
import { Connection, socketAddress } from "./connection.js";
import { describe } from "./description.js";
import { watchHumanoids } from "./humanoid.js";
import { nameOf } from "./nodes.js";
import { blockage, refusal, usualCure } from "./obstacles.js";
import { Puppet } from "./puppet.js";
/** @import { Names } from "./casting.js" */
/** @import { Humanoid } from "./humanoid.js" */
/** @import { Listeners } from "./connection.js" */
/** @import { Description, FaceMap, SourceState } from "./protocol.js" */

/** @typedef {(listeners: Listeners, figure?: {person: number, skeleton: Description}) => {close(): void}} Dial */

const PATIENCE_MS = 2000; // A socket neither opens nor fails while the browser waits for the user's leave.

export class Live extends EventTarget {
  /** @type {"disconnected" | "connecting" | SourceState} */
  #state = "disconnected";
  #tag;
  #hangUp = () => {};

  /** @param {{server: string, humanoids?: string, people?: string, nats?: string, subject?: string}} tag What `connect` falls back on. */
  constructor(tag) {
    super();
    this.#tag = tag;
  }

  get state() {
    return this.#state;
  }

  /**
   * Drives the page's humanoids, and any that come later, until `disconnect`. It replaces an earlier connection.
   * @param {{server?: string | URL, nats?: string, subject?: string, humanoids?: Names, people?: Names, faceMap?: FaceMap}} options `humanoids` picks
   * some by name. `people` names one for each person in turn; the rest follow the first person.
   */
  connect({ server, nats = server ? undefined : this.#tag.nats, subject = this.#tag.subject ?? "hanim", humanoids, people, faceMap = {} } = {}) {
    const given = String(server ?? this.#tag.server).trim();
    const address = nats?.trim().replace(/^http/i, "ws") || socketAddress("ws", rootOf(given));
    /** @type {Dial} */
    const dial = (listeners, figure) =>
      nats
        ? new BrokerConnection({ address, subject }, listeners, figure)
        : new Connection(address, [figure ? "pose" : "status"], listeners, figure?.person, figure?.skeleton);
    const casting = new Casting({ humanoids, people }, this.#tag);
    this.#hangUp();
    /** @type {Map<Humanoid, {person: number, release: () => void}>} */
    const driven = new Map();
    const warned = new Set();
    /** @param {string} line */
    const warnOnce = (line) => {
      if (!warned.has(line)) console.warn(`hanim-live: ${line}`);
      warned.add(line);
    };
    /** @param {string} message */
    const complain = (message) => {
      if (!warned.has(message)) this.#tell("error", { message, humanoid: null });
      warnOnce(message);
    };
    const url = new URL(address);
    const refused = refusal(url);
    if (refused) {
      this.#enter("disconnected");
      return void setTimeout(complain, 0, refused);
    }
    const explain = async () => {
      const blocked = await blockage(url);
      if (blocked && this.#state === "connecting") complain(blocked);
      return blocked;
    };
    const patience = setTimeout(explain, PATIENCE_MS);
    const status = dial({
      onMessage: (message) => {
        if (message.type === "error") complain(message.message);
        if (message.type !== "status") return;
        for (const [{ node }, { person }] of driven) {
          if (message.state !== "tracking" || person === 1 || message.people.includes(person)) continue;
          warnOnce(`"${nameOf(node)}" waits for person ${person}. hanim-live must run with --people ${person} or more.`);
        }
        this.#enter(message.state);
      },
      onLost: async (isRevoked) => {
        this.#enter(isRevoked ? "disconnected" : "connecting");
        if (isRevoked) complain("this page's link has been revoked. Get a new one from hanim-live's own page.");
        else if (await explain()) return;
        else warnOnce(nats ? `waiting for the NATS server at ${url.host}, and for hanim-live --publish to "${subject}".` : usualCure(url));
      },
    });

    /** @type {Humanoid[]} */
    let present = [];
    /** @param {Humanoid[]} all */
    const driveOnly = (all) => {
      const roles = casting.roles((present = all));
      for (const [humanoid, { person, release }] of driven) if (roles.get(humanoid) !== person && driven.delete(humanoid)) release();
      for (const [humanoid, person] of roles) {
        if (!driven.has(humanoid)) driven.set(humanoid, { person, release: this.#drive(humanoid, person, dial, faceMap) });
      }
    };
    const unwatch = watchHumanoids(driveOnly);
    const stopWaiting = onceLoaded(() => {
      for (const absence of casting.absences(present)) {
        warnOnce(absence.message);
        this.#tell("error", { ...absence, humanoid: null });
      }
    });
    this.#hangUp = () => {
      clearTimeout(patience);
      unwatch();
      stopWaiting();
      status.close();
      driveOnly([]);
    };
    this.#enter("connecting");
  }

  /** Hands the humanoids back to their own animations. */
  disconnect() {
    this.#hangUp();
    this.#enter("disconnected");
  }

  /**
   * Each humanoid has a socket of its own, on which it gets poses that fit it.
   * @param {Humanoid} humanoid
   * @param {number} person
   * @param {Dial} dial
   * @param {FaceMap} faceMap
   * @returns {() => void} Ends it.
   */
  #drive(humanoid, person, dial, faceMap) {
    const who = { humanoid: humanoid.node._xmlNode, name: nameOf(humanoid.node), person };
    /** @param {string} message */
    const refuse = (message) => {
      console.error("hanim-live: cannot drive", who.name, message);
      this.#tell("error", { ...who, message });
    };
    if (!humanoid.joints.length) {
      const timer = setTimeout(refuse, 0, "It has no HAnimJoint. Mend it with `hanim-live convert old.x3d -o figure.x3d`.");
      return () => clearTimeout(timer);
    }
    const { skeleton, joints, toPose } = describe(humanoid, faceMap);
    /** @type {Puppet | undefined} */
    let puppet;
    /** @type {string[] | null} Null until the server has answered the description. */
    let names = null;
    const connection = dial({
      onMessage: (message) => {
        if (message.type === "hello") {
          const { unmatched, face } = message;
          names = message.skeleton.names;
          puppet?.release();
          puppet = new Puppet(humanoid, message, joints, toPose);
          if (unmatched.length && !humanoid.character) console.warn("hanim-live: joints that did not match in", who.name, unmatched.join(", "));
          if (face.unmatched.length) console.warn("hanim-live: displacers that did not match in", who.name, face.unmatched.join(", "));
          this.#tell("figure", { ...who, names, unmatched, face });
        } else if (message.type === "pose" && names && puppet) {
          puppet.show(message);
          this.#tell("frame", { ...who, ...message, names, position: puppet.position.bind(puppet) });
        } else if (message.type === "error") {
          refuse(message.message);
        }
      },
    }, { person, skeleton });
    return () => {
      connection.close();
      puppet?.release();
    };
  }

  /** @param {Live["state"]} state */
  #enter(state) {
    if (state === this.#state) return;
    this.#state = state;
    this.#tell("state", { state });
  }

  /**
   * @param {string} type
   * @param {object} detail
   */
  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/**
 * A server's address as a folder. It may have a token or a proxy's prefix, or be that of the websocket or the script.
 * @param {string} given
 */
function rootOf(given) {
  const url = new URL(given.includes("://") ? given : `http://${given}`);
  return new URL(url.pathname.replace(/\/(ws|[^/]*\.(js|html))?$/, "") + "/", url).href;
}
