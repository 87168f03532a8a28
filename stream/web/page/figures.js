/** Choosing the figure, by dropping or picking files or a look for our own, and what the server says of it. */

import { attribute, strings } from "../client/character/elements.js";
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
  mountLook();

  watch(["hello"], () => {
    if (!state.hello?.figure) return;
    const { figure, skeleton, unmatched } = state.hello;
    setText(name, figure.name);
    setText(joints, skeleton.names.length === 1 ? "1 joint" : `${skeleton.names.length} joints`);
    reset.hidden = figure.built_in;
    setText(reset, figure.name === "Mannequin" ? "Usual look" : "Mannequin");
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

/** Our own figure tells its look in its `info`. Other figures have none to choose. */
function mountLook() {
  const form = find("#look", HTMLFormElement);
  form.addEventListener("change", () => load([new File([JSON.stringify(Object.fromEntries(new FormData(form)))], "mannequin.look.json")]));
  watch(["humanoid"], () => {
    const facts = Object.fromEntries(strings(attribute(state.humanoid?.node._xmlNode, "info")).map((fact) => fact.split("=")));
    form.hidden = !(facts.hair_color && state.hello?.figure?.name === "Mannequin");
    if (state.upload.isBusy) return; // A later choice is on its way.
    for (const field of form.querySelectorAll("input")) field.value = facts[field.name] ?? field.value;
    find("select", HTMLSelectElement, form).value = facts.hair;
  });
}

/** @param {File[] | Promise<File[]>} files */
async function load(files) {
  update({ upload: { isBusy: true, problem: null } });
  try {
    await upload("upload/figure", await files);
    update({ upload: { isBusy: false, problem: null } });
  } catch (error) {
    update({ upload: { isBusy: false, problem: /** @type {Error} */ (error).message } });
  }
}
