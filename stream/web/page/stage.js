/** The X3DOM scene: loads the figure and keeps it, its shadows and the view in step with the pose. */

import { registerHAnimNodes } from "../client/hanim-nodes.js";
import { watchHumanoids } from "../client/humanoid.js";
import { Puppet } from "../client/puppet.js";
import { find, findX3D } from "./dom.js";
import { shotsOf } from "./framing.js";
import { Orbit } from "./orbit.js";
import { adaptResolution, simplifyWithoutGraphicsCard } from "./quality.js";
import { Shadows } from "./shadows.js";
import { mountSkeleton } from "./skeleton.js";
import { state, update, watch } from "./state.js";

/** @param {() => Promise<string>} readFigure Gives the X3D of the figure that the newest greeting tells of. */
export async function mountStage(readFigure = async () => (await fetch("figure.x3d")).text()) {
  registerHAnimNodes();
  simplifyWithoutGraphicsCard();
  const runtime = await sceneReady();
  const scene = findX3D("#scene");
  const orbit = new Orbit(find("#stage", HTMLElement), findX3D("#viewpoint"));
  find("#reset-view", HTMLButtonElement).addEventListener("click", () => orbit.reset());
  const shadows = new Shadows(scene);
  const afterFrame = [mountSkeleton(runtime), adaptResolution(runtime)];
  runtime.exitFrame = () => afterFrame.forEach((step) => step());
  /** @type {Puppet | null} */
  let puppet = null;
  /** @type {ReturnType<shotsOf> | null} */
  let shotFor = null;
  let [figureId, framed] = ["", ""];

  function pose() {
    if (!puppet || !state.hello) return;
    if (state.pose) puppet.show(state.pose);
    shadows.follow(hasFloor() ? puppet : null);
    // The view is set once a pose has put the figure where it will be.
    if (framed !== state.settings.framing && shotFor) {
      orbit.frame(shotFor(state.settings.framing));
      framed = state.pose ? state.settings.framing : "";
    }
    orbit.follow();
  }

  watch(["settings", "hello"], () => {
    findX3D("#floor").setAttribute("render", String(hasFloor()));
    pose();
  });
  watch(["pose"], pose);
  watch(["hello"], async () => {
    const { hello } = state;
    const id = hello?.figure?.id;
    if (!id || id === figureId) return;
    [figureId, puppet] = [id, null];
    try {
      const element = humanoidIn(await readFigure(), id);
      if (id !== figureId) return;
      scene.querySelector("HAnimHumanoid")?.remove();
      scene.append(element);
      const unwatch = watchHumanoids((all) => {
        const humanoid = all.find(({ node }) => node._xmlNode === element);
        if (!humanoid) return;
        unwatch();
        if (id !== figureId) return;
        const { names } = hello.skeleton;
        const joints = new Map(humanoid.joints.map((joint) => [joint._vf.name, joint]));
        puppet = new Puppet(humanoid, hello, names.map((name) => joints.get(name)), x3dom.fields.SFMatrix4f.identity());
        update({ humanoid });
        [shotFor, framed] = [shotsOf(hello.skeleton, humanoid, puppet), ""];
        pose();
      });
    } catch (error) {
      figureId = "";
      update({ problem: `The figure did not load (${error}). Reload the page.` });
    }
  });
}

/** A floor would spoil a keyed background, and cut through a figure that is only a head or a hand. */
function hasFloor() {
  return state.settings.background === "studio" && (state.hello?.skeleton.names.includes("l_hip") ?? true);
}

/** @returns {Promise<Runtime>} */
async function sceneReady() {
  const root = /** @type {X3DRoot} */ (find("#x3d", HTMLElement));
  while (!root.runtime?.isReady) {
    if (root.querySelector(".x3dom-nox3d")) {
      update({ problem: "This browser has no WebGL, so it cannot show the figure. Turn on graphics acceleration." });
      return new Promise(() => {});
    }
    await new Promise(requestAnimationFrame);
  }
  return root.runtime;
}

/**
 * @param {string} x3d
 * @param {string} id
 */
function humanoidIn(x3d, id) {
  const file = new DOMParser().parseFromString(x3d, "application/xml");
  for (const viewpoint of file.querySelectorAll("Viewpoint")) viewpoint.remove(); // The view is the user's.
  // X3DOM keeps pictures by address, and two figures may use the same one.
  for (const texture of file.querySelectorAll("ImageTexture[url]")) {
    texture.setAttribute("url", `${texture.getAttribute("url")?.replaceAll('"', "")}?figure=${id}`);
  }
  return asPageElement(find("HAnimHumanoid", Element, file));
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
