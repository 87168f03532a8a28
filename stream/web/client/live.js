/** The `hanimLive` object of an embedding page, as docs/embedding.md describes it. */

import { Casting, onceLoaded } from "./casting.js";
import { Connection } from "./connection.js";
import { describe } from "./description.js";
import { watchHumanoids } from "./humanoid.js";
import { nameOf } from "./nodes.js";
import { Puppet } from "./puppet.js";
/** @import { Names } from "./casting.js" */
/** @import { Humanoid } from "./humanoid.js" */
/** @import { FaceMap, SourceState } from "./protocol.js" */

export class Live extends EventTarget {
  /** @type {"disconnected" | "connecting" | SourceState} */
  #state = "disconnected";
  #tag;
  #hangUp = () => {};

  /** @param {{server: string, humanoids?: string, people?: string}} tag What `connect` falls back on. */
  constructor(tag) {
    super();
    this.#tag = tag;
  }

  get state() {
    return this.#state;
  }

  /**
   * Drives the page's humanoids, and any that come later, until `disconnect`. It replaces an earlier connection.
   * @param {{server?: string | URL, humanoids?: Names, people?: Names, faceMap?: FaceMap}} options `humanoids` picks
   * some by name. `people` names one for each person in turn; the rest follow the first person.
   */
  connect({ server: given = this.#tag.server, humanoids, people, faceMap = {} } = {}) {
    const server = String(given).trim();
    const address = new URL("/ws", (server.includes("://") ? server : `http://${server}`).replace(/^http/i, "ws")).href;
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
    const status = new Connection(address, ["status"], {
      onMessage: (message) => {
        if (message.type !== "status") return;
        for (const [{ node }, { person }] of driven) {
          if (message.state !== "tracking" || person === 1 || message.people.includes(person)) continue;
          warnOnce(`"${nameOf(node)}" waits for person ${person}. hanim-live must run with --people ${person} or more.`);
        }
        this.#enter(message.state);
      },
      onLost: () => {
        // A browser does not tell a page why a socket was refused.
        warnOnce(`waiting for ${server}. It must run with --allow-origin ${origin}`);
        this.#enter("connecting");
      },
    });

    /** @type {Humanoid[]} */
    let present = [];
    /** @param {Humanoid[]} all */
    const driveOnly = (all) => {
      const roles = casting.roles((present = all));
      for (const [humanoid, { person, release }] of driven) if (roles.get(humanoid) !== person && driven.delete(humanoid)) release();
      for (const [humanoid, person] of roles) {
        if (!driven.has(humanoid)) driven.set(humanoid, { person, release: this.#drive(humanoid, person, address, faceMap) });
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
   * @param {string} address
   * @param {FaceMap} faceMap
   * @returns {() => void} Ends it.
   */
  #drive(humanoid, person, address, faceMap) {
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
    const connection = new Connection(address, ["pose"], {
      onMessage: (message) => {
        if (message.type === "hello" && message.figure) {
          names = null;
          connection.send({ type: "describe_figure", skeleton });
        } else if (message.type === "hello") {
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
    }, person);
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
