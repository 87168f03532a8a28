/** Holds one character on the graphics card, and draws its passes with X3DOM's WebGL context. */

import { ATTRIBUTES, STRIDE } from "./mesh.js";
import { shaderSources } from "./shaders.js";
/** @import { Skin } from "./mesh.js" */
/** @import { Pass, Picture } from "./passes.js" */

/** @typedef {{program: WebGLProgram, uniforms: Map<string, {type: number, location: WebGLUniformLocation | null}>}} Shader */

const FLOAT_BYTES = 4;
const NAMES = ["position", ...Object.keys(ATTRIBUTES)];

/** @type {WeakMap<WebGLRenderingContext, Map<string, Shader>>} Characters share them. */
const shaders = new WeakMap();

export class Painter {
  #gl;
  #states;
  #document;
  #isWebGL2;
  #skin;
  #points;
  #fixed;
  #bones;
  /** @type {Map<X3DNode, WebGLBuffer>} */
  #indices = new Map();
  /** @type {Map<string, WebGLTexture | null>} By address. Null while it loads. */
  #textures = new Map();

  /**
   * @param {X3DDocument} document
   * @param {Skin} skin
   */
  constructor(document, skin) {
    const gl = (this.#gl = document.ctx.ctx3d);
    this.#document = document;
    this.#states = document.ctx.stateManager;
    this.#skin = skin;
    this.#isWebGL2 = "texStorage2D" in gl;
    for (const name of ["OES_texture_float", "OES_standard_derivatives", "OES_element_index_uint"]) gl.getExtension(name);
    this.#points = this.#buffer(gl.ARRAY_BUFFER, skin.points, gl.DYNAMIC_DRAW);
    this.#fixed = this.#buffer(gl.ARRAY_BUFFER, skin.fixed, gl.STATIC_DRAW);
    this.#bones = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.#bones);
    this.#sample([false, false], gl.NEAREST, gl.NEAREST);
  }

  /** @param {Float32Array} bones Each joint's matrix. The points that displacers have moved go with them. */
  update(bones) {
    const [gl, { points, stale }] = [this.#gl, this.#skin];
    gl.bindTexture(gl.TEXTURE_2D, this.#bones);
    const format = this.#isWebGL2 ? WebGL2RenderingContext.RGBA32F : gl.RGBA;
    gl.texImage2D(gl.TEXTURE_2D, 0, format, 3, bones.length / 12, 0, gl.RGBA, gl.FLOAT, bones);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#points);
    if (stale.end) gl.bufferSubData(gl.ARRAY_BUFFER, FLOAT_BYTES * stale.start, points.subarray(stale.start, stale.end));
    stale.end = 0;
  }

  /**
   * @param {Pass[]} passes One whose pictures have not come yet is left out.
   * @param {Record<string, number[]>} uniforms
   * @param {boolean} isMirrored
   */
  draw(passes, uniforms, isMirrored) {
    const [gl, states] = [this.#gl, this.#states];
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#points);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#fixed);
    let offset = 0;
    Object.values(ATTRIBUTES).forEach((size, index) => {
      gl.vertexAttribPointer(1 + index, size, gl.FLOAT, false, FLOAT_BYTES * STRIDE, FLOAT_BYTES * offset);
      offset += size;
    });
    NAMES.forEach((_, index) => gl.enableVertexAttribArray(index));
    // X3DOM remembers the state of its context, so changes go through it.
    states.enable(gl.DEPTH_TEST);
    states.depthFunc(gl.LEQUAL);
    states.colorMask(true, true, true, true);
    states.blendEquation(gl.FUNC_ADD);
    states.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    states.frontFace(isMirrored ? gl.CW : gl.CCW);
    for (const pass of passes) this.#drawPass(pass, uniforms);
    NAMES.forEach((_, index) => gl.disableVertexAttribArray(index));
    states.cullFace(gl.BACK);
    states.depthMask(true);
    states.unsetProgram();
    gl.activeTexture(gl.TEXTURE0);
  }

  release() {
    for (const buffer of [this.#points, this.#fixed, ...this.#indices.values()]) this.#gl.deleteBuffer(buffer);
    for (const texture of [this.#bones, ...this.#textures.values()]) this.#gl.deleteTexture(texture);
    this.#textures.clear();
  }

  /**
   * @param {Pass} pass
   * @param {Record<string, number[]>} common
   */
  #drawPass({ geometry, features, uniforms, pictures, sides, blends, writesDepth }, common) {
    const [gl, states] = [this.#gl, this.#states];
    const textures = Object.values(pictures).map((picture) => this.#texture(picture));
    if (textures.includes(null)) return;
    const shader = this.#shader([...features, ...Object.keys(pictures).map((use) => `${use}_MAP`)]);
    gl.useProgram(shader.program);
    /** @type {Record<string, number[] | undefined>} */
    const values = { ...common, ...uniforms, blends: [Number(blends)], bones: [0] };
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, this.#bones);
    Object.entries(pictures).forEach(([use, { repeats, isBlocky }], index) => {
      gl.activeTexture(gl.TEXTURE1 + index);
      gl.bindTexture(gl.TEXTURE_2D, textures[index]);
      this.#sample(repeats, isBlocky ? gl.NEAREST : gl.LINEAR, isBlocky ? gl.NEAREST : gl.LINEAR_MIPMAP_LINEAR);
      values[`${use}Map`] = [1 + index];
    });
    for (const [name, { type, location }] of shader.uniforms) {
      const value = values[name];
      if (!value) continue;
      if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, value);
      else if (type === gl.FLOAT_VEC4) gl.uniform4fv(location, value);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, value);
      else if (type === gl.FLOAT) gl.uniform1f(location, value[0]);
      else gl.uniform1i(location, value[0]);
    }
    states[blends ? "enable" : "disable"](gl.BLEND);
    states[sides === "both" ? "disable" : "enable"](gl.CULL_FACE);
    states.cullFace(sides === "back" ? gl.FRONT : gl.BACK);
    states.depthMask(writesDepth);
    const { index } = geometry._vf;
    if (!this.#indices.has(geometry)) this.#indices.set(geometry, this.#buffer(gl.ELEMENT_ARRAY_BUFFER, Uint32Array.from(index), gl.STATIC_DRAW));
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices.get(geometry) ?? null);
    gl.drawElements(gl.TRIANGLES, index.length, gl.UNSIGNED_INT, 0);
  }

  /**
   * @param {number} target
   * @param {ArrayBufferView} data
   * @param {number} usage
   */
  #buffer(target, data, usage) {
    const buffer = this.#gl.createBuffer();
    this.#gl.bindBuffer(target, buffer);
    this.#gl.bufferData(target, data, usage);
    return buffer;
  }

  /**
   * For the texture that is bound.
   * @param {boolean[]} repeats
   * @param {number} magnifying
   * @param {number} minifying
   */
  #sample(repeats, magnifying, minifying) {
    const gl = this.#gl;
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, repeats[0] ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, repeats[1] ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, magnifying);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, minifying);
  }

  /** @param {Picture} picture One that does not load is white. */
  #texture({ url }) {
    if (this.#textures.has(url)) return this.#textures.get(url) ?? null;
    this.#textures.set(url, null);
    this.#document.downloadCount++;
    const [gl, image] = [this.#gl, Object.assign(new Image(), { crossOrigin: "anonymous", src: url })];
    /** @param {TexImageSource} source */
    const store = (source) => {
      this.#document.downloadCount--;
      this.#document.needRender = true;
      if (!this.#textures.has(url)) return; // The character has gone.
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.bindTexture(gl.TEXTURE_2D, null);
      this.#textures.set(url, texture);
    };
    const white = () => store(new ImageData(new Uint8ClampedArray(4).fill(255), 1));
    // WebGL 1 repeats a texture, and makes it smaller, only if its sides are powers of two.
    const side = (/** @type {number} */ own) => (this.#isWebGL2 ? own : 2 ** Math.ceil(Math.log2(own)));
    image.onerror = white;
    image.onload = () => {
      const size = { resizeWidth: side(image.width), resizeHeight: side(image.height) };
      createImageBitmap(image, { ...size, premultiplyAlpha: "none", colorSpaceConversion: "none" }).then(store, white);
    };
    return null;
  }

  /** @param {string[]} features */
  #shader(features) {
    const gl = this.#gl;
    const known = shaders.get(gl) ?? new Map();
    shaders.set(gl, known);
    if (!known.has(String(features))) known.set(String(features), compile(gl, shaderSources(features, this.#isWebGL2)));
    return /** @type {Shader} */ (known.get(String(features)));
  }
}

/**
 * @param {WebGLRenderingContext} gl
 * @param {[string, string]} sources
 * @returns {Shader}
 */
function compile(gl, sources) {
  const program = gl.createProgram();
  const stages = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, index) => {
    const stage = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(stage, sources[index]);
    gl.compileShader(stage);
    gl.attachShader(program, stage);
    return stage;
  });
  NAMES.forEach((name, index) => gl.bindAttribLocation(program, index, name));
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    console.error("hanim-live: a shader failed.", gl.getProgramInfoLog(program), ...stages.map((stage) => gl.getShaderInfoLog(stage)));
  }
  const active = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, index) => gl.getActiveUniform(program, index));
  const listed = active.filter((own) => own !== null);
  return { program, uniforms: new Map(listed.map(({ name, type }) => [name.replace("[0]", ""), { type, location: gl.getUniformLocation(program, name) }])) };
}
