/** A click on the camera's picture chooses whom to follow. */

import { find } from "./dom.js";
import { state, watch } from "./state.js";

/** @param {import("../client/connection.js").Connection} connection */
export function mountFollowing(connection) {
  const canvas = find("#sensor", HTMLCanvasElement);
  canvas.addEventListener("click", ({ clientX, clientY }) => {
    if (!state.status?.can_follow || !state.sensor?.size_px) return;
    const [box, [width, height]] = [canvas.getBoundingClientRect(), state.sensor.size_px];
    const scale = Math.min(box.width / width, box.height / height);
    const across = 0.5 + ((state.status.mirror ? -1 : 1) * (clientX - box.x - box.width / 2)) / (scale * width);
    const down = 0.5 + (clientY - box.y - box.height / 2) / (scale * height);
    if (Math.min(across, down) >= 0 && Math.max(across, down) <= 1) connection.send({ type: "follow", across, down });
  });
  watch(["status"], () => {
    const canFollow = state.status?.can_follow ?? false;
    canvas.classList.toggle("pickable", canFollow);
    find("#follow-help", HTMLElement).hidden = !canFollow;
  });
}
