/** The export dialog. An export has a socket of its own, so editing goes on meanwhile. */

import { find, save } from "../page/dom.js";
import { inTurn } from "./actions.js";
import { asSeen } from "./asking.js";
import { Channel } from "./channel.js";
import { onClick, onSubmit } from "./elements.js";
import { complain, state, update } from "./state.js";
/** @import { Take } from "./state.js" */

export function mountExporting() {
  const dialog = onSubmit("#export-dialog", (fields) => inTurn(async (take) => void download(take, fields)));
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

/**
 * @param {Take} take
 * @param {Record<string, string | undefined>} fields
 */
async function download(take, { format, rate_hz, units, names, rest, motion, tolerance_deg }) {
  const [{ name }, channel] = [take, new Channel()];
  const numbers = { rate_hz: rate_hz ? Number(rate_hz) : null, tolerance_deg: tolerance_deg && Number(tolerance_deg) };
  const request = { type: "export", ...asSeen(take), format, units, names, t_pose: rest === "t", interpolators: motion === "-keys", ...numbers };
  update({ job: { label: `Exporting ${name}.${format}`, share: null, cancel: () => channel.close() } });
  await channel.ask(request).then(({ file_name, payload, notes = [] }) => {
    save(file_name, new Blob([payload]));
    if (notes.length) update({ toast: { text: [`Exported ${file_name}.`, ...notes].join(" ") } });
  }, complain);
  channel.close();
  update({ job: null });
}
