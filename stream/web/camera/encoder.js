/** A worker that makes JPEGs. It also keeps time, since a hidden page's own timers are slowed to one a second. */

const MOST_BYTES = 250 * 1024; // A message may hold a little more.
const LONG_SIDE_PX = 1280;
const TICK_MS = 1000 / 30;

const canvas = new OffscreenCanvas(1, 1);
const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false, willReadFrequently: true }));

/** @param {MessageEvent<{picture: ImageBitmap, header: ArrayBuffer, quality: number}>} event */
onmessage = async ({ data: { picture, header, quality } }) => {
  const scale = Math.min(1, LONG_SIDE_PX / Math.max(picture.width, picture.height));
  const [width, height] = [Math.round(scale * picture.width), Math.round(scale * picture.height)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.drawImage(picture, 0, 0, width, height);
  picture.close();
  /** @type {Blob | null} */
  let jpeg = null;
  for (let tried = quality; tried > 0.1 && !(jpeg && jpeg.size <= MOST_BYTES); tried *= 0.7) {
    jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: tried }).catch(() => null);
  }
  postMessage({ message: jpeg && jpeg.size <= MOST_BYTES ? await new Blob([header, jpeg]).arrayBuffer() : null });
};

setInterval(() => postMessage({ isTick: true }), TICK_MS);
