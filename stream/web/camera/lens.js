/** Opens the camera, and opens it again after the phone has slept or another app has had it. */

import { find } from "../page/dom.js";
import { update } from "./state.js";

const KEY = "hanim-live.lens.1";
// Left to itself, a browser would crop the picture to that shape, and so narrow the field of view.
const WISHES = { width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30 }, resizeMode: "none" };
const RETRY_MS = 2000;
/** @type {Record<string, string | undefined>} */
const PROBLEMS = {
  NotAllowedError: "This page may not use the camera. Allow that in the browser's settings for this site.",
  NotFoundError: "This device has no camera. Open the link on one that has.",
};

/**
 * @param {HTMLVideoElement} video
 * @returns {() => void} Tries again.
 */
export function mountLens(video) {
  const picker = find("#lens", HTMLSelectElement);
  /** @type {MediaStreamTrack | undefined} */
  let track;
  let [chosen, isOpening] = [remembered(), false];

  async function open() {
    if (isOpening) return;
    if (!navigator.mediaDevices) return update({ cameraProblem: "Browsers give a camera only to a secure page. Start hanim-live with --host." });
    isOpening = true;
    track?.stop(); // A phone runs one camera at a time.
    try {
      // The front camera comes first, since somebody alone needs to see the screen.
      const wanted = chosen ? { deviceId: { exact: chosen } } : { facingMode: "user" };
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { ...WISHES, ...wanted } });
      [track] = video.srcObject.getVideoTracks();
      track.onended = () => setTimeout(wake, RETRY_MS);
      update({ cameraProblem: null, facing: track.getSettings().facingMode ?? "" });
      await list();
    } catch (error) {
      const { name } = /** @type {Error} */ (error);
      const wasChosen = chosen && ["OverconstrainedError", "NotFoundError"].includes(name);
      if (wasChosen) chosen = "";
      else update({ cameraProblem: PROBLEMS[name] ?? "The camera does not start. Close any other app that uses it." });
      if (wasChosen || !PROBLEMS[name]) setTimeout(wake, wasChosen ? 0 : RETRY_MS);
    }
    isOpening = false;
    keepAwake();
  }

  async function list() {
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const name = (/** @type {string} */ label) => (cameras.length === 2 && label.match(/front|back/i)?.[0].replace(/^./, (first) => first.toUpperCase())) || label;
    picker.replaceChildren(...cameras.map(({ label, deviceId }, at) => new Option(name(label) || `Camera ${at + 1}`, deviceId)));
    picker.value = track?.getSettings().deviceId ?? "";
    picker.disabled = cameras.length < 2;
  }

  function wake() {
    if (document.hidden) return;
    if (track?.readyState !== "live") return void open();
    video.play().catch(() => {});
    keepAwake();
  }

  picker.addEventListener("change", () => {
    remembered((chosen = picker.value));
    open();
  });
  document.addEventListener("visibilitychange", wake);
  open();
  return wake;
}

/** A browser ends the lock whenever the page is hidden, and may refuse it to save the battery. */
function keepAwake() {
  navigator.wakeLock?.request("screen").catch(() => {});
}

/** @param {string} [choice] */
function remembered(choice) {
  try {
    if (choice) localStorage.setItem(KEY, choice);
    return localStorage.getItem(KEY) ?? "";
  } catch {
    return ""; // The browser forbids storage.
  }
}
