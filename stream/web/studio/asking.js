/** The page's own socket to the server: requests, what they are waiting for, and word of changes in the folder. */

import { Channel } from "./channel.js";
import { complain, state, update } from "./state.js";
/** @import { Answer } from "./channel.js" */
/** @import { Seen } from "./state.js" */

export const channel = new Channel({ isWatching: true });
let pending = 0;

/**
 * @param {object} request
 * @param {string} [label] Shown until the answer comes.
 * @param {(draft: Answer) => void} [onDraft]
 * @returns {Promise<Answer | null>} Null if it failed, which the user has been told.
 */
export async function ask(request, label, onDraft) {
  if (label) update({ busy: label });
  pending += label ? 1 : 0;
  /** @param {Answer} answer */
  const noted = (answer) => {
    if (answer.model) update({ model: answer.model });
    return answer;
  };
  /** @param {Answer} news */
  const onNews = (news) => (news.type === "draft" ? onDraft?.(noted(news)) : label && update({ busy: news.stage }));
  try {
    return noted(await channel.ask(request, onNews));
  } catch (error) {
    complain(error);
    return null;
  } finally {
    if (label && !--pending) update({ busy: null });
  }
}

/**
 * @param {Seen} take
 * @returns {Seen} What a request says of it. The server refuses the request unless the take is still just so.
 */
export function asSeen({ name, id, revision }) {
  return { name, id, revision };
}

/** For when the user has moved on to something else. */
export function dismissProblem() {
  if (state.toast?.isProblem) update({ toast: null });
}
