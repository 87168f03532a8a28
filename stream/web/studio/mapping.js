/** The dialog that shows which H-Anim joint each of a file's joints drives, and lets the user change that. */

import { clock, element, find, save, setText } from "../page/dom.js";
import { drawThumbnail } from "./thumbnail.js";
/** @import { Answer, Channel } from "./channel.js" */

const PREVIEW_PX = 200;

/**
 * Rejects with an AbortError if the user cancels.
 * @param {string} fileName
 * @param {Answer} found
 * @param {Channel} channel
 * @returns {Promise<Record<string, string> | "figure">} The H-Anim joint for each of the file's, or "" for none; or that
 * the user wants the file's figure instead of its motion.
 */
export function reviewMapping(fileName, found, channel) {
  const dialog = find("#mapping-dialog", HTMLDialogElement);
  const [accept, keep] = ["#accept-mapping", "#save-mapping"].map((selector) => find(selector, HTMLButtonElement));
  const notes = find("#mapping-notes", HTMLElement);
  /** @type {HTMLSelectElement[]} */
  const pickers = found.joints.map((/** @type {string[]} */ [name, given]) => {
    /** @type {HTMLOptionElement[]} */
    const options = found.targets.map((/** @type {string} */ target) => new Option(target));
    const picker = document.createElement("select");
    picker.name = name;
    picker.append(new Option("Not used", ""), ...options);
    picker.addEventListener("change", () => change(picker));
    picker.value = given;
    return picker;
  });
  const mapping = () => Object.fromEntries(pickers.map(({ name, value }) => [name, value]));

  /** @param {Answer} answer */
  function show({ summary, notes: lines, file }) {
    drawThumbnail(find("#mapping-preview", HTMLCanvasElement), summary, PREVIEW_PX);
    const used = `${pickers.filter(({ value }) => value).length} of ${pickers.length} joints used`;
    setText(find("#mapping-facts", HTMLElement), summary ? `${clock(summary.duration_s, 1)} · ${used}` : used);
    setText(notes, lines.join("\n"));
    accept.disabled = keep.disabled = !summary;
    keep.onclick = () => save(`${fileName.replace(/\.[^.]*$/, "")}.map`, new Blob([file]));
  }

  /** @param {HTMLSelectElement} picker */
  function change(picker) {
    for (const other of pickers) if (other !== picker && other.value === picker.value) other.value = "";
    accept.disabled = keep.disabled = true;
    channel.ask({ type: "map", mapping: mapping() }).then(show, ({ message }) => setText(notes, message));
  }

  setText(find("#mapping-file", HTMLElement), fileName);
  find("#mapping", HTMLElement).replaceChildren(...pickers.map((picker) => element("label", {}, element("span", {}, picker.name), picker)));
  find(".cancel", HTMLElement, dialog).onclick = () => dialog.close();
  find("#use-figure", HTMLElement).hidden = !found.has_figure;
  find("#use-figure", HTMLElement).onclick = () => dialog.close("figure");
  show(found);
  dialog.returnValue = "";
  dialog.showModal();
  accept.focus();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => (dialog.returnValue ? resolve(dialog.returnValue === "figure" ? "figure" : mapping()) : reject(new DOMException("Called off", "AbortError")));
  });
}
