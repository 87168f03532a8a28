/** Choosing which of a take's people is shown and edited. */

import { find } from "../page/dom.js";
import { open } from "./showing.js";
import { state, watch } from "./state.js";

export function mountPeople() {
  const picker = find("#person", HTMLSelectElement);
  picker.addEventListener("change", () => state.take && open(state.take, picker.selectedIndex + 1));
  watch(["take"], () => {
    const { person = 1, people = 1 } = state.take ?? {};
    picker.hidden = find("#export-people", HTMLElement).hidden = people === 1;
    picker.replaceChildren(...Array.from({ length: people }, (_, index) => new Option(`Person ${index + 1} of ${people}`)));
    picker.selectedIndex = person - 1;
  });
}
