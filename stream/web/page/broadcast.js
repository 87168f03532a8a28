/** The framing and background pickers, and the clean view that shows nothing but the figure. */

import { find } from "./dom.js";
import { broadcastAddress, isBroadcast } from "./settings.js";
import { choose, state, update, watch } from "./state.js";

/** @type {Record<string, string | undefined>} */
const COLORS = { studio: "", transparent: "transparent", green: "#00ff00", blue: "#0000ff", magenta: "#ff00ff" };

export function mountBroadcast() {
  const framings = [...find("#framing", HTMLElement).querySelectorAll("button")];
  const [background, address] = [find("#background", HTMLSelectElement), find("#address", HTMLInputElement)];
  const [clean, stage] = [find("#clean", HTMLButtonElement), find("#stage", HTMLElement)];
  if (!(state.settings.background in COLORS)) background.add(new Option(`#${state.settings.background}`, state.settings.background));

  for (const button of framings) button.addEventListener("click", () => choose({ framing: button.value }));
  background.addEventListener("change", () => choose({ background: background.value }));
  address.addEventListener("focus", () => address.select());
  /** @param {boolean} isClean */
  const show = (isClean) => {
    if (isBroadcast || isClean === state.isClean) return;
    update({ isClean });
    requestAnimationFrame(() => (isClean ? stage : clean).focus());
  };
  clean.addEventListener("click", () => show(!state.isClean));
  stage.addEventListener("dblclick", () => show(false));
  addEventListener("keydown", ({ key }) => key === "Escape" && show(false));

  watch(["settings", "isClean", "links"], () => {
    const { settings, isClean } = state;
    for (const button of framings) button.ariaPressed = String(button.value === settings.framing);
    background.value = settings.background;
    address.value = state.links ? broadcastAddress(settings, state.links.watch_here) : "";
    document.documentElement.classList.toggle("clean", isClean);
    find("aside", HTMLElement).inert = isClean; // Its keys would record, or leave the page, with nothing to show it.
    const main = find("main", HTMLElement);
    main.dataset.background = settings.background;
    main.style.backgroundColor = COLORS[settings.background] ?? `#${settings.background}`;
  });
}
