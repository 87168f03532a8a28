/** Laying a behaviour over a part of the live performer. */

import { find, setText } from "./dom.js";
import { state, watch } from "./state.js";
/** @import { Connection } from "../client/connection.js" */

/** @param {Connection} connection */
export function mountLayers(connection) {
  const [part, behaviour] = [find("#layer-part", HTMLSelectElement), find("#layer-behaviour", HTMLSelectElement)];
  let shown = "";

  function draw() {
    const layers = state.status?.layers ?? {};
    behaviour.disabled = !state.status;
    // The status comes every second, and must not disturb an open list.
    if (shown === part.value + JSON.stringify(layers)) return;
    shown = part.value + JSON.stringify(layers);
    behaviour.value = layers[part.value] ?? "";
    const lines = Object.entries(layers).map(([name, motion]) => `${motion} on the ${name.replace("_", " ")}`);
    setText(find("#layers", HTMLElement), lines.length ? `Shown, but not recorded: ${lines.join(", ")}` : "");
  }

  part.addEventListener("change", draw);
  behaviour.addEventListener("change", () => connection.send({ type: "set_layer", part: part.value, behaviour: behaviour.value || null }));
  watch(["status"], draw);
}
