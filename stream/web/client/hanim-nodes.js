/** Gives both of X3DOM's builds the same H-Anim nodes. The usual build has none; the full one skins a frame late. */

import { isCharacterSkin } from "./character/elements.js";
import { forgetHumanoid, tickHumanoid } from "./humanoid.js";
import { tieClock } from "./motion.js";
import { isA } from "./nodes.js";
import { writtenPlace } from "./rest-pose.js";

/** Call this before any such element enters a scene. */
export function registerHAnimNodes() {
  const { Group, Transform, X3DChildNode, X3DCoordinateNode, X3DGeometricPropertyNode, X3DNode } = x3dom.nodeTypes;
  const displacer = register("HAnimDisplacer", X3DGeometricPropertyNode, {
    SFFloat: { weight: 0 },
    MFInt32: { coordIndex: [] },
    MFVec3f: { displacements: [] },
  });
  const joint = register("HAnimJoint", Transform, {
    MFInt32: { skinCoordIndex: [] },
    MFFloat: { skinCoordWeight: [], llimit: [], ulimit: [], stiffness: [] },
    MFNode: { displacers: displacer },
  });
  register("HAnimSite", Transform, {});
  register("HAnimSegment", Group, { SFNode: { coord: X3DCoordinateNode }, MFNode: { displacers: displacer } });
  const motion = register("HAnimMotion", X3DChildNode, {
    SFBool: { enabled: true, loop: false, next: false, previous: false },
    SFString: { channels: "", joints: "" },
    SFFloat: { frameDuration: 0.1 },
    SFInt32: { frameIndex: 0, frameIncrement: 1, startFrame: 0, endFrame: 0 },
    MFFloat: { values: [] },
  });
  const humanoid = register("HAnimHumanoid", Transform, {
    SFNode: { skinCoord: X3DCoordinateNode },
    MFNode: { joints: joint },
  });

  const { collectDrawableObjects } = Transform.prototype;
  override(joint, {
    collectDrawableObjects,
    nodeChanged() {
      writtenPlace(this);
    },
  });
  const { IndexedTriangleSet } = x3dom.nodeTypes;
  const { nodeChanged: buildMesh } = IndexedTriangleSet.prototype;
  override(IndexedTriangleSet, {
    nodeChanged() {
      // We draw a character's skin, and X3DOM would copy all of its points for each shape.
      if (!isCharacterSkin(this._xmlNode?.parentElement)) buildMesh.call(this);
    },
  });
  override(motion, {
    setupRoute(fromField, target, toField) {
      if (fromField === "cycleTime" && isA(target, "TimeSensor")) tieClock(this, target);
      else X3DNode.prototype.setupRoute.call(this, fromField, target, toField);
    },
  });
  override(humanoid, {
    collectDrawableObjects,
    addChild(node, field) {
      const held = field || (isA(node, "X3DCoordinateNode") ? "skinCoord" : "");
      return X3DNode.prototype.addChild.call(this, node, ["skinCoord", "joints", "metadata"].includes(held) ? held : "children");
    },
    nodeChanged() {
      forgetHumanoid(this);
    },
    // X3DOM calls this before it draws, and after its TimeSensors have run.
    tick(time_s) {
      tickHumanoid(this, time_s);
      // The result overwrites the document's own wish for a new frame, so it must include that.
      return Transform.prototype.tick.call(this, time_s) || Boolean(this._nameSpace?.doc.needRender);
    },
  });
}

/**
 * A node type that X3DOM has already is left as it is.
 * @param {string} name
 * @param {X3DNodeType} base
 * @param {Record<string, Record<string, unknown>>} fields By X3D type and name: a default value, or a child's type.
 */
function register(name, base, fields) {
  /**
   * @this {X3DNode}
   * @param {unknown} context
   */
  function construct(context) {
    base.call(this, context);
    this.addField_SFString(context, "name", "");
    for (const [type, defaults] of Object.entries(fields)) {
      const source = type.endsWith("Node") ? [] : [context];
      for (const field of Object.entries(defaults)) this[`addField_${type}`](...source, ...field);
    }
  }
  if (!(name in x3dom.nodeTypes)) x3dom.registerNodeType(name, "HAnim", defineClass(base, construct));
  return x3dom.nodeTypes[name];
}

/**
 * @param {X3DNodeType} type
 * @param {Partial<X3DNode> & ThisType<X3DNode>} methods
 */
function override(type, methods) {
  Object.assign(type.prototype, methods);
}
