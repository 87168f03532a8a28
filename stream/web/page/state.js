/** Everything that the page knows, in one place. Views watch it; nothing else is shared between them. */

import { isBroadcast, loadSettings, saveSettings } from "./settings.js";
import { createStore } from "./store.js";
/** @import { Settings } from "./settings.js" */
/** @import { Humanoid } from "../client/humanoid.js" */
/** @import { Cameras, Hello, Pose, Recorder, Sensor, Status } from "../client/protocol.js" */

/**
 * @typedef {object} State
 * @property {"connecting" | "open" | "lost"} link
 * @property {Hello | null} hello
 * @property {Status | null} status
 * @property {Recorder | null} recorder
 * @property {Pose | null} pose The first person's.
 * @property {number[]} people Those who are on stage, counted from 1.
 * @property {Record<number, {figureId: string | undefined, pose: Pose} | undefined>} others The other people's poses.
 * @property {Sensor | null} sensor
 * @property {{rate_hz: number, delay_s: number} | null} timing
 * @property {Humanoid | null} humanoid The first person's figure, once it is in the scene.
 * @property {{isBusy: boolean, problem: string | null}} upload
 * @property {Cameras | null} cameras
 * @property {Settings} settings
 * @property {boolean} isClean Whether only the figure shows.
 * @property {boolean} showsSkeleton
 * @property {string | null} problem What went wrong in the page itself.
 */

/** @type {State} */
const current = {
  link: "connecting",
  hello: null,
  status: null,
  recorder: null,
  pose: null,
  people: [1],
  others: {},
  sensor: null,
  timing: null,
  humanoid: null,
  upload: { isBusy: false, problem: null },
  cameras: null,
  settings: loadSettings(),
  isClean: isBroadcast,
  showsSkeleton: false,
  problem: null,
};

export const { state, update, watch } = createStore(current);

/** @param {Partial<Settings>} changes They are remembered. */
export function choose(changes) {
  saveSettings(changes);
  update({ settings: { ...current.settings, ...changes } });
}
