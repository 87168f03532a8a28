/** Small helpers that the studio's views share. */

import { find } from "../page/dom.js";

const DOWNLOAD_LIFE_MS = 60_000;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const OLDER = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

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

/**
 * Clears a canvas and sizes it to its box. The pen then works in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function penOf(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** @param {string} name One of the style sheet's colours. */
export function color(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {number} time_s */
export function clock(time_s, decimals = 2) {
  const rounded_s = Number(time_s.toFixed(decimals));
  return `${Math.floor(rounded_s / 60)}:${(rounded_s % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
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

/**
 * @param {string} fileName
 * @param {Blob} content
 */
export function save(fileName, content) {
  const link = element("a", { href: URL.createObjectURL(content), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_LIFE_MS);
}
