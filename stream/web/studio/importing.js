/** Importing files that are dropped or picked. Each import has a socket of its own, and closing that calls it off. */

import { find } from "../page/dom.js";
import { onDrop } from "../page/upload.js";
import { openListed } from "./actions.js";
import { Channel } from "./channel.js";
import { onClick } from "./elements.js";
import { useFigure } from "./figure.js";
import { reviewMapping } from "./mapping.js";
import { complain, state, update } from "./state.js";

const CHUNK_BYTES = 256 * 1024; // The most that a message may hold.
/** Files that only serve another: a skeleton, a buffer or a mapping. */
const COMPANION = /\.(asf|bin|map)$/i;
const FIGURE = /\.(vrm|glb|gltf|fbx|x3d[vz]*|wr[lz])$/i;
const OF_A_FIGURE = /\.(png|jpe?g|webp|gif|bmp|tga|face\.json)$/i;

export function mountImporting() {
  const [picker, dropSign] = [find("#files", HTMLInputElement), find("#drop-sign", HTMLElement)];
  for (const selector of ["#import", "#import-first"]) onClick(selector, () => picker.click());
  picker.addEventListener("change", () => {
    importAll(Array.from(picker.files ?? []));
    picker.value = ""; // Else the same file could not be picked again.
  });
  onDrop(dropSign, (files) => files.then(importAll, complain));
}

/** @param {File[]} files Each that fails stops only itself, and one message at the end tells of them all. */
async function importAll(files) {
  if (state.job) return complain(new Error(`${state.job.label}: wait for that, or cancel it.`));
  if (document.querySelector("#mapping-dialog[open]")) return;
  const hasFigure = files.some(({ name }) => FIGURE.test(name));
  const companions = files.filter(({ name }) => COMPANION.test(name) || (hasFigure && OF_A_FIGURE.test(name)));
  const motions = files.filter((file) => !companions.includes(file));
  const waiting = motions.length ? motions : [...files];
  const [cancelled, undisturbed] = [new AbortController(), whileUserWaits()];
  /** @type {string[][]} */
  const [imported, problems] = [[], []];
  let newest;
  update({ toast: null });
  for (let file; !cancelled.signal.aborted && (file = waiting.shift()); ) {
    try {
      const { name, id, notes } = await importOne(file, motions === waiting ? companions : [], cancelled);
      imported.push([...(id ? [`Imported ${name}.`] : []), ...notes].join(" "));
      newest = id ?? newest;
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      if (name !== "AbortError") problems.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
      else if (files.length > 1) imported.push(`Left out ${file.name}.`);
    }
  }
  if (waiting.length) imported.push(`Left out ${waiting.map(({ name }) => name).join(", ")}.`);
  const text = [...problems, ...imported].join("\n");
  update({ job: null, toast: text ? { text, isProblem: problems.length > 0 } : null });
  // Somebody who has gone on working keeps their take on the stage.
  const mayOpen = !undisturbed.signal.aborted || !state.chosen;
  undisturbed.abort();
  await openListed({ id: mayOpen ? newest : undefined });
}

/** @returns {AbortController} It aborts when the user does anything that is not part of the import. */
function whileUserWaits() {
  const waiting = new AbortController();
  /** @param {Event} event */
  const notice = ({ target }) => (target instanceof Element && target.closest("#mapping-dialog, #job")) || waiting.abort();
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, notice, { capture: true, signal: waiting.signal });
  return waiting;
}

/**
 * @param {File} file
 * @param {File[]} companions
 * @param {AbortController} cancelled
 * @returns {Promise<Record<string, any>>} With no `id` if it was a figure.
 */
async function importOne(file, companions, cancelled) {
  const channel = new Channel();
  const cancel = () => {
    cancelled.abort();
    channel.close();
  };
  /** @type {(stage: string, share: number | null) => void} */
  const report = (stage, share) => update({ job: { label: `${stage} ${file.name}`, share, cancel } });
  try {
    report("Sending", null);
    for (const part of [...companions.filter(({ name }) => COMPANION.test(name)), file]) {
      await channel.ask({ type: "upload", file_name: part.name, size_bytes: part.size });
      for (let at = 0; at < part.size; at += CHUNK_BYTES) {
        report("Sending", at / part.size);
        await channel.ask(part.slice(at, at + CHUNK_BYTES));
      }
    }
    report("Reading", null);
    const found = await channel.ask({ type: "map" });
    if (found.joints) update({ job: null });
    const mapping = found.joints ? await reviewMapping(file.name, found, channel) : null;
    report("Importing", null);
    if (found.is_figure || mapping === "figure") return { notes: [await useFigure(file, companions)] };
    return await channel.ask({ type: "import", mapping }, ({ stage, share }) => report(stage, share));
  } finally {
    channel.close();
  }
}
