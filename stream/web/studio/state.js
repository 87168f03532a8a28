/** Everything that the studio knows, in one place. */

import { createStore } from "../page/store.js";
/** @import { Hello, Pose } from "../client/protocol.js" */
/** @import { Clip } from "./clip.js" */

/**
 * @typedef {{duration_s: number, lines_m: number[][][]}} Summary
 * @typedef {{name: string, id: string, revision?: string}} Seen The id lasts through renaming; each edit gives a new revision.
 * @typedef {Seen & {created_unix_s: number, summary: Summary | null}} Listed
 * @typedef {{ticket: string, name: string, deleted_unix_s: number}} Deleted
 * @typedef {{kind: string} & Record<string, any>} Edit
 * @typedef {Seen & {person: number, people: number, clip: Clip, edits: Edit[], undone: Edit[], keys_s: number[], notes: string[]}} Take
 * @typedef {{hello: Hello, x3d: string, joints: string[], scale: number}} Model
 * @typedef {Record<"move_m" | "turn_deg", Record<string, number[] | undefined>>} Change
 * @typedef {{text: string, isProblem?: boolean, undo?: () => void}} Toast
 * @typedef {{label: string, share: number | null, cancel?: () => void}} Job
 */

export const { state, update, watch } = createStore({
  takes: /** @type {Listed[] | null} */ (null),
  deleted: /** @type {Deleted[]} */ ([]),
  folder: "",
  /** Whether the server also has a sensor. */
  isLive: false,
  /** The take last asked for. `take` is that one or, until it has opened, null. */
  chosen: /** @type {Seen | null} */ (null),
  take: /** @type {Take | null} */ (null),
  model: /** @type {Model | null} */ (null),
  /** Between frames only while playing. */
  frame: 0,
  isPlaying: false,
  /** The first and the last frame chosen. */
  range: /** @type {[number, number] | null} */ (null),
  tab: "edit",
  /** The edit that the form is for. */
  kind: "trim",
  joint: "l_knee",
  /** A change of pose that is not keyed yet, and how it looks. */
  change: /** @type {Change | null} */ (null),
  preview: /** @type {Pose | null} */ (null),
  /** What the open take is waiting for. */
  busy: /** @type {string | null} */ (null),
  /** An import or an export. */
  job: /** @type {Job | null} */ (null),
  toast: /** @type {Toast | null} */ (null),
});

/** @param {unknown} error */
export function complain(error) {
  const { name, message } = /** @type {Error} */ (error);
  if (name !== "AbortError") update({ toast: { text: message, isProblem: true } });
}
