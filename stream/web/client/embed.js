/** What the script tag does. This module and those that it imports are bundled into hanim-live.js. */

import { buildSkippedNodes } from "./catching-up.js";
import { registerHAnimNodes } from "./hanim-nodes.js";
import { Live } from "./live.js";

const USUAL_SERVER = "http://127.0.0.1:8765";

/** @param {boolean} isServed Whether the script came from hanim-live itself, rather than from a saved copy. */
export function start(isServed) {
  if ("hanimLive" in window) return;
  const { address, dataset } = ownTag();
  const server = dataset.server || (isServed && address ? new URL(".", address).href : USUAL_SERVER);
  const live = new Live({ server, humanoids: dataset.humanoids, people: dataset.people, nats: dataset.nats, subject: dataset.subject });
  Object.assign(window, { hanimLive: live });

  onceX3DOMIsHere(() => {
    registerHAnimNodes();
    buildSkippedNodes();
  });
  if ((isServed || "server" in dataset || "nats" in dataset) && dataset.connect?.toLowerCase() !== "false") live.connect();
}

/** @returns {{address?: string, dataset: DOMStringMap}} An `import` has no tag, and so no attributes. */
function ownTag() {
  // A module has no `currentScript`, and `import.meta` would be a syntax error in a plain script.
  const address = new Error().stack?.match(/((?:https?|file):\/\/\S+?):\d+:\d+/)?.[1];
  const tag = document.currentScript ?? [...document.scripts].find(({ src }) => src === address);
  return tag instanceof HTMLScriptElement ? { address: tag.src || address, dataset: tag.dataset } : { address, dataset: {} };
}

/** @param {() => void} work X3DOM's tag may come after ours, or be added by another script. */
function onceX3DOMIsHere(work) {
  if ("x3dom" in window) return work();
  const waiting = new AbortController();
  const check = () => {
    if (!("x3dom" in window)) return;
    waiting.abort();
    work();
  };
  document.addEventListener("load", check, { capture: true, signal: waiting.signal }); // Of any script.
  addEventListener("load", check, { signal: waiting.signal });
}
