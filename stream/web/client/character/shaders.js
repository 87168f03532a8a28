/** The shaders that skin and light a character: glTF's physical and unlit materials, and VRM's MToon. */

export const LIGHTS = 4;

const VERTEX = `
attribute vec3 position, normal, color;
attribute vec2 uv;
attribute vec4 joints, weights;
uniform highp sampler2D bones; // A row of the texture holds the three rows of a joint's matrix.
uniform float boneCount, outlineWidth, outlineShare;
uniform mat4 modelView, projection;
uniform sampler2D outlineMap;
varying vec3 place, way, tint;
varying vec2 at;

vec4 blended(float row) {
  vec4 v = (joints + 0.5) / boneCount;
  float u = (row + 0.5) / 3.0;
  return weights.x * texture2D(bones, vec2(u, v.x)) + weights.y * texture2D(bones, vec2(u, v.y))
       + weights.z * texture2D(bones, vec2(u, v.z)) + weights.w * texture2D(bones, vec2(u, v.w));
}

void main() {
  mat4 skin = mat4(blended(0.0), blended(1.0), blended(2.0), vec4(0, 0, 0, 1));
  vec4 point = vec4(position, 1) * skin;
  vec3 outward = normalize((vec4(normal, 0) * skin).xyz);
  float width = 1.0;
#ifdef outline_MAP
  width = texture2D(outlineMap, uv).g;
#endif
#ifdef OUTLINE
  point.xyz += outward * width * outlineWidth;
#endif
  place = (modelView * point).xyz;
  way = normalize((modelView * vec4(outward, 0)).xyz);
  tint = color;
  at = uv;
  gl_Position = projection * vec4(place, 1);
#ifdef SCREEN_OUTLINE
  gl_Position.xy += 2.0 * width * outlineShare * gl_Position.w * way.xy * vec2(projection[0][0] / projection[1][1], 1);
#endif
#if defined(OUTLINE) || defined(SCREEN_OUTLINE)
  gl_Position.z += 1e-6 * gl_Position.w; // Where it has no width, it must stay behind the surface.
#endif
}`;

