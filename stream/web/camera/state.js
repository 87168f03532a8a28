/** Everything that the camera's page knows. */

import { createStore } from "../page/store.js";

/**
 * @typedef {object} News What the server answers to each picture.
 * @property {string | null} state
 * @property {Record<string, number[] | undefined>} points Across and down the picture, from 0 to 1.
 * @property {boolean} can_record
 * @property {number | null} countdown_s
 * @property {number | null} recorded_s
 * @property {boolean} has_failed Whether the last recording left no take.
 * @property {string | null} problem
 */

export const { state, update, watch } = createStore({
  link: /** @type {"connecting" | "open" | "lost" | "revoked" | "replaced" | "unwanted"} */ ("connecting"),
  /** Whether the socket has ever opened. */
  wasOpen: false,
  news: /** @type {News | null} */ (null),
  /** Why there is no picture. */
  cameraProblem: /** @type {string | null} */ (null),
  /** "user", "environment", or empty where the camera does not say. */
  facing: "",
  /** In the camera's space. */
  up: /** @type {number[] | null} */ (null),
  rate_hz: 0,
});
