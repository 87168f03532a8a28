/** Trades looks for frame rate where drawing is slow. */

import { find } from "./dom.js";

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|basic render|software/i;
const SLOW_FRAME_MS = 60;
const QUICK_FRAME_MS = 30;
const FRAMES_JUDGED = 15;
const STILL_MS = 700;
const STEP = 0.85;
const COARSEST = 0.65; // Drawn pixels for each CSS pixel.

/** Without a graphics card, antialiasing and the floor's filtering are half of each frame. Call before X3DOM starts. */
export function simplifyWithoutGraphicsCard() {
  const probe = document.createElement("canvas").getContext("webgl");
  const names = probe?.getExtension("WEBGL_debug_renderer_info");
  const isSoftware = names && SOFTWARE_RENDERERS.test(probe?.getParameter(names.UNMASKED_RENDERER_WEBGL));
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  if (!isSoftware) return;
  const filtering = find("#floor TextureProperties", Element);
  filtering.setAttribute("anisotropicDegree", "1");
  filtering.setAttribute("minificationFilter", "LINEAR_MIPMAP_NEAREST");
  // X3DOM has no setting for this.
  const { getContext } = HTMLCanvasElement.prototype;
  /** @type {(this: HTMLCanvasElement, kind: string, options?: object) => unknown} */
  function withoutAntialiasing(kind, options) {
    return getContext.call(this, kind, { ...options, antialias: false });
  }
  Object.assign(HTMLCanvasElement.prototype, { getContext: withoutAntialiasing });
}

/**
 * Draws fewer pixels while the browser's frames come slowly, and all of them again when they are quick or nothing moves.
 * @param {Runtime} runtime
 * @returns {() => void} To be called after each drawn frame.
 */
export function adaptResolution({ canvas }) {
  /** @type {number[]} */
  let frames_ms = [];
  let stillness = 0;

  /** @param {number} ratio */
  function drawAt(ratio) {
    const clamped = Math.min(devicePixelRatio, Math.max(COARSEST, ratio));
    if (clamped === canvas.devicePixelRatio) return;
    canvas.devicePixelRatio = clamped;
    canvas._current_dim = [0, 0]; // Makes X3DOM size its canvas again.
  }

  return () => {
    clearTimeout(stillness);
    stillness = setTimeout(() => drawAt(Infinity), STILL_MS);
    // The wait for the next animation frame, not for the next pose: a slow source is no reason to draw less.
    const drawn_ms = performance.now();
    requestAnimationFrame(() => {
      if (frames_ms.push(performance.now() - drawn_ms) < FRAMES_JUDGED) return;
      const usual_ms = frames_ms.sort((a, b) => a - b)[FRAMES_JUDGED >> 1];
      frames_ms = [];
      if (usual_ms > SLOW_FRAME_MS) drawAt(canvas.devicePixelRatio * STEP);
      else if (usual_ms < QUICK_FRAME_MS) drawAt(canvas.devicePixelRatio / STEP);
    });
  };
}
