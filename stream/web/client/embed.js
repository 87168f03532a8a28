/** What the script tag does. stream/script.py joins this module and those that it imports into hanim-live.js. */

import { registerHAnimNodes } from "./hanim-nodes.js";
import { Live } from "./live.js";

const USUAL_SERVER = "http://127.0.0.1:8765";

/** @param {boolean} isServed Whether the script came from hanim-live itself, rather than from a saved copy. */
export function start(isServed) {
  if ("hanimLive" in window) return;
  const { src, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
  const live = new Live(dataset.server || (isServed ? new URL(src).origin : USUAL_SERVER));
  Object.assign(window, { hanimLive: live });

  // X3DOM reads its scenes once the page has loaded, so its tag may come after ours.
  if ("x3dom" in window) teachX3DOM();
  else addEventListener("load", teachX3DOM, { once: true });

  if ((isServed || "server" in dataset) && dataset.connect !== "false") {
    const [humanoids, people] = [dataset.humanoids, dataset.people].map((list) => list?.split(",").map((name) => name.trim()));
    live.connect({ humanoids, people });
  }
}

function teachX3DOM() {
  if (!("x3dom" in window)) return console.error("hanim-live: this page has no X3DOM. Add its script tag.");
  registerHAnimNodes();
  // If X3DOM has read the page already, it skipped the elements that it did not know.
  for (const element of document.querySelectorAll("HAnimHumanoid, HAnimMotion")) {
    if (!("_x3domNode" in element) && element.parentElement && "_x3domNode" in element.parentElement) {
      element.replaceWith(element.cloneNode(true));
    }
  }
}
