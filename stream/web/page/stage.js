/** The X3DOM scene: loads the figure for each person, and keeps the figures and the view in step with the poses. */

import { registerHAnimNodes } from "../client/hanim-nodes.js";
import { enter } from "./actor.js";
import { find, findX3D, node } from "./dom.js";
import { shotsOf } from "./framing.js";
import { Orbit } from "./orbit.js";
import { adaptResolution, simplifyWithoutGraphicsCard } from "./quality.js";
import { mountSkeleton } from "./skeleton.js";
import { state, update, watch } from "./state.js";
/** @import { Actor } from "./actor.js" */
/** @import { Hello } from "../client/protocol.js" */

/**
 * @param {object} hooks
 * @param {() => Promise<string>} [hooks.readFigure] Gives the X3D of the figure that the newest greeting tells of.
 * @param {() => void} [hooks.onDrawn] Called after each drawn frame.
 * @param {boolean} [hooks.isLive] Whether the floor follows a performer down. A finished take has its lowest level at 0.
 */
export async function mountStage({ readFigure = async () => (await fetch("figure.x3d")).text(), onDrawn = () => {}, isLive = false }) {
  registerHAnimNodes();
  // X3DOM looks for it when the page has loaded, which is after its modules have begun.
  const scene = find("#x3d", HTMLElement).appendChild(emptyScene());
  simplifyWithoutGraphicsCard();
  const runtime = await sceneReady();
  /** @type {{id: string, hello: Hello, x3d: Promise<string>, actors: Map<number, Actor | null>} | null} An actor is null while it loads. */
  let cast = null;
  const actors = () => [...(cast?.actors.values() ?? [])].filter((actor) => actor !== null);
  const onStage = () => actors().filter((actor) => actor.isShown);
  const orbit = new Orbit(find("#stage", HTMLElement), findX3D("#viewpoint"), onStage);
  find("#reset-view", HTMLButtonElement).addEventListener("click", () => orbit.reset());
  const afterFrame = [mountSkeleton(runtime, () => onStage().map((actor) => actor.humanoid)), adaptResolution(runtime), onDrawn];
  runtime.exitFrame = () => afterFrame.forEach((step) => step());
  /** @type {ReturnType<shotsOf> | null} */
  let shotFor = null;
  let framed = "";
  let floor_m = 0;

  function pose() {
    if (!cast?.actors.get(1) || !state.hello) return;
    for (const actor of actors()) {
      const other = state.others[actor.person];
      const own = actor.person === 1 ? state.pose : other?.figureId === cast.id ? other.pose : null;
      const isShown = state.people.includes(actor.person) && (actor.person === 1 || own !== null);
      actor.show(own, { isShown, hasFloor: hasFloor(), isMarked: cast.actors.size > 1, isLive });
    }
    const lowest_m = Math.min(0, ...onStage().map((actor) => actor.level.height_m));
    if (lowest_m !== floor_m) findX3D("#floor").setAttribute("translation", `0 ${(floor_m = lowest_m)} 0`);
    // The view is set once a pose has put the figure where it will be.
    if (framed !== state.settings.framing && shotFor) {
      orbit.frame(shotFor(state.settings.framing));
      framed = state.pose ? state.settings.framing : "";
    }
    orbit.follow();
  }

  /** @param {number} person */
  async function addActor(person) {
    const own = cast;
    if (!own || own.actors.has(person)) return;
    own.actors.set(person, null);
    try {
      const x3d = await own.x3d;
      if (own !== cast) return;
      if (person === 1) for (const earlier of scene.querySelectorAll(":scope > Group")) earlier.remove();
      const actor = await enter(scene, x3d, own.hello, person);
      if (own !== cast) return;
      const { humanoid } = actor;
      if (person === 1) [shotFor, framed] = [shotsOf(own.hello.skeleton, humanoid), ""];
      own.actors.set(person, actor);
      if (person === 1) update({ humanoid });
      pose();
    } catch (error) {
      if (own === cast) cast = null;
      update({ problem: `The figure did not load (${error}). Reload the page.` });
    }
  }

  watch(["settings", "hello"], () => {
    findX3D("#floor").setAttribute("render", String(hasFloor()));
    pose();
  });
  watch(["pose", "others", "people"], pose);
  watch(["hello"], () => {
    const { hello } = state;
    const id = hello?.figure?.id;
    if (!id || id === cast?.id) return;
    cast = { id, hello, x3d: readFigure(), actors: new Map() };
    [1, ...state.people].forEach(addActor);
  });
  watch(["people"], () => state.people.forEach(addActor));
}

/** A floor would spoil a keyed background, and cut through a figure that is only a head or a hand. */
function hasFloor() {
  return state.settings.background === "studio" && (state.hello?.skeleton.names.includes("l_hip") ?? true);
}

/** The view, the lights and the floor. */
function emptyScene() {
  const filters = { generateMipMaps: "true", anisotropicDegree: "4", minificationFilter: "NICEST", magnificationFilter: "NICEST" };
  const texture = node("ImageTexture", { url: "images/floor.svg", repeatS: "false", repeatT: "false" }, node("TextureProperties", filters));
  const blending = [node("BlendMode", { srcFactor: "one" }), node("DepthMode", { readOnly: "true" })];
  const appearance = node("Appearance", { sortKey: "1", alphaClipThreshold: "0" }, texture, ...blending);
  return node(
    "Scene",
    { id: "scene", doPickPass: "false" },
    node("NavigationInfo", { type: "none", headlight: "false" }),
    node("Environment", { frustumCulling: "false", smallFeatureCulling: "false", gammaCorrectionDefault: "none" }),
    node("Viewpoint", { id: "viewpoint", position: "0 1 4", fieldOfView: "0.6", zNear: "0.05", zFar: "100" }),
    node("DirectionalLight", { direction: "-0.45 -0.6 -0.66", color: "1 0.97 0.92", intensity: "0.72", ambientIntensity: "1" }),
    node("DirectionalLight", { direction: "0.8 0.1 -0.5", color: "0.8 0.87 1", intensity: "0.25" }),
    node("DirectionalLight", { direction: "0.3 -0.4 0.85", color: "0.8 0.88 1", intensity: "0.6" }),
    node("Transform", { id: "floor", rotation: "1 0 0 -1.5708" }, node("Shape", {}, appearance, node("Plane", { size: "10 10" }))),
  );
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
