/** Choosing the figure that takes are shown and exported on. */

import { Connection } from "../client/connection.js";
import { upload } from "../page/upload.js";
import { onClick } from "./elements.js";
import { open } from "./showing.js";
import { state } from "./state.js";

/** The server greets us again whenever the figure changes, here or on the live page. */
export function mountFigure() {
  const reset = onClick("#reset-figure", () => connection.send({ type: "reset_figure" }));
  /** @type {string | undefined} */
  let shownId;
  const connection = new Connection(`${location.origin.replace("http", "ws")}/ws`, ["status"], {
    onMessage(message) {
      if (message.type !== "hello" || !message.figure) return;
      reset.hidden = message.figure.built_in;
      if (shownId && shownId !== message.figure.id && state.take) open(state.take, state.take.person);
      shownId = message.figure.id;
    },
  });
}

/**
 * @param {File} file
 * @param {File[]} companions
 * @returns {Promise<string>} What to tell the user.
 */
export async function useFigure(file, companions) {
  await upload("/upload/figure", [file, ...companions]);
  return `Takes are now shown on ${file.name}.`;
}
