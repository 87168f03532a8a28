/** One person on the stage: their copy of the figure, its shadows, and the colour that tells them from the others. */

import { watchHumanoids } from "../client/humanoid.js";
import { Puppet } from "../client/puppet.js";
import { find, node } from "./dom.js";
import { Level } from "./level.js";
import { colorOfPerson } from "./people.js";
import { Shadows } from "./shadows.js";
/** @import { Humanoid } from "../client/humanoid.js" */
/** @import { Hello, Pose } from "../client/protocol.js" */

const RING = { outerRadius: "0.42", innerRadius: "0.014", subdivision: "48,8" };
// Of our own figure's colours, only the sweater's are both this saturated and this bright.
const SWEATER = { saturation: 0.7, brightness: 0.6 };

export class Actor {
  isShown = true;
  #group;
  #shadows;
  #ring;
  /** @type {Pose | null} */
  #pose = null;

  /**
   * @param {{group: X3DElement, shadows: Shadows, ring: X3DElement}} props
   * @param {Humanoid} humanoid
   * @param {Hello} hello
   * @param {number} person
   */
  constructor({ group, shadows, ring }, humanoid, hello, person) {
    const joints = new Map(humanoid.joints.map((joint) => [joint._vf.name, joint]));
    const driven = hello.skeleton.names.map((name) => joints.get(name));
    this.puppet = new Puppet(humanoid, hello, driven, x3dom.fields.SFMatrix4f.identity());
    this.humanoid = humanoid;
    this.person = person;
    this.level = new Level(hello.skeleton);
    this.#group = group;
    this.#shadows = shadows;
    this.#ring = ring;
  }

  /**
   * @param {Pose | null} pose
   * @param {{isShown: boolean, hasFloor: boolean, isMarked: boolean, isLive: boolean}} how A mark is a ring on the floor.
   */
  show(pose, { isShown, hasFloor, isMarked, isLive }) {
    this.isShown = isShown;
    render(this.#group, isShown);
    if (!isShown) return;
    if (pose && pose !== this.#pose) this.puppet.show((this.#pose = pose));
    if (pose && isLive) this.level.follow(this.puppet, pose);
    this.#shadows.follow(hasFloor ? this.puppet : null, this.level.height_m);
    const root = hasFloor && isMarked ? this.puppet.position("humanoid_root") : undefined;
    render(this.#ring, root !== undefined);
    if (root) this.#ring.setFieldValue("translation", new x3dom.fields.SFVec3f(root.x, this.level.height_m, root.z));
  }
}

/**
 * Puts a copy of the figure into the scene, in a group of its own.
 * @param {Element} scene
 * @param {string} x3d
 * @param {Hello} hello
 * @param {number} person
 * @returns {Promise<Actor>} Once X3DOM has made the nodes, since only then can their fields be set.
 */
export function enter(scene, x3d, hello, person) {
  const { figure } = hello;
  const file = new DOMParser().parseFromString(x3d, "application/xml");
  for (const viewpoint of file.querySelectorAll("Viewpoint")) viewpoint.remove(); // The view is the user's.
  // X3DOM keeps pictures by address, and two figures may use the same one.
  for (const texture of file.querySelectorAll("ImageTexture[url]")) {
    texture.setAttribute("url", `${texture.getAttribute("url")?.replaceAll('"', "")}?figure=${figure?.id}`);
  }
  if (figure?.built_in && person > 1) for (const colors of file.querySelectorAll("Color")) dyeSweater(colors, colorOfPerson(person));
  const element = asPageElement(find("HAnimHumanoid", Element, file));
  const paint = node("Material", { diffuseColor: "0 0 0", emissiveColor: colorOfPerson(person).join(" ") });
  const shape = node("Shape", {}, node("Appearance", {}, paint), node("Torus", RING));
  const ring = node("Transform", { render: "false", rotation: `1 0 0 ${Math.PI / 2}` }, shape);
  const group = node("Group", { id: `person-${person}` }, element, ring);
  const shadows = new Shadows(group);
  scene.append(group);
  return new Promise((resolve) => {
    const unwatch = watchHumanoids((all) => {
      const humanoid = all.find((one) => one.node._xmlNode === element);
      if (humanoid) resolve(new Actor({ group, shadows, ring }, humanoid, hello, person));
      if (humanoid || !group.isConnected) queueMicrotask(() => unwatch());
    });
  });
}

/**
 * @param {Element} colors
 * @param {number[]} dye
 */
function dyeSweater(colors, dye) {
  const shares = (colors.getAttribute("color") ?? "").trim().split(/[\s,]+/).map(Number);
  for (let at = 0; at < shares.length; at += 3) {
    const color = shares.slice(at, at + 3);
    const brightness = Math.max(...color);
    if (brightness > SWEATER.brightness && 1 - Math.min(...color) / brightness > SWEATER.saturation) {
      shares.splice(at, 3, ...dye.map((share) => share * brightness));
    }
  }
  colors.setAttribute("color", shares.join(" "));
}

/**
 * @param {Element} element
 * @param {boolean} isOn
 */
function render(element, isOn) {
  if (element.getAttribute("render") !== String(isOn)) element.setAttribute("render", String(isOn));
}

/**
 * @param {Element} node An element of an X3D file.
 * @returns {HTMLElement} The same tree as if it had been written in the page.
 */
function asPageElement(node) {
  const element = document.createElement(node.localName);
  for (const { name, value } of node.attributes) element.setAttribute(name, value);
  element.append(...Array.from(node.children, asPageElement));
  return element;
}
