/** The camera picker, which shows while the source is a camera. */

import { find } from "./dom.js";
import { choose, state, watch } from "./state.js";
/** @import { Connection } from "../client/connection.js" */

const PHONE = "Phone";

/** @param {Connection} connection */
export function mountCameras(connection) {
  const [picker, title] = [find("#camera", HTMLSelectElement), find("#source", HTMLElement)];
  const refresh = () => connection.send({ type: "list_cameras" });
  let [isOffered, listed] = [false, ""];

  picker.addEventListener("focus", refresh);
  picker.addEventListener("change", () => {
    choose({ camera: picker.selectedOptions[0].text });
    connection.send({ type: "set_camera", number: Number(picker.value) });
  });

  watch(["status", "cameras"], () => {
    const number = state.status?.camera ?? null;
    // A phone that has taken over can be exchanged for a camera again.
    const hasChoice = number !== null || state.status?.source === PHONE;
    if (hasChoice && !isOffered) refresh();
    isOffered = hasChoice;
    [picker.hidden, title.hidden] = [!isOffered, isOffered];
    if (!hasChoice) return;
    const cameras = [...(state.cameras?.available ?? [])];
    if (number !== null && !cameras.some((camera) => camera.number === number)) cameras.push({ number, name: `Camera ${number}` });
    // The status comes every second, and must not disturb an open list. A new note may tell of a switch that failed.
    const shown = JSON.stringify([cameras, number, state.status?.notes]);
    if (shown === listed) return;
    listed = shown;
    picker.replaceChildren(...cameras.map((camera) => new Option(camera.name, String(camera.number))));
    if (number === null) picker.prepend(Object.assign(new Option(PHONE, "null"), { disabled: true }));
    picker.value = String(number);
  });

  watch(["cameras"], () => {
    const usual = state.cameras?.available.find(({ name }) => name === state.settings.camera);
    if (usual && state.cameras?.is_default && usual.number !== state.status?.camera) {
      connection.send({ type: "set_camera", number: usual.number });
    }
  });
}
