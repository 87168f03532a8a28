/** The edits that apply to a range or a whole take, and the history with its undo and redo. */

import { element, find, setText } from "../page/dom.js";
import { edit, step } from "./actions.js";
import { onClick, spoken } from "./elements.js";
import { state, update, watch } from "./state.js";
/** @import { Edit } from "./state.js" */

const BEHAVIOURS = ["stand", "walk", "run", "wave"];

/**
 * `fields` are those of the form that it shows, with their first values.
 * @type {Record<string, {help: string, range?: "needed" | "used", fields?: Record<string, string>}>}
 */
const KINDS = {
  trim: { help: "Keeps only the range.", range: "needed" },
  cut: { help: "Removes the range, and carries on from where the figure stood.", range: "needed", fields: { blend_s: "0.3" } },
  retime: { help: "Makes the take faster or slower.", fields: { speed: "1.5" } },
  smooth: { help: "Evens out jitter. Planted feet stay put.", fields: { window_s: "0.2" } },
  mirror: { help: "Swaps left and right." },
  in_place: { help: "Takes out the travel, as on a treadmill." },
  loop: { help: "Keeps the range, and blends its end into its start. These ranges loop best:", range: "used", fields: { blend_s: "0.5" } },
  join: { help: "Adds a motion where this one ends.", fields: { source: "", duration_s: "", blend_s: "0.4" } },
  layer: { help: "Takes parts from another motion, over the range.", range: "used", fields: { source: "", parts: "", blend_s: "0.3" } },
};

export function mountEdits() {
  const [form, kinds] = [find("#edit-form", HTMLFormElement), find("#kinds", HTMLElement)];
  const [apply, source] = [find("#apply", HTMLButtonElement), find("#source", HTMLSelectElement)];

  /** @param {string} kind */
  function choose(kind) {
    update({ kind });
    for (const button of kinds.querySelectorAll("button")) button.ariaPressed = String(button.value === kind);
    for (const group of form.querySelectorAll("fieldset")) {
      const first = KINDS[kind].fields?.[group.name];
      group.hidden = group.disabled = first === undefined;
      if (first) find("input", HTMLInputElement, group).value = first;
    }
    explain();
  }

  function explain() {
    const { kind } = state;
    apply.ariaDisabled = String(Boolean(state.busy)); // Unlike `disabled`, this leaves it the focus.
    apply.disabled = KINDS[kind].range === "needed" && !state.range;
    setText(apply, `Apply ${kind.replace("_", " ")}`);
    const how = apply.disabled ? " Choose it first: press I and O, or hold Shift and drag on the timeline." : "";
    setText(find("#edit-help", HTMLElement), KINDS[kind].help + how);
  }

  kinds.append(...Object.keys(KINDS).map((value) => element("button", { type: "button", value, onclick: () => choose(value) }, spoken(value))));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [data, { kind, range, take }] = [new FormData(form), state];
    if (!take) return;
    const numbers = Array.from(form.querySelectorAll("input[type=number]:enabled"), (input) => /** @type {HTMLInputElement} */ (input));
    /** @type {Record<string, unknown>} */
    const fields = Object.fromEntries(numbers.filter(({ value }) => value).map(({ name, valueAsNumber }) => [name, valueAsNumber]));
    if (data.has("source")) fields.source = data.get("source");
    if (kind === "layer") fields.parts = data.getAll("parts");
    if (kind === "layer" && !data.has("parts")) return update({ toast: { text: "Choose at least one part.", isProblem: true } });
    if (range && KINDS[kind].range) [fields.start_s, fields.end_s] = range.map((frame) => take.clip.time_s(frame));
    edit(kind, fields, state.takes?.find(({ name }) => `${name}.take` === fields.source));
  });
  choose(state.kind);

  watch(["range", "busy"], explain);
  /** @type {string[][]} The id and the value of each take in the list of sources. */
  let offered = [];
  watch(["takes"], () => {
    const names = (state.takes ?? []).map(({ id, name }) => [id, `${name}.take`]);
    // The choice stays with its take through a new name, and does not pass to one that takes the old name.
    const chosenId = offered.find(([, name]) => name === source.value)?.[0];
    const chosen = chosenId ? (names.find(([id]) => id === chosenId)?.[1] ?? "") : source.length ? source.value : "walk";
    offered = names;
    source.replaceChildren(
      element("optgroup", { label: "Behaviours" }, ...BEHAVIOURS.map((name) => new Option(spoken(name), name))),
      element("optgroup", { label: "Takes" }, ...(state.takes ?? []).map(({ name }) => new Option(name, `${name}.take`))),
    );
    source.value = chosen;
  });
}

export function mountHistory() {
  const list = find("#history", HTMLElement);
  const [undo, redo] = [onClick("#undo", () => step("undo")), onClick("#redo", () => step("redo"))];
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isTyping = event.target instanceof HTMLInputElement && ["text", "number"].includes(event.target.type);
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isTyping) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) redo.click();
    else if (state.change) update({ change: null, preview: null });
    else (state.toast?.undo ?? (() => undo.click()))();
  });
  watch(["take"], () => {
    const { edits = [], undone = [] } = state.take ?? {};
    [undo.disabled, redo.disabled] = [!edits.length, !undone.length];
    /** @type {(done: Edit, className: string) => HTMLElement} */
    const row = (done, className) => element("li", { className }, element("b", {}, spoken(done.kind)), " ", element("span", {}, details(done)));
    list.replaceChildren(...edits.map((done) => row(done, "")), ...undone.map((done) => row(done, "undone")));
    list.children[edits.length - 1]?.scrollIntoView({ block: "nearest" });
  });
}

/** @param {Edit} done */
function details({ source, parts, move_m, turn_deg, time_s, start_s, end_s, speed, window_s }) {
  return [
    source?.replace(/(\.take)?#\w+$/, ""),
    [...(parts ?? []), ...Object.keys(move_m ?? {})].map((name) => name.replace("_", " ")).concat(Object.keys(turn_deg ?? {})).join(", "),
    time_s !== undefined && `at ${time_s.toFixed(2)} s`,
    typeof end_s === "number" && `${(start_s ?? 0).toFixed(2)}–${end_s.toFixed(2)} s`,
    speed && `${speed}×`,
    window_s && `${window_s} s`,
  ]
    .filter(Boolean)
    .join(" · ");
}
