/** The record button, and a sign and beeps for a performer who is across the room, or cannot see the screen. */

import { clock, find, setText } from "../page/dom.js";
import { loadSettings, saveSettings } from "../page/settings.js";
import { state, watch } from "./state.js";

const LABELS = { idle: "Record", countdown: "Cancel", recording: "Stop" };
const BEEPS = { idle: [440, 0.3], countdown: [660, 0.1], recording: [990, 0.4] }; // Hz and seconds.

/** @param {import("./uplink.js").Uplink} uplink */
export function mountRecording(uplink) {
  const [button, countdown] = [find("#record", HTMLButtonElement), find("#countdown", HTMLSelectElement)];
  const [label, sign, number] = ["#record-label", "#sign", "#sign-number"].map((selector) => find(selector, HTMLElement));
  /** @type {AudioContext | undefined} A browser lets a page make sounds only after a tap. */
  let audio;
  let sounded = "idle null";

  countdown.value = loadSettings().countdown;
  countdown.addEventListener("change", () => saveSettings({ countdown: countdown.value }));
  button.addEventListener("click", () => {
    (audio ??= new AudioContext()).resume();
    uplink.send(phase() === "idle" ? { type: "start_recording", countdown_s: Number(countdown.value) } : { type: "stop_recording" });
  });

  watch(["news"], () => {
    const { news } = state;
    document.body.dataset.recorder = phase();
    button.disabled = !news?.can_record || news.state === "compiling";
    setText(label, LABELS[phase()]);
    sign.hidden = phase() === "idle";
    setText(number, phase() === "recording" ? clock(news?.recorded_s ?? 0, 0) : String(news?.countdown_s ?? ""));
    if (!news || sounded === (sounded = `${phase()} ${news.countdown_s}`) || !audio) return;
    const [frequency, length_s] = BEEPS[phase()];
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
    tone.start();
    tone.stop(audio.currentTime + length_s);
  });
}

export function phase() {
  if (typeof state.news?.recorded_s === "number") return "recording";
  return state.news?.countdown_s ? "countdown" : "idle";
}
