/** Helpers for X3DOM's scene graph, which also holds what Inlines and prototypes keep out of the page's DOM. */

/**
 * @param {X3DNode} node
 * @param {string[]} types
 */
export function isA(node, ...types) {
  return types.some((type) => node instanceof x3dom.nodeTypes[type]);
}

/**
 * @param {X3DNode} node
 * @returns {string} Its H-Anim name, or else its DEF.
 */
export function nameOf(node) {
  return node._vf.name || node._DEF || "";
}

/**
 * As the element's `setFieldValue` does, without copying the value.
 * @param {X3DNode} node
 * @param {string} field
 * @param {unknown} value
 */
export function setField(node, field, value) {
  node._vf[field] = value;
  node.fieldChanged(field);
  redraw(node);
}

/**
 * A ROUTE delivers through `postMessage`. Deleting the node's own lets it through again.
 * @param {X3DNode} node
 * @param {string[]} fields
 */
export function holdOffRoutes(node, ...fields) {
  node.postMessage = (field, value) => {
    if (!fields.includes(field.replace(/^set_/, ""))) Object.getPrototypeOf(node).postMessage.call(node, field, value);
  };
}

/** @param {X3DNode} node */
export function redraw(node) {
  if (node._nameSpace) node._nameSpace.doc.needRender = true;
}

/** @returns {X3DNode[]} The root of each scene that X3DOM has read. */
export function scenes() {
  return "x3dom" in window ? x3dom.canvases.flatMap(({ doc }) => doc?._scene ?? []) : [];
}

/**
 * @param {X3DNode} node
 * @returns {boolean}
 */
export function isInScene(node) {
  return node === node._nameSpace?.doc._scene || node._parentNodes.some(isInScene);
}
