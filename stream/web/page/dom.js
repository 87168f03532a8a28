/** What the live page and the studio share: finding and making elements, and binding keys. */

const DOWNLOAD_LIFE_MS = 60_000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} at ${selector}`);
  return element;
}

/** @param {string} selector */
export function findX3D(selector) {
  return /** @type {X3DElement} */ (find(selector, HTMLElement));
}

/**
 * Leaves equal text alone, so that a screen reader does not announce it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Whether a key belongs to the browser or to the control that has the focus.
 * @param {KeyboardEvent} event
 */
export function isTaken({ ctrlKey, metaKey, altKey, key, target }) {
  const isTyping = target instanceof Element && target.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
  const isChoosing = target instanceof Element && target.matches("select, [type=radio], [type=range]") && !/^([a-z]|F\d)$/i.test(key);
  return ctrlKey || metaKey || altKey || isTyping || isChoosing;
}

/** Makes the key named in each control's `aria-keyshortcuts` click it. */
export function bindShortcuts() {
  addEventListener("keydown", (event) => {
    if (event.repeat || isTaken(event)) return;
    for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
      const isNamed = control instanceof HTMLElement && control.ariaKeyShortcuts === event.key.toUpperCase();
      if (!isNamed || control.closest("[inert]")) continue;
      event.preventDefault(); // Or a drop-down with the focus would also jump to an option with that letter.
      control.click();
    }
  });
}

/**
 * An element of the X3D scene.
 * @param {string} type
 * @param {Record<string, string>} fields
 * @param {Element[]} children
 */
export function node(type, fields, ...children) {
  const made = /** @type {X3DElement} */ (document.createElement(type));
  for (const [name, value] of Object.entries(fields)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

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
 * Clears a canvas and sizes it to its box. The pen then works in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function penOf(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** @param {number} time_s */
export function clock(time_s, decimals = 2) {
  const rounded_s = Number(time_s.toFixed(decimals));
  return `${Math.floor(rounded_s / 60)}:${(rounded_s % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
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
