/** The people after the first: a socket for each one's poses, and the colours by which all are known. */

import { Connection } from "../client/connection.js";
import { state, update, watch } from "./state.js";

/** The first is that of our figure's own sweater. */
const COLORS = [
  [0.92, 0.42, 0.28],
  [0.25, 0.76, 0.82],
  [0.68, 0.5, 0.95],
  [1, 0.85, 0.25],
  [0.95, 0.95, 0.95],
  [1, 0.55, 0.75],
];

/** @param {number} person Counted from 1. */
export function colorOfPerson(person) {
  return COLORS[(person - 1) % COLORS.length];
}

/** @param {string} address The websocket's. */
export function followOthers(address) {
  const followed = new Set([1]);
  watch(["people"], () => {
    for (const person of state.people.filter((one) => !followed.has(one))) {
      followed.add(person);
      /** @type {string | undefined} Each socket hears of a new figure in its own time. */
      let figureId;
      /** @param {import("../client/protocol.js").Message} message */
      const onMessage = (message) => {
        if (message.type === "hello") figureId = message.figure?.id;
        if (message.type === "pose") update({ others: { ...state.others, [person]: { figureId, pose: message } } });
      };
      new Connection(address, ["pose"], { onMessage, smoothsSlowSource: true }, person);
    }
  });
}
