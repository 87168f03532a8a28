/** The record button, and the sign that the performer reads from across the room. */

import { clock, find, setText } from "./dom.js";
import { choose, state, update, watch } from "./state.js";
/** @import { Connection } from "../client/connection.js" */

const BUTTON_LABELS = { idle: "Record", countdown: "Cancel", recording: "Stop" };

/** @param {Connection} connection */
export function mountRecorder(connection) {
  const button = find("#record", HTMLButtonElement);
  const countdown = find("#countdown", HTMLSelectElement);
  const [label, sign, number, problem] = ["#record-label", "#sign", "#sign-number", "#problem"].map((selector) =>
    find(selector, HTMLElement),
  );

  countdown.value = state.settings.countdown;
  countdown.addEventListener("change", () => choose({ countdown: countdown.value }));
  button.addEventListener("click", () => {
    update({ problem: null });
    if (phase() === "idle") connection.send({ type: "start_recording", countdown_s: Number(countdown.value) });
    else connection.send({ type: "stop_recording" });
  });

  watch(["recorder", "status", "problem"], () => {
    const { recorder, status } = state;
    document.body.dataset.recorder = phase();
    button.disabled = !recorder || !status || status.state === "compiling" || status.state === "ended";
    setText(label, BUTTON_LABELS[phase()]);
    sign.hidden = phase() === "idle";
    setText(number, recorder?.recording ? clock(Math.floor(recorder.recording.duration_s), 0) : String(recorder?.countdown_s ?? ""));
    setText(problem, state.problem ?? recorder?.problem ?? "");
    problem.hidden = !problem.textContent;
  });
}

function phase() {
  if (state.recorder?.recording) return "recording";
  return state.recorder?.countdown_s ? "countdown" : "idle";
}
