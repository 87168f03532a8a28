/** The list of recorded takes, with their downloads. */

import { find, save } from "./dom.js";
import { state, update, watch } from "./state.js";
/** @import { Take } from "../client/protocol.js" */

export function mountTakes() {
  const list = find("#takes", HTMLUListElement);
  let listed = "";
  watch(["recorder"], () => {
    const takes = state.recorder?.takes ?? [];
    // The recorder reports every second, and new rows would take the focus from a keyboard user.
    if (listed === JSON.stringify(takes)) return;
    listed = JSON.stringify(takes);
    list.replaceChildren(...takes.map(row).reverse());
  });
}

/** @param {Take} take */
function row({ name, duration_s, is_interrupted }) {
  const item = document.importNode(find("#take", HTMLTemplateElement).content, true);
  find(".name", HTMLElement, item).textContent = name;
  find(".duration", HTMLElement, item).textContent = `${duration_s.toFixed(1)} s${is_interrupted ? ", interrupted" : ""}`;
  Object.assign(find("a", HTMLElement, item), { href: `studio#${new URLSearchParams({ take: name })}`, ariaLabel: `Edit ${name}` });
  for (const button of item.querySelectorAll("button")) {
    button.ariaLabel = `Download ${name} as ${button.textContent}`;
    button.addEventListener("click", async () => {
      if (button.ariaBusy) return;
      button.ariaBusy = "true";
      update({ problem: null });
      await download(`${name}.${button.value}`).catch((error) => update({ problem: error.message }));
      button.ariaBusy = null;
    });
  }
  return item;
}

/**
 * A plain link could show neither that the take is being solved nor why that failed.
 * @param {string} fileName
 */
async function download(fileName) {
  const response = await fetch(`takes/${encodeURIComponent(fileName)}`);
  if (!response.ok) throw new Error(await response.text());
  save(response.headers.get("Content-Type") === "application/zip" ? `${fileName}.zip` : fileName, await response.blob());
}
