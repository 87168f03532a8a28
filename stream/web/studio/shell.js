/** What surrounds the views: tabs, messages, progress, and what is enabled. */

import { find, setText } from "../page/dom.js";
import { onClick } from "./elements.js";
import { state, update, watch } from "./state.js";

const TOAST_MS = 12_000;

export function mountShell() {
  const [toast, job, busy] = ["#toast", "#job", "#busy"].map((selector) => find(selector, HTMLElement));
  const [progress, undo] = [find("progress", HTMLProgressElement, job), onClick("#toast-undo", () => state.toast?.undo?.())];
  const tabs = ["edit", "pose"].map((tab) => onClick(`#${tab}-tab`, () => update({ tab })));
  let timer = 0;
  onClick("#toast-close", () => update({ toast: null }));
  onClick("#job-cancel", () => state.job?.cancel?.());
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("keydown", (event) => event.stopPropagation());
  addEventListener("click", ({ detail, target }) => {
    // After a click with the pointer, Space should play, not press that button again.
    const button = target instanceof Element && detail ? target.closest("button:not(.handle)") : null;
    if (button instanceof HTMLElement && !button.closest("dialog")) button.blur();
  });
  ignoreRepeats();

  let chosenId = state.chosen?.id;
  watch(["chosen"], () => {
    // These were opened for the take before.
    if (state.chosen?.id !== chosenId) for (const name of ["rename", "export"]) find(`#${name}-dialog`, HTMLDialogElement).close();
    chosenId = state.chosen?.id;
  });
  watch(["take"], () => {
    const notes = find("#guesses", HTMLElement);
    notes.hidden = !state.take?.notes.length;
    setText(notes, state.take?.notes.join(" ") ?? "");
  });
  watch(["tab"], () => {
    for (const tab of tabs) {
      tab.ariaPressed = String(tab.value === state.tab);
      find(`#${tab.value}-panel`, HTMLElement).hidden = tab.value !== state.tab;
    }
  });
  watch(["take", "isLive"], () => {
    for (const part of document.querySelectorAll(".needs-take")) part.toggleAttribute("inert", !state.take);
    find("#live", HTMLElement).hidden = !state.isLive;
  });
  watch(["busy"], () => setText(busy, state.busy ? `${state.busy}…` : ""));
  watch(["toast"], () => {
    clearTimeout(timer);
    [toast.hidden, undo.hidden] = [!state.toast, !state.toast?.undo];
    toast.classList.toggle("problem", Boolean(state.toast?.isProblem));
    setText(find("p", HTMLElement, toast), state.toast?.text ?? "");
    if (state.toast && !state.toast.isProblem && !state.toast.undo) timer = setTimeout(() => update({ toast: null }), TOAST_MS);
  });
  watch(["job"], () => {
    job.hidden = !state.job;
    setText(find("p", HTMLElement, job), state.job?.label ?? "");
    if (typeof state.job?.share === "number") progress.value = state.job.share;
    else progress.removeAttribute("value");
  });
}

/**
 * A double click, or a key that is held down, acts once. The second would meet the result of the first: the edited
 * take, the next one in the list, or whatever lay behind a dialog. Buttons of the class `repeats` are meant to count each.
 */
function ignoreRepeats() {
  /** @param {Event} event */
  const ignore = (event) => {
    if (!(event.target instanceof Element) || event.target.closest(".repeats")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const isButton = (/** @type {EventTarget | null} */ target) => target instanceof Element && target.closest("button");
  addEventListener("click", (event) => event.detail > 1 && isButton(event.target) && ignore(event), { capture: true });
  const isTyping = (/** @type {KeyboardEvent} */ { key, target }) => key !== "Enter" && target instanceof HTMLInputElement;
  addEventListener("keydown", (event) => event.repeat && ["Enter", " ", "Delete"].includes(event.key) && !isTyping(event) && ignore(event), { capture: true });
}
