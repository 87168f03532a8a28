/** The export dialog. An export has a socket of its own, so editing goes on meanwhile. */

import { find } from "../page/dom.js";
import { Channel } from "./channel.js";
import { onClick, onSubmit, save } from "./elements.js";
import { complain, state, update } from "./state.js";

export function mountExporting() {
  const dialog = onSubmit("#export-dialog", download);
  const form = find("form", HTMLFormElement, dialog);

  function offerOptions() {
    const data = new FormData(form);
    const format = `${data.get("format")}${data.get("format") === "x3d" ? find("#x3d-motion", HTMLSelectElement).value : ""}`;
    for (const group of form.querySelectorAll("fieldset")) {
      const formats = group.dataset.for?.split(" ");
      if (formats) group.hidden = group.disabled = !formats.includes(format);
    }
  }

  form.addEventListener("change", offerOptions);
  onClick("#export", () => {
    find("#export-rate", HTMLInputElement).placeholder = String(Number(state.take?.clip.rate_hz.toFixed(2)));
    offerOptions();
    dialog.showModal();
  });
}

/** @param {Record<string, string | undefined>} fields */
async function download({ format, rate_hz, units, names, rest, motion, tolerance_deg }) {
  if (!state.take) return;
  const [{ name }, channel] = [state.take, new Channel()];
  const numbers = { rate_hz: rate_hz ? Number(rate_hz) : null, tolerance_deg: tolerance_deg && Number(tolerance_deg) };
  const request = { type: "export", name, format, units, names, t_pose: rest === "t", interpolators: motion === "-keys", ...numbers };
  update({ job: { label: `Exporting ${name}.${format}`, share: null, cancel: () => channel.close() } });
  await channel.ask(request).then(({ file_name, payload }) => save(file_name, new Blob([payload])), complain);
  channel.close();
  update({ job: null });
}
