/** Says which parts of the first figure, other than its soles, are being held still on something. */

import { CONTACTS } from "../client/protocol.js";
import { find, setText } from "./dom.js";
import { state, watch } from "./state.js";

const WORDS = CONTACTS.map((name) => name.replace(/^l_/, "left ").replace(/^r_/, "right "));

export function mountResting() {
  const line = find("#resting", HTMLElement);
  watch(["pose"], () => {
    const parts = WORDS.filter((word, at) => state.pose?.all_contacts[at] && !word.endsWith("sole"));
    // Once shown it keeps its line, so that the controls below do not hop.
    if (parts.length) line.hidden = false;
    setText(line, `Resting: ${parts.join(", ") || "–"}`);
  });
}
