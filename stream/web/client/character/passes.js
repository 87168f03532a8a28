/** What is drawn for each shape of a character: with which shader, which settings and which textures. */

import { attribute, children, metadata, numbers, strings } from "./elements.js";

/**
 * @typedef {{url: string, repeats: boolean[], isBlocky: boolean}} Picture
 *
 * @typedef {object} Pass
 * @property {X3DNode} geometry
 * @property {string[]} features The shader's switches.
 * @property {Record<string, number[]>} uniforms
 * @property {Record<string, Picture>} pictures By their use.
 * @property {"front" | "back" | "both"} sides
 * @property {boolean} blends
 * @property {boolean} writesDepth
 */

const TOON_USES = ["shade", "shift", "matcap", "rim", "outline", "normal", "emissive"];
const PHYSICAL_USES = ["base", "emissive", "metallicRoughness", "normal", "occlusion"];
const NEARLY_OPAQUE = 0.95;

/**
 * @param {X3DNode} shape
 * @param {X3DNode} geometry
 * @returns {Pass[]}
 */
export function passesOf(shape, geometry) {
  const [appearance] = children(shape._xmlNode, "Appearance");
  const [[physical], [unlit]] = ["PhysicalMaterial", "UnlitMaterial"].map((kind) => children(appearance, kind));
  const material = physical ?? unlit;
  /** @type {(name: string, ...usual: number[]) => number[]} */
  const field = (name, ...usual) => numbers(attribute(material, name), usual);
  const opacity = 1 - field("transparency", 0)[0];
  const mode = attribute(appearance, "alphaMode") ?? (opacity < 1 ? "BLEND" : "OPAQUE");
  const toon = Object.fromEntries(metadata(appearance, "toon").map((term) => [term.split("=")[0], numbers(term.split("=")[1])]));

  /** @type {Record<string, Element | undefined>} */
  const textures = physical ? {} : { base: children(unlit, "ImageTexture")[0] };
  for (const use of physical ? PHYSICAL_USES : []) [textures[use]] = children(physical, "ImageTexture", `${use}Texture`);
  const spares = children(children(shape._xmlNode.parentElement ?? undefined, "Switch")[0], "Shape");
  for (const use of TOON_USES) textures[use] ??= children(children(spares[toon[`${use}Texture`]?.[0]], "Appearance")[0], "ImageTexture")[0];
  const pictures = Object.fromEntries(Object.entries(textures).flatMap(([use, own]) => (own ? [[use, pictureOf(own, shape)]] : [])));

  const color = physical ? field("baseColor", 1, 1, 1) : field("emissiveColor", 1, 1, 1).map(linear);
  const cutoff = mode === "MASK" ? numbers(attribute(appearance, "alphaCutoff"), [0.5]) : [1 / 255];
  const surface = physical ? { glow: field("emissiveColor", 0, 0, 0), metallic: field("metallic", 1), roughness: field("roughness", 1) } : toon;
  /** @type {Pass} */
  const pass = {
    geometry,
    features: [physical ? "PHYSICAL" : toon.shade ? "TOON" : "UNLIT", mode === "OPAQUE" ? "SOLID" : "HOLES"],
    uniforms: { ...surface, base: [...color, opacity], cutoff },
    pictures,
    sides: geometry._vf.solid ? "front" : "both",
    blends: mode === "BLEND",
    writesDepth: mode !== "BLEND" || Boolean(toon.writesDepth?.[0]),
  };
  if (geometry._cf.color?.node) pass.features.push("COLORS");
  /** @type {Pass[]} */
  const passes = [pass];
  // A toon's author has set the order of its layers. Elsewhere, the solid parts of hair must hide what is behind them.
  if (pass.blends && !toon.shade && opacity > NEARLY_OPAQUE) {
    passes.unshift({ ...pass, uniforms: { ...pass.uniforms, cutoff: [NEARLY_OPAQUE] }, blends: false, writesDepth: true });
  }
  if (toon.outlineWidth?.[0] > 0 || toon.outlineShare?.[0] > 0) {
    passes.push({ ...pass, features: [...pass.features, toon.outlineWidth ? "OUTLINE" : "SCREEN_OUTLINE"], sides: "back" });
  }
  return passes;
}

/**
 * @param {Element} texture
 * @param {X3DNode} shape
 * @returns {Picture}
 */
function pictureOf(texture, shape) {
  return {
    url: shape._nameSpace?.getURL(strings(attribute(texture, "url"))[0]) ?? "",
    repeats: ["repeatS", "repeatT"].map((name) => attribute(texture, name) !== "false"),
    isBlocky: attribute(children(texture, "TextureProperties")[0], "magnificationFilter") === "NEAREST_PIXEL",
  };
}

/** @param {number} shown A share of an sRGB colour. */
function linear(shown) {
  return shown < 0.04045 ? shown / 12.92 : ((shown + 0.055) / 1.055) ** 2.4;
}
