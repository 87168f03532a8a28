/** How the camera and its link are doing, and the one thing that the performer should do next. */

import { find, setText } from "../page/dom.js";
import { framingAdvice } from "./framing.js";
import { phase } from "./recording.js";
import { state, watch } from "./state.js";

/** For each state of the link, its name and what to tell the user. */
const WORDS = {
  connecting: ["Connecting", ""],
  lost: ["Disconnected", "hanim-live is not answering. This page goes on as soon as it does."],
  revoked: ["Revoked", "This link has been revoked. Scan the new code on hanim-live's page."],
  replaced: ["Replaced", "Another device is this camera now."],
  unwanted: ["Not in use", "hanim-live is not waiting for this camera. Start it with: hanim-live live phone --host 0.0.0.0"],
};
const UNTRUSTED = "hanim-live is not answering. If it is running, install its certificate and trust it in this device's settings.";

export function mountStatus() {
  const [badge, notice, advice, again, certificate, rate, level] = ["#state", "#notice", "#advice", "#again", "#certificate", "#rate", "#level"].map(
    (selector) => find(selector, HTMLElement),
  );
  const show = () => {
    const { link, wasOpen, news, cameraProblem, facing, up, rate_hz } = state;
    const isUntrusted = link === "lost" && !wasOpen && location.protocol === "https:";
    const [name, words] = link === "open" ? whileOpen() : WORDS[link];
    document.body.dataset.state = link === "connecting" ? "" : link !== "open" ? "lost" : name === "Tracking" ? "tracking" : "";
    document.body.classList.toggle("mirrored", facing === "user");
    setText(badge, name);
    setText(advice, cameraProblem ?? (isUntrusted ? UNTRUSTED : words));
    notice.hidden = !advice.textContent;
    again.hidden = !cameraProblem && link !== "replaced" && link !== "unwanted";
    certificate.hidden = !isUntrusted;
    setText(rate, news ? `Sending ${rate_hz} pictures a second` : "");
    setText(level, up ? `Tilted ${Math.round((Math.acos(Math.min(1, up[1])) * 180) / Math.PI)}°` : "");
  };
  watch(["link", "news", "cameraProblem", "facing", "up", "rate_hz"], show);
}

function whileOpen() {
  const { news } = state;
  if (!news) return ["Starting", "Allow this page to use the camera."];
  if (news.state === "compiling") return ["Compiling", "hanim-live is getting ready. This takes about a minute, once."];
  if (!news.can_record) return ["Calibrating", "Leave the phone where it stands, and move the board slowly."];
  const name = Object.keys(news.points).length ? "Tracking" : "No person";
  const failure = news.has_failed && phase() === "idle" ? "The last recording went wrong. hanim-live's page says why." : "";
  return [name, news.problem ?? (failure || framingAdvice(news.points))];
}
