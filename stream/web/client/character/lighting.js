/** A scene's lights, as a character's shaders take them. */

import { isA } from "../nodes.js";
import { LIGHTS } from "./shaders.js";

// An X3D scene has no sky, and a physical material without one is black on its far side.
const AMBIENT = { least: 0.2, most: 0.35 };

/**
 * @param {X3DNode[]} nodes
 * @param {Matrix} view
 * @param {boolean} hasHeadlight
 * @returns {Record<string, number[]>} Uniforms, in the viewer's space.
 */
export function lighting(nodes, view, hasHeadlight) {
  const shining = nodes.filter(({ _vf }) => _vf.on && (_vf.location || _vf.direction));
  const lights = shining.map((node) => {
    const [{ direction, location, color, intensity }, toView] = [node._vf, view.mult(node.getCurrentTransform())];
    const way = isA(node, "DirectionalLight") ? [...toView.multMatrixVec(direction).multiply(-1).toGL(), 0] : [...toView.multMatrixPnt(location).toGL(), 1];
    return { way, intensity, color: [color.r * intensity, color.g * intensity, color.b * intensity] };
  });
  if (hasHeadlight) lights.push({ way: [0, 0, 1, 0], intensity: 1, color: [1, 1, 1] });
  lights.sort((one, other) => other.intensity - one.intensity);
  const kept = Array.from({ length: LIGHTS }, (_, index) => lights[index] ?? { way: [0, 0, 1, 0], color: [0, 0, 0] });
  const share = Math.min(1, shining.reduce((sum, { _vf }) => sum + _vf.ambientIntensity, 0));
  return {
    lightWays: kept.flatMap(({ way }) => way),
    lightColors: kept.flatMap(({ color }) => color),
    ambient: [AMBIENT.least + share * (AMBIENT.most - AMBIENT.least)],
    up: view.multMatrixVec({ x: 0, y: 1, z: 0 }).normalize().toGL(),
  };
}
