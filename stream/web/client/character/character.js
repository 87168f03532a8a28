/** A converted character in an X3DOM scene. We draw its skin ourselves, in X3DOM's frame, and bend it on the graphics card. */

import { isA, nameOf, redraw } from "../nodes.js";
import { apply, CELLS, copy, IDENTITY, invert, multiply, split, turning } from "./affine.js";
import { isCharacterSkin, metadata, numbers } from "./elements.js";
import { lighting } from "./lighting.js";
import { Skin } from "./mesh.js";
import { Painter } from "./painter.js";
import { passesOf } from "./passes.js";
import { Springs } from "./springs.js";
/** @import { Humanoid } from "../humanoid.js" */

const AFTER_THE_REST = 1000; // Among transparent shapes that have a `sortKey`, such as our floor.

export class Character {
  #node;
  #links;
  #skin;
  #springs;
  #passes;
  #shapes;
  /** For each link: its own matrix, that from its space to the humanoid's, and that from the modelled pose to its space. */
  #locals;
  #placed;
  #bends;
  /** @type {(Matrix | undefined)[]} */
  #posedFor = [];
  #time_s = NaN;
  #isStale = true;
  /** @type {Painter | undefined} */
  #painter;

  /**
   * @param {Humanoid} humanoid
   * @param {Element} rigging
   */
  constructor({ node, links, displacers }, rigging) {
    this.#node = node;
    this.#links = links;
    const matrices = () => split(new Float64Array(CELLS * links.length));
    this.#locals = matrices();
    this.#placed = matrices();
    this.#bends = matrices();
    this.bones = new Float32Array(CELLS * links.length);
    this.skinning = split(this.bones);

    const modelled = new Map(metadata(rigging, "modelled").map((row) => [row.split(" ")[0], numbers(row).slice(1)]));
    links.forEach(({ node: joint }, link) => turning(this.#locals[link], modelled.get(nameOf(joint)) ?? [0, 0, 0, 1], joint._vf.center));
    this.#place();
    this.#placed.forEach((matrix, link) => invert(this.#bends[link], matrix));

    this.#shapes = node._childNodes.filter((child) => isA(child, "Shape") && isCharacterSkin(child._xmlNode) && child._cf.geometry?.node?._vf.index);
    const geometries = this.#shapes.map((shape) => /** @type {X3DNode} */ (shape._cf.geometry?.node));
    /** @param {string} field */
    const shared = (field) => geometries.map(({ _cf }) => _cf[field]?.node).find(Boolean) ?? undefined;
    const columns = { coord: shared("coord"), normal: shared("normal"), texCoord: shared("texCoord"), color: shared("color") };
    this.#skin = new Skin(columns, links.map((link) => link.node), this.#bends, displacers);
    this.#springs = new Springs(rigging, links, new Map(links.map((link, index) => [nameOf(link.node), index])));
    this.#passes = this.#shapes.flatMap((shape, index) => passesOf(shape, geometries[index]));
    this.#shapes.forEach((shape, index) => {
      shape.collectDrawableObjects = (transform, collection) => index === 0 && this.#offer(transform, collection);
      if (index === 0) shape.getVolume = () => this.#volume();
    });
  }

  /** @param {number} time_s */
  tick(time_s) {
    const elapsed_s = time_s - this.#time_s;
    this.#time_s = time_s;
    // X3DOM makes a new matrix whenever a transform changes.
    const hasMoved = this.#springs.isSwinging || this.#links.some(({ node }, link) => node._trafo !== this.#posedFor[link]);
    if (hasMoved) {
      this.#posedFor = this.#links.map(({ node }) => node._trafo);
      this.#posedFor.forEach((matrix, link) => matrix && copy(this.#locals[link], matrix));
      this.#place();
      this.#springs.swing(this.#locals, this.#placed, elapsed_s);
      this.skinning.forEach((matrix, link) => multiply(matrix, this.#placed[link], this.#bends[link]));
      this.#shapes[0]?.invalidateVolume();
      this.#node.invalidateVolume();
    }
    if (!this.#skin.displace() && !hasMoved) return;
    this.#isStale = true;
    redraw(this.#node);
  }

  release() {
    this.#painter?.release();
    this.#painter = undefined;
  }

  #place() {
    this.#links.forEach(({ parent }, link) => multiply(this.#placed[link], this.#placed[parent] ?? IDENTITY, this.#locals[link]));
  }

  /** Around each joint's box of points, where the joint has taken it. */
  #volume() {
    const volume = new x3dom.fields.BoxVolume();
    this.#skin.boxes.forEach(([left, bottom, back, right, top, front], link) => {
      if (left > right) return;
      const m = this.skinning[link];
      const middle = apply(m, { x: (left + right) / 2, y: (bottom + top) / 2, z: (back + front) / 2 });
      const reach = apply(m.map(Math.abs), { x: (right - left) / 2, y: (top - bottom) / 2, z: (front - back) / 2 }, 0);
      volume.extendBounds(middle.subtract(reach), middle.add(reach));
    });
    return volume;
  }

  /**
   * Joins the shapes that X3DOM is about to draw: once among the opaque ones, and once among those that blend.
   * @param {Matrix} transform
   * @param {DrawableCollection} all
   */
  #offer(transform, all) {
    const [shape] = this.#shapes;
    const document = shape._nameSpace?.doc;
    if (!document) return;
    letDrawablesDraw(document.ctx);
    const zPos = all.viewMatrix.mult(transform).multMatrixPnt(apply(this.#placed[0], this.#links[0].node._vf.center)).z;
    for (const sortType of ["opaque", "transparent"]) {
      const passes = this.#passes.filter(({ blends }) => blends === (sortType === "transparent"));
      /** @type {Drawable["draw"]} */
      const draw = (lights, view, projection) => {
        this.#painter ??= new Painter(document, this.#skin);
        if (this.#isStale) this.#painter.update(this.bones);
        this.#isStale = false;
        const modelView = view.mult(transform);
        const camera = { modelView: modelView.toGL(), projection: projection.toGL(), boneCount: [this.#links.length] };
        const hasHeadlight = document._scene.getNavigationInfo()._vf.headlight;
        this.#painter.draw(passes, { ...camera, ...lighting(lights, view, hasHeadlight) }, modelView.det() < 0);
      };
      if (!passes.length) continue;
      (all.collection[sortType] ??= []).push({ shape, transform, sortType, sortKey: AFTER_THE_REST, priority: 0, zPos, draw });
      all.length++;
    }
  }
}

/** @param {Renderer} renderer From now on, it lets a drawable that has a `draw` do its own drawing. */
function letDrawablesDraw(renderer) {
  if (Object.hasOwn(renderer, "renderShape")) return;
  const { renderShape } = renderer;
  renderer.renderShape = (drawable, viewarea, lights, count, view, scene, light, projection, gl) => {
    if (drawable.draw) drawable.draw(lights, view, projection);
    else renderShape.call(renderer, drawable, viewarea, lights, count, view, scene, light, projection, gl);
  };
}
