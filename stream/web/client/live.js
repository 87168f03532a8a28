/** The `hanimLive` object of an embedding page, as docs/embedding.md describes it. */

import { Connection } from "./connection.js";
import { describe } from "./description.js";
import { watchHumanoids } from "./humanoid.js";
import { nameOf } from "./nodes.js";
import { Puppet } from "./puppet.js";
/** @import { Humanoid } from "./humanoid.js" */
/** @import { FaceMap, SourceState } from "./protocol.js" */

export class Live extends EventTarget {
  /** @type {"disconnected" | "connecting" | SourceState} */
  #state = "disconnected";
  #defaultServer;
  #hangUp = () => {};

  /** @param {string} defaultServer */
  constructor(defaultServer) {
    super();
    this.#defaultServer = defaultServer;
  }

  get state() {
    return this.#state;
  }

  /**
   * Drives the page's humanoids, and any that come later, until `disconnect`. It replaces an earlier connection.
   * @param {{server?: string, humanoids?: string[], people?: string[], faceMap?: FaceMap}} options `humanoids` picks some
   * by name, DEF or id. `people` names one for each person in turn; the rest follow the first person.
   */
  connect({ server = this.#defaultServer, humanoids: wanted, people = [], faceMap = {} } = {}) {
    const address = new URL("/ws", (server.includes("://") ? server : `http://${server}`).replace(/^http/, "ws")).href;
    this.#hangUp();
    let hasWarned = false;
    const status = new Connection(address, ["status"], {
      onMessage: (message) => message.type === "status" && this.#enter(message.state),
      onLost: () => {
        // A browser does not tell a page why a socket was refused.
        if (!hasWarned) console.warn(`hanim-live: waiting for ${server}. It must run with --allow-origin ${origin}`);
        hasWarned = true;
        this.#enter("connecting");
      },
    });

    /** @type {Map<Humanoid, () => void>} */
    const driven = new Map();
    /** @param {Humanoid[]} all */
    const driveOnly = (all) => {
      for (const [humanoid, release] of driven) if (!all.includes(humanoid) && driven.delete(humanoid)) release();
      for (const humanoid of all) {
        const { node, joints } = humanoid;
        const aliases = [node._vf.name, node._DEF, node._xmlNode.id].filter(Boolean);
        const person = people.findIndex((name) => aliases.includes(name)) + 1;
        const isWanted = person || !wanted || wanted.some((name) => aliases.includes(name));
        if (!isWanted || !joints.length || driven.has(humanoid)) continue;
        driven.set(humanoid, this.#drive(humanoid, person || 1, address, faceMap));
      }
    };
    const unwatch = watchHumanoids(driveOnly);
    this.#hangUp = () => {
      unwatch();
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
    const { skeleton, joints, toPose } = describe(humanoid, faceMap);
    const who = { humanoid: humanoid.node._xmlNode, name: nameOf(humanoid.node), person };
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
          if (unmatched.length) console.warn("hanim-live: joints that did not match in", who.name, unmatched.join(", "));
          if (face.unmatched.length) console.warn("hanim-live: displacers that did not match in", who.name, face.unmatched.join(", "));
          this.#tell("figure", { ...who, names, unmatched, face });
        } else if (message.type === "pose" && names && puppet) {
          puppet.show(message);
          this.#tell("frame", { ...who, ...message, names, position: puppet.position.bind(puppet) });
        } else if (message.type === "error") {
          console.error("hanim-live: cannot drive", who.name, message.message);
          this.#tell("error", { ...who, message: message.message });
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
