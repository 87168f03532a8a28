/** The page that makes a phone's or a laptop's browser the camera. */

import { find, setText } from "../page/dom.js";
import { mountFraming } from "./framing.js";
import { mountGravity } from "./gravity.js";
import { mountLens } from "./lens.js";
import { mountRecording } from "./recording.js";
import { sendPictures } from "./sending.js";
import { state } from "./state.js";
import { mountStatus } from "./status.js";
import { Uplink } from "./uplink.js";

const video = find("#picture", HTMLVideoElement);
const number = new URLSearchParams(location.search).get("number") ?? "1";
if (number !== "1") setText(find("#title", HTMLElement), `Phone ${number}`);

mountStatus();
const [uplink, wakeCamera] = [new Uplink(number), mountLens(video)];
sendPictures(video, uplink, mountGravity());
mountFraming(video);
mountRecording(uplink);
find("#again", HTMLButtonElement).addEventListener("click", () => {
  if (state.link !== "open") uplink.open();
  wakeCamera();
});