const FRAGMENT = `
uniform sampler2D baseMap, emissiveMap, normalMap, metallicRoughnessMap, occlusionMap, shadeMap, shiftMap, matcapMap, rimMap;
uniform vec4 base, lightWays[${LIGHTS}]; // Towards the light, or with w = 1 its place. The brightest is first.
uniform vec3 lightColors[${LIGHTS}], up, glow, shade, matcap, rim, outline;
uniform float ambient, cutoff, blends, metallic, roughness, shift, shiftScale, toony, rimPower, rimLift, outlineLit;
varying vec3 place, way, tint;
varying vec2 at;

vec4 colorAt(sampler2D map, vec2 uv) {
  vec4 shown = texture2D(map, uv);
  return vec4(mix(shown.rgb / 12.92, pow((shown.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, shown.rgb)), shown.a);
}

vec3 towards(vec4 light) {
  return normalize(light.xyz - light.w * place);
}

vec3 surfaceNormal() {
  vec3 n = normalize(way);
#ifdef normal_MAP
  // The texture's axes on the surface, from how both change across the screen. Its second axis runs down the picture.
  vec3 across = cross(dFdy(place), n), along = cross(n, dFdx(place));
  vec3 right = across * dFdx(at).x + along * dFdy(at).x, down = across * dFdx(at).y + along * dFdy(at).y;
  float size = max(dot(right, right), dot(down, down)), side = gl_FrontFacing ? 1.0 : -1.0;
  vec3 bump = 2.0 * texture2D(normalMap, at).xyz - 1.0;
  if (size > 0.0) n = normalize((right * bump.x - down * bump.y) * side * inversesqrt(size) + n * bump.z);
#endif
#if defined(OUTLINE) || defined(SCREEN_OUTLINE)
  return n;
#else
  return gl_FrontFacing ? n : -n;
#endif
}

// Lambert's diffuse light and GGX's highlights, under a sky that is brighter than the ground.
vec3 physical(vec3 color, vec3 n, vec3 eye) {
  float metal = metallic, rough = roughness, open = 1.0;
#ifdef metallicRoughness_MAP
  vec4 both = texture2D(metallicRoughnessMap, at);
  metal *= both.b;
  rough *= both.g;
#endif
#ifdef occlusion_MAP
  open = texture2D(occlusionMap, at).r;
#endif
  vec3 diffuse = color * (1.0 - metal), mirror = mix(vec3(0.04), color, metal);
  float spread = max(pow(rough, 4.0), 1e-4);
  vec3 sum = ambient * open * (diffuse * (1.0 + 0.3 * dot(n, up)) + mirror * (1.0 + 0.6 * dot(reflect(-eye, n), up)));
  for (int light = 0; light < ${LIGHTS}; light++) {
    vec3 l = towards(lightWays[light]), h = normalize(l + eye);
    float peak = pow(max(dot(n, h), 1e-4), 2.0) * (spread - 1.0) + 1.0;
    float gloss = spread / (4.0 * peak * peak * max(dot(l, h) * dot(l, h), 0.1) * (rough + 0.5));
    sum += lightColors[light] * max(dot(n, l), 0.0) * (diffuse + mirror * gloss);
  }
  return sum;
}

// The brightest light casts the shade. Together the lights show the author's colours, and never brighter ones.
vec3 toon(vec3 color, vec3 n, vec3 eye) {
  vec3 dark = shade, light = vec3(ambient);
  for (int each = 0; each < ${LIGHTS}; each++) light += lightColors[each];
  float lit = dot(n, towards(lightWays[0])) + shift;
#ifdef shade_MAP
  dark *= colorAt(shadeMap, at).rgb;
#endif
#ifdef shift_MAP
  lit += texture2D(shiftMap, at).r * shiftScale;
#endif
  lit = clamp((lit + 1.0 - toony) / max(2.0 - 2.0 * toony, 1e-3), 0.0, 1.0);
  vec3 edge = rim * pow(clamp(1.0 - dot(n, eye) + rimLift, 1e-4, 1.0), max(rimPower, 1e-5));
#ifdef matcap_MAP
  vec3 x = normalize(vec3(eye.z, 0, -eye.x));
  edge += matcap * colorAt(matcapMap, vec2(dot(x, n), -dot(cross(eye, x), n)) * 0.495 + 0.5).rgb;
#endif
#ifdef rim_MAP
  edge *= colorAt(rimMap, at).rgb;
#endif
  return (mix(mix(dark, color, 0.5 * ambient), color, lit) + edge) * min(light, 1.0);
}

void main() {
  vec4 color = base;
#ifdef base_MAP
  color *= colorAt(baseMap, at);
#endif
#ifdef COLORS
  color.rgb *= tint;
#endif
#ifndef UNLIT
  vec3 n = surfaceNormal(), glowing = glow;
  #ifdef emissive_MAP
    glowing *= colorAt(emissiveMap, at).rgb;
  #endif
  #ifdef TOON
    color.rgb = toon(color.rgb, n, normalize(-place)) + glowing;
  #else
    color.rgb = physical(color.rgb, n, normalize(-place)) + glowing;
  #endif
#endif
#if defined(OUTLINE) || defined(SCREEN_OUTLINE)
  color.rgb = outline * mix(vec3(1), color.rgb, outlineLit);
#endif
#ifdef HOLES
  if (color.a < cutoff) discard;
#endif
  vec3 light = clamp(color.rgb, 0.0, 1.0);
  result = vec4(mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light)), mix(1.0, color.a, blends));
}`;

/**
 * X3DOM takes WebGL 1 on Apple's systems and WebGL 2 elsewhere, so the sources suit both.
 * @param {string[]} features
 * @param {boolean} isWebGL2
 * @returns {[string, string]} The vertex and the fragment shader.
 */
export function shaderSources(features, isWebGL2) {
  const switches = `${features.map((feature) => `#define ${feature}\n`).join("")}precision highp float;\n`;
  if (!isWebGL2) {
    return [switches + VERTEX, `#extension GL_OES_standard_derivatives : enable\n#define result gl_FragColor\n${switches}${FRAGMENT}`];
  }
  const head = `#version 300 es\n#define texture2D texture\n${switches}`;
  return [
    head + VERTEX.replaceAll("attribute", "in").replaceAll("varying", "out"),
    `${head}out vec4 result;${FRAGMENT.replaceAll("varying", "in")}`,
  ];
}
