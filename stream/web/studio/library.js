/** The list of takes, and making, renaming and deleting one. */

import { clock, element, find, setText } from "../page/dom.js";
import { create, remove, rename } from "./actions.js";
import { dated, onClick, onSubmit } from "./elements.js";
import { open } from "./showing.js";
import { state, watch } from "./state.js";
import { drawThumbnail } from "./thumbnail.js";
/** @import { Listed } from "./state.js" */

const THUMBNAIL_PX = 48;
/** @type {Record<string, "previousElementSibling" | "nextElementSibling" | undefined>} */
const NEIGHBOURS = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" };

export function mountLibrary() {
  const list = find("#library", HTMLElement);
  const newName = find("#new-name", HTMLInputElement);
  /** Rows are kept, since new ones would take the focus from a keyboard user. */
  const rows = new Map(/** @type {[string, {row: HTMLElement, drawn?: Listed}][]} */ ([]));

  const creating = onSubmit("#create-dialog", ({ behaviour, duration_s }) => create(behaviour, Number(duration_s)));
  const renaming = onSubmit("#rename-dialog", ({ name }) => rename(name));
  for (const selector of ["#create", "#create-first"]) onClick(selector, () => creating.showModal());
  onClick("#delete", () => state.take && remove(state.take.id));
  onClick("#rename", () => {
    newName.value = state.take?.name ?? "";
    renaming.showModal();
    newName.select();
  });
  list.addEventListener("keydown", (event) => {
    const [way, row] = [NEIGHBOURS[event.key], /** @type {HTMLButtonElement} */ (event.target)];
    if (event.key === "Delete") remove(row.value);
    if (!way) return;
    event.preventDefault();
    event.stopPropagation();
    /** @type {HTMLElement | null} */ (row[way])?.focus();
  });

  watch(["takes", "chosen"], () => {
    const takes = state.takes ?? [];
    const current = takes.map((take, index) => {
      const kept = rows.get(take.id) ?? { row: element("button", { type: "button", value: take.id }) };
      kept.row.onclick = () => open(take);
      if (kept.drawn !== take) fill(kept.row, take);
      rows.set(take.id, { row: kept.row, drawn: take });
      kept.row.ariaCurrent = take.id === state.chosen?.id ? "true" : null;
      kept.row.tabIndex = (state.chosen ? kept.row.ariaCurrent : !index) ? 0 : -1;
      return kept.row;
    });
    if (current.length !== list.children.length || current.some((row, index) => row !== list.children[index])) {
      const focused = [...list.children].findIndex((row) => row === document.activeElement);
      list.replaceChildren(...current);
      current[Math.min(focused, current.length - 1)]?.focus();
    }
    find("#welcome", HTMLElement).hidden = state.takes?.length !== 0;
    setText(find("#folder", HTMLElement), state.folder);
    setText(find("#take-name", HTMLElement), state.chosen?.name ?? "");
    document.title = state.chosen ? `${state.chosen.name} · hanim-live studio` : "hanim-live studio";
  });
}

/**
 * @param {HTMLElement} row
 * @param {Listed} take
 */
function fill(row, { name, created_unix_s, summary }) {
  const picture = element("canvas", {});
  drawThumbnail(picture, summary, THUMBNAIL_PX);
  row.title = name;
  const facts = [dated(created_unix_s), summary ? clock(summary.duration_s, 1) : ""];
  const below = element("span", {}, ...facts.map((fact) => element("small", {}, fact)));
  row.replaceChildren(picture, element("span", {}, element("b", {}, name), below));
}
