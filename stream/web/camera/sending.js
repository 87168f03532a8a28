/** Sends each of the camera's pictures for which there is time, with when it was taken and which way was up. */

import { update } from "./state.js";

const [BEST, POOREST, WORSE, BETTER] = [0.9, 0.5, 0.02, 0.002]; // JPEG's quality, and its steps for each picture.
const MOST_ENCODING = 2;
const SHORTEST_STEP_MS = 25; // Some cameras give 60 a second whatever they are asked.

/**
 * @param {HTMLVideoElement} video
 * @param {import("./uplink.js").Uplink} uplink
 * @param {() => number[] | null} up
 */
export function sendPictures(video, uplink, up) {
  const encoder = new Worker(new URL("encoder.js", import.meta.url), { type: "module" });
  let [quality, encoding, sent, taken_ms] = [BEST, 0, 0, -Infinity];

  /** @param {number} captured_ms */
  async function send(captured_ms) {
    const [track] = video.srcObject instanceof MediaStream ? video.srcObject.getVideoTracks() : [];
    const isLive = track?.readyState === "live" && !track.muted && !video.paused && video.videoWidth;
    if (!isLive || !uplink.isOpen || Math.abs(captured_ms - taken_ms) < SHORTEST_STEP_MS) return;
    quality = uplink.hasRoom ? Math.min(BEST, quality + BETTER) : Math.max(POOREST, quality - WORSE);
    if (!uplink.hasRoom || encoding >= MOST_ENCODING) return;
    const header = new DataView(new ArrayBuffer(20));
    header.setFloat64(0, (taken_ms = captured_ms) / 1000, true);
    up()?.forEach((part, axis) => header.setFloat32(8 + 4 * axis, part, true));
    encoding++;
    const picture = await createImageBitmap(video).catch(() => null);
    if (picture) encoder.postMessage({ picture, header: header.buffer, quality }, [picture]);
    else encoding--;
  }

  /** @type {VideoFrameRequestCallback} */
  const onPicture = (_, { captureTime, presentationTime }) => {
    video.requestVideoFrameCallback(onPicture);
    send(captureTime ?? presentationTime);
  };
  const hasCallback = typeof video.requestVideoFrameCallback === "function";
  if (hasCallback) video.requestVideoFrameCallback(onPicture);

  encoder.onmessage = ({ data: { isTick, message } }) => {
    // A laptop's camera goes on while its tab is behind the live page, but the tab hears of no pictures.
    if (isTick) return void ((document.hidden || !hasCallback) && send(performance.now()));
    encoding--;
    if (!message) return;
    uplink.sendPicture(message);
    sent++;
  };
  setInterval(() => {
    update({ rate_hz: sent });
    sent = 0;
  }, 1000);
}
