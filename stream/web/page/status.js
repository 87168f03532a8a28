/** The state of the source, what is running and how fast, and the mirror switch. */

import { find, setText } from "./dom.js";
import { choose, state, watch } from "./state.js";
/** @import { Connection } from "../client/connection.js" */

/** For each state, its name and what to tell the user. */
const WORDS = {
  connecting: ["Connecting", ""],
  lost: ["Disconnected", "hanim-live is not answering. This page reconnects as soon as it runs again."],
  revoked: ["Revoked", "This link has been revoked. Open the new one that hanim-live has printed."],
  starting: ["Starting", ""],
  compiling: ["Compiling", "Compiling the solver for this computer. This happens once and takes about a minute. Until then the figure is less smooth, and you cannot record."],
  no_person: ["No person", "Nobody is in view. Step in front of the sensor."],
  tracking: ["Tracking", ""],
  source_lost: ["Source lost", "No frames are coming. Check the cable, the stream or the sender; capture resumes by itself."],
  ended: ["Ended", "The file has ended. Start with --loop to repeat it."],
};

/** @param {Connection} connection */
export function mountStatus(connection) {
  const [badge, notice, source, rate, delay] = ["#state", "#notice", "#source", "#rate", "#delay"].map((selector) =>
    find(selector, HTMLElement),
  );
  const mirror = find("#mirror", HTMLInputElement);
  mirror.addEventListener("change", () => {
    choose({ mirror: mirror.checked });
    connection.send({ type: "set_mirror", on: mirror.checked });
  });
  let hadStatus = false;
  watch(["status"], () => {
    const on = state.settings.mirror;
    if (state.status && !hadStatus && on !== null && on !== state.status.mirror) connection.send({ type: "set_mirror", on });
    hadStatus = state.status !== null;
  });

  const notes = find("#notes", HTMLElement);
  watch(["status"], () => {
    for (const part of ["hands", "face"]) {
      const rate_hz = state.status?.running[part];
      setText(find(`#${part}-rate`, HTMLElement), rate_hz === undefined ? "–" : `${rate_hz} fps`);
    }
    setText(notes, state.status?.notes.join("\n") ?? "");
  });

  watch(["link", "status"], () => {
    const now = state.link === "open" ? (state.status?.state ?? "starting") : state.link;
    const [name, advice] = WORDS[now];
    document.body.dataset.state = now;
    setText(badge, name);
    setText(notice, advice);
    notice.hidden = !advice;
    mirror.disabled = !state.status;
    if (state.status) {
      setText(source, state.status.source);
      mirror.checked = state.status.mirror;
    }
  });

  watch(["status", "timing"], () => {
    const timing = state.status?.state === "tracking" || state.status?.state === "no_person" ? state.timing : null;
    setText(rate, timing ? `${timing.rate_hz.toFixed(0)} fps` : "–");
    setText(delay, typeof timing?.delay_s === "number" ? `${(1000 * timing.delay_s).toFixed(0)} ms` : "–");
  });
}
