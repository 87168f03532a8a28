/** The list of takes, and making, renaming and deleting one. */

import { find, setText } from "../page/dom.js";
import { create, open, remove, rename } from "./actions.js";
import { clock, element, onClick, onSubmit } from "./elements.js";
import { state, watch } from "./state.js";
import { drawThumbnail } from "./thumbnail.js";
/** @import { Listed } from "./state.js" */

const THUMBNAIL_PX = 48;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const OLDER = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
/** @type {Record<string, "previousElementSibling" | "nextElementSibling" | undefined>} */
const NEIGHBOURS = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" };

export function mountLibrary() {
  const list = find("#library", HTMLElement);
  const newName = find("#new-name", HTMLInputElement);
  /** Rows are kept, since new ones would take the focus from a keyboard user. */
  const rows = new Map(/** @type {[string, {row: HTMLElement, drawn?: Listed}][]} */ ([]));

  const creating = onSubmit("#create-dialog", ({ behaviour, duration_s }) => create(behaviour, Number(duration_s)));
  const renaming = onSubmit("#rename-dialog", ({ name }) => state.take && rename(state.take.name, name));
  for (const selector of ["#create", "#create-first"]) onClick(selector, () => creating.showModal());
  onClick("#delete", () => state.take && remove(state.take.name));
  onClick("#rename", () => {
    newName.value = state.take?.name ?? "";
    renaming.showModal();
    newName.select();
  });
  list.addEventListener("keydown", (event) => {
    const [way, row] = [NEIGHBOURS[event.key], /** @type {HTMLElement} */ (event.target)];
    if (event.key === "Delete") remove(row.title);
    if (!way) return;
    event.preventDefault();
    event.stopPropagation();
    /** @type {HTMLElement | null} */ (row[way])?.focus();
  });

  watch(["takes", "take"], () => {
    const takes = state.takes ?? [];
    const current = takes.map((take, index) => {
      const kept = rows.get(take.name) ?? { row: element("button", { type: "button", title: take.name, onclick: () => open(take.name) }) };
      if (kept.drawn !== take) fill(kept.row, take);
      rows.set(take.name, { row: kept.row, drawn: take });
      kept.row.ariaCurrent = take.name === state.take?.name ? "true" : null;
      kept.row.tabIndex = (state.take ? kept.row.ariaCurrent : !index) ? 0 : -1;
      return kept.row;
    });
    if (current.length !== list.children.length || current.some((row, index) => row !== list.children[index])) {
      const focused = [...list.children].findIndex((row) => row === document.activeElement);
      list.replaceChildren(...current);
      current[Math.min(focused, current.length - 1)]?.focus();
    }
    find("#welcome", HTMLElement).hidden = state.takes?.length !== 0;
    setText(find("#folder", HTMLElement), state.folder);
    setText(find("#take-name", HTMLElement), state.take?.name ?? "");
    document.title = state.take ? `${state.take.name} · hanim-live studio` : "hanim-live studio";
  });
}

/**
 * @param {HTMLElement} row
 * @param {Listed} take
 */
function fill(row, { name, created_unix_s, summary }) {
  const picture = element("canvas", {});
  drawThumbnail(picture, summary, THUMBNAIL_PX);
  const date = new Date(1000 * created_unix_s);
  const facts = [(date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OLDER).format(date), summary ? clock(summary.duration_s, 1) : ""];
  const below = element("span", {}, ...facts.map((fact) => element("small", {}, fact)));
  row.replaceChildren(picture, element("span", {}, element("b", {}, name), below));
}
