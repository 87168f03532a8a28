/** The links and QR codes by which phones send their cameras and other devices watch. */

import { element, find, setText } from "./dom.js";
import { isBroadcast } from "./settings.js";
import { state, update, watch } from "./state.js";

/**
 * @typedef {{url: string, qr: string | null}} Link
 * @typedef {{cameras: (Link & {number: number})[], watch: Link | null, watch_here: string, is_reachable: boolean}} Links
 */

const RENEWING_MS = 300;

/** @param {import("../client/connection.js").Connection} connection */
export function mountSharing(connection) {
  if (isBroadcast) return;
  const [section, dialog, waiting] = [find("#devices", HTMLElement), find("#link-dialog", HTMLDialogElement), find("#waiting", HTMLElement)];
  const [cameraButton, watchButton] = ["#share-camera", "#share-watch"].map((selector) => find(selector, HTMLButtonElement));
  /** @type {"camera" | "watch"} */
  let right = "camera";

  async function load() {
    const root = new URL("..", location.href).href; // Without our token.
    const response = await fetch(`links.json?${new URLSearchParams({ root })}`).catch(() => null);
    if (response?.ok) update({ links: await response.json() });
  }

  function show() {
    const { links } = state;
    if (!links) return;
    const cameras = () => links.cameras.map((link) => card(link, links.cameras.length > 1 ? `Phone ${link.number}` : "", true));
    const reach = links.is_reachable ? "" : " Only this computer can open it. For other devices, start with --host 0.0.0.0.";
    const warning = links.watch ? " If the browser warns about the certificate, go on past that." : "";
    const scan = `${links.watch ? "Scan the code with a phone, or open the link" : "Open the link"} in any browser that has a camera.${warning}${reach}`;
    [section.hidden, cameraButton.hidden, watchButton.hidden] = [!links.watch && !links.cameras.length, !links.cameras.length, !links.watch];
    setText(find("h2", HTMLElement, dialog), right === "camera" ? "Use a phone as the camera" : "Let others watch");
    setText(find("p", HTMLElement, dialog), right === "camera" ? scan : `Anybody with this link sees the figure, and nothing else.${reach}`);
    find(".cards", HTMLElement, dialog).replaceChildren(...(right === "camera" ? cameras() : links.watch ? [card(links.watch, "", false)] : []));
    find("#revoke", HTMLElement).hidden = !links.watch;
    setText(find("p", HTMLElement, waiting), scan);
    find(".cards", HTMLElement, waiting).replaceChildren(...cameras());
  }

  for (const [button, its] of /** @type {const} */ ([[cameraButton, "camera"], [watchButton, "watch"]])) {
    button.addEventListener("click", () => {
      right = its;
      show();
      dialog.showModal();
      load(); // Another program may have revoked it.
    });
  }
  find("#revoke", HTMLButtonElement).addEventListener("click", () => {
    connection.send({ type: "revoke", right });
    setTimeout(load, RENEWING_MS);
  });
  watch(["links"], show);
  watch(["link"], () => state.link === "open" && load());
  watch(["links", "status"], () => {
    const { links, status } = state;
    const needsPhone = status?.source === "Phone" || (links?.cameras.length ?? 0) > 1;
    waiting.hidden = !(needsPhone && links?.cameras.length && status?.state === "source_lost");
  });
}

/**
 * @param {Link} link
 * @param {string} title
 * @param {boolean} isCamera
 */
function card({ url, qr }, title, isCamera) {
  const address = new URL(url, location.href).href;
  const field = Object.assign(document.createElement("input"), { type: "text", readOnly: true, value: address, ariaLabel: `${title} link`.trim() });
  field.addEventListener("focus", () => field.select());
  const opener = element("a", { href: address, target: "_blank", textContent: isCamera ? "Use this browser's camera" : "Open it here" });
  const made = document.createElement("div");
  made.className = "card";
  made.append(field, opener);
  if (qr) made.prepend(Object.assign(new Image(), { src: qr, alt: "QR code" }));
  if (title) made.prepend(element("b", {}, title));
  return made;
}
