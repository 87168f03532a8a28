/** Builds what X3DOM skipped because it read a scene, or an Inline, before it knew the H-Anim nodes. */

import { isA, redraw, scenes } from "./nodes.js";

/** The page's elements stay the same objects, and nothing is loaded again. */
export function buildSkippedNodes() {
  for (const scene of scenes()) catchUp(scene, scene._xmlNode);
}

/**
 * @param {X3DNode} node
 * @param {Element} element Its children are the node's.
 */
function catchUp(node, element) {
  const space = node._nameSpace;
  if (!space) return;
  if (isA(node, "Inline")) {
    // With a `nameSpaceName`, X3DOM moves the file's elements into the Inline's own.
    for (const scene of node._childNodes) catchUp(scene, scene._xmlNode.childElementCount ? scene._xmlNode : element);
    return;
  }
  for (const child of element.children) {
    const known = /** @type {Partial<X3DElement>} */ (child)._x3domNode;
    if (known?._xmlNode === child) catchUp(known, child);
    // A USE of something inside a skipped humanoid was skipped too.
    if (known || !(/^hanim/i.test(child.localName) || child.hasAttribute("USE"))) continue;
    const built = space.setupTree(child, node);
    if (!built) continue;
    node.addChild(built, child.getAttribute("containerField"));
    node.nodeChanged();
    node.invalidateVolume();
    space.routeLateRoutes();
    redraw(node);
  }
}
