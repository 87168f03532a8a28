/** Choosing the figure, by dropping or picking files, and what the server says of it. */

import { element, find, setText } from "./dom.js";
import { isBroadcast } from "./settings.js";
import { state, update, watch } from "./state.js";
import { onDrop, upload } from "./upload.js";
/** @import { Connection } from "../client/connection.js" */

/** @param {Connection} connection */
export function mountFigures(connection) {
  const picker = find("#figure-files", HTMLInputElement);
  const [open, reset, name, joints, problem, notes, dropSign] = [
    "#open-figure",
    "#reset-figure",
    "#figure-name",
    "#figure-joints",
    "#figure-problem",
    "#figure-notes",
    "#drop-sign",
  ].map((selector) => find(selector, HTMLElement));

  open.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    load(Array.from(picker.files ?? []));
    picker.value = ""; // Else the same file could not be picked again after an edit.
  });
  reset.addEventListener("click", () => {
    update({ upload: { isBusy: false, problem: null } });
    connection.send({ type: "reset_figure" });
    open.focus();
  });
  if (!isBroadcast) onDrop(dropSign, load);

  watch(["hello"], () => {
    if (!state.hello?.figure) return;
    const { figure, skeleton, unmatched } = state.hello;
    setText(name, figure.name);
    setText(joints, skeleton.names.length === 1 ? "1 joint" : `${skeleton.names.length} joints`);
    reset.hidden = figure.built_in;
    const lines = [...(unmatched.length ? [`Joints that did not match: ${unmatched.join(", ")}`] : []), ...figure.notes];
    notes.replaceChildren(...lines.map((line) => element("li", {}, line)));
    if (lines.length) notes.scrollIntoView({ block: "nearest" });
  });
  watch(["upload"], () => {
    open.ariaBusy = state.upload.isBusy ? "true" : null;
    setText(problem, state.upload.problem ?? "");
    problem.hidden = !state.upload.problem;
    if (state.upload.problem) problem.scrollIntoView({ block: "nearest" });
  });
}

/** @param {File[] | Promise<File[]>} files */
async function load(files) {
  update({ upload: { isBusy: true, problem: null } });
  try {
    await upload("/upload/figure", await files);
    update({ upload: { isBusy: false, problem: null } });
  } catch (error) {
    update({ upload: { isBusy: false, problem: /** @type {Error} */ (error).message } });
  }
}
