/** Reads a character's X3D from its elements, because X3DOM's nodes lack X3D 4's materials. */

/**
 * Letter case does not count, as a page's own elements have lost it.
 * @param {Element | undefined} element
 * @param {string} name
 */
export function attribute(element, name) {
  return Array.from(element?.attributes ?? []).find((own) => own.name.toLowerCase() === name.toLowerCase())?.value;
}

/**
 * @param {Element | undefined} element
 * @param {string} kind
 * @param {string} [field] The `containerField`, if that matters.
 * @returns {Element[]} A USE gives what it names.
 */
export function children(element, kind, field) {
  return Array.from(element?.children ?? [])
    .filter((child) => child.localName.toLowerCase() === kind.toLowerCase() && (!field || attribute(child, "containerField") === field))
    .map((child) => {
      const label = attribute(child, "USE");
      const all = label ? Array.from(humanoidAround(child)?.querySelectorAll(child.localName) ?? []) : [];
      return all.find((other) => attribute(other, "DEF") === label) ?? child;
    });
}

/**
 * @param {string | undefined} text
 * @param {number[]} usual
 */
export function numbers(text, usual = []) {
  return text?.match(/[^\s,]+/g)?.map(Number) ?? usual;
}

/** @param {string | undefined} text An MFString. A bare one is one string. */
export function strings(text = "") {
  return text.includes('"') ? Array.from(text.matchAll(/"([^"]*)"/g), ([, string]) => string) : [text].filter(Boolean);
}

/**
 * @param {Element | undefined} owner
 * @param {string} name
 * @returns {string[]} The values of its MetadataString of that name.
 */
export function metadata(owner, name) {
  return strings(attribute(children(owner, "MetadataString").find((own) => attribute(own, "name") === name), "value"));
}

/**
 * @param {Element | undefined} humanoid
 * @returns {Element | undefined} The metadata that makes it a character, as docs/characters.md describes it.
 */
export function riggingOf(humanoid) {
  return children(humanoid, "MetadataSet").find((set) => attribute(set, "name") === "character");
}

/** @param {Element} element */
function humanoidAround(element) {
  return element.closest("HAnimHumanoid") ?? undefined;
}

/** @param {Element | null | undefined} shape */
export function isCharacterSkin(shape) {
  return Boolean(shape && attribute(shape, "containerField") === "skin" && riggingOf(shape.parentElement ?? undefined));
}
