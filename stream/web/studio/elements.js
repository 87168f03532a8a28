/** Small helpers that the studio's views share. */

import { find } from "../page/dom.js";

const THIS_YEAR = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const OLDER = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/**
 * @param {string} selector
 * @param {() => unknown} act
 */
export function onClick(selector, act) {
  const button = find(selector, HTMLButtonElement);
  button.addEventListener("click", act);
  return button;
}

/**
 * @param {string} selector A dialog that holds a form.
 * @param {(fields: Record<string, string>) => unknown} act
 */
export function onSubmit(selector, act) {
  const [dialog, form] = [find(selector, HTMLDialogElement), find(`${selector} form`, HTMLFormElement)];
  form.addEventListener("submit", () => act(Object.fromEntries(Array.from(new FormData(form), ([name, value]) => [name, String(value)]))));
  find(".cancel", HTMLElement, dialog).addEventListener("click", () => dialog.close());
  return dialog;
}

/** @param {string} name One of the style sheet's colours. */
export function color(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {number} unix_s */
export function dated(unix_s) {
  const date = new Date(1000 * unix_s);
  return (date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OLDER).format(date);
}

/** @param {string} name Such as `left_hand`. */
export function spoken(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}
