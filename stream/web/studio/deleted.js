/** The list of deleted takes, from which each can be restored. */

import { element, find, setText } from "../page/dom.js";
import { restore } from "./actions.js";
import { dated } from "./elements.js";
import { state, watch } from "./state.js";

export function mountDeleted() {
  const panel = find("#deleted", HTMLDetailsElement);
  let drawn = "";
  watch(["deleted"], () => {
    const { deleted } = state;
    const tickets = deleted.map(({ ticket }) => ticket).join();
    if (tickets === drawn) return; // New rows would take the focus from a keyboard user.
    drawn = tickets;
    panel.hidden = !deleted.length;
    setText(find("summary", HTMLElement, panel), `Deleted takes (${deleted.length})`);
    const rows = deleted.map((take) =>
      element(
        "li",
        {},
        element("span", { title: take.name }, element("b", {}, take.name), element("small", {}, `Deleted ${dated(take.deleted_unix_s)}`)),
        element("button", { type: "button", ariaLabel: `Restore ${take.name}`, onclick: () => restore(take) }, "Restore"),
      ),
    );
    find("ul", HTMLElement, panel).replaceChildren(...rows);
  });
}
