/** Importing files that are dropped or picked. Each import has a socket of its own, and closing that calls it off. */

import { find } from "../page/dom.js";
import { onDrop } from "../page/upload.js";
import { refresh } from "./actions.js";
import { Channel } from "./channel.js";
import { onClick } from "./elements.js";
import { reviewMapping } from "./mapping.js";
import { complain, state, update } from "./state.js";

const CHUNK_BYTES = 256 * 1024; // The most that a message may hold.
/** Files that only serve another: a skeleton, a buffer or a mapping. */
const COMPANION = /\.(asf|bin|map)$/i;

export function mountImporting() {
  const [picker, dropSign] = [find("#files", HTMLInputElement), find("#drop-sign", HTMLElement)];
  for (const selector of ["#import", "#import-first"]) onClick(selector, () => picker.click());
  picker.addEventListener("change", () => {
    importAll(Array.from(picker.files ?? []));
    picker.value = ""; // Else the same file could not be picked again.
  });
  onDrop(dropSign, (files) => files.then(importAll, complain));
}

/** @param {File[]} files */
async function importAll(files) {
  if (state.job) return complain(new Error(`${state.job.label}: wait for that, or cancel it.`));
  const companions = files.filter(({ name }) => COMPANION.test(name));
  const motions = files.filter((file) => !companions.includes(file));
  try {
    for (const file of motions.length ? motions : files) await importOne(file, motions.length ? companions : []);
  } catch (error) {
    complain(error);
  }
  update({ job: null });
}

/**
 * @param {File} file
 * @param {File[]} companions
 */
async function importOne(file, companions) {
  const channel = new Channel();
  /** @type {(stage: string, share: number | null) => void} */
  const report = (stage, share) => update({ job: { label: `${stage} ${file.name}`, share, cancel: () => channel.close() } });
  try {
    update({ toast: null });
    report("Sending", null);
    for (const part of [...companions, file]) {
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
    const { name, notes } = await channel.ask({ type: "import", mapping }, ({ stage, share }) => report(stage, share));
    update({ toast: { text: [`Imported ${name}.`, ...notes].join(" ") } });
    await refresh(name);
  } finally {
    channel.close();
  }
}
