/** Finding elements and binding keys. */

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
  const element = /** @type {X3DElement} */ (document.createElement(type));
  for (const [name, value] of Object.entries(fields)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
