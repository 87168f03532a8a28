/** Everything that the page knows, in one place. Views watch it; nothing else is shared between them. */

import { isBroadcast, loadSettings, saveSettings } from "./settings.js";
import { createStore } from "./store.js";
/** @import { Settings } from "./settings.js" */
/** @import { Links } from "./sharing.js" */
/** @import { Humanoid } from "../client/humanoid.js" */
/** @import { Cameras, Hello, Pose, Recorder, Sensor, Status } from "../client/protocol.js" */

export const { state, update, watch } = createStore({
  link: /** @type {"connecting" | "open" | "lost" | "revoked"} */ ("connecting"),
  hello: /** @type {Hello | null} */ (null),
  status: /** @type {Status | null} */ (null),
  recorder: /** @type {Recorder | null} */ (null),
  /** The first person's. */
  pose: /** @type {Pose | null} */ (null),
  /** Those who are on stage, counted from 1. */
  people: [1],
  /** The other people's poses. */
  others: /** @type {Record<number, {figureId: string | undefined, pose: Pose} | undefined>} */ ({}),
  sensor: /** @type {Sensor | null} */ (null),
  timing: /** @type {import("./meter.js").Timing | null} */ (null),
  /** The first person's figure, once it is in the scene. */
  humanoid: /** @type {Humanoid | null} */ (null),
  upload: { isBusy: false, problem: /** @type {string | null} */ (null) },
  cameras: /** @type {Cameras | null} */ (null),
  links: /** @type {Links | null} */ (null),
  settings: loadSettings(),
  /** Whether only the figure shows. */
  isClean: isBroadcast,
  showsSkeleton: false,
  /** What went wrong in the page itself. */
  problem: /** @type {string | null} */ (null),
});

/** @param {Partial<Settings>} changes They are remembered. */
export function choose(changes) {
  saveSettings(changes);
  update({ settings: { ...state.settings, ...changes } });
}
