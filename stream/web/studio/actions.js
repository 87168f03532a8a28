/** What the user can do to takes. Each asks the server, and puts the answer in the state. */

import { Channel } from "./channel.js";
import { Clip } from "./clip.js";
import { complain, state, update } from "./state.js";
/** @import { Answer } from "./channel.js" */
/** @import { Change, Summary } from "./state.js" */

const channel = new Channel();
/** The take last asked for. Answers about any other have been overtaken. */
let wanted = "";
let pending = 0;

/**
 * @param {object} request
 * @param {string} [label] Shown until the answer comes.
 * @returns {Promise<Answer | null>} Null if it failed, which the user has been told.
 */
async function ask(request, label) {
  if (label) update({ busy: label, ...(state.toast?.isProblem ? { toast: null } : {}) });
  pending += label ? 1 : 0;
  /** @param {Answer} answer */
  const noted = (answer) => {
    if (answer.model) update({ model: answer.model });
    return answer;
  };
  try {
    return noted(await channel.ask(request, (news) => (news.type === "draft" ? show(noted(news)) : update({ busy: news.stage }))));
  } catch (error) {
    complain(error);
    return null;
  } finally {
    if (label && !--pending) update({ busy: null });
  }
}

/** @param {Answer | null} answer */
function show(answer) {
  if (!answer || answer.name !== wanted) return;
  const { name, person = 1, people = 1, edits, undone, keys_s, summary } = answer; // A draft is of the first alone.
  const [clip, before] = [new Clip(answer), state.take];
  const earlier = before && before.name === name ? before.clip : null;
  // By time, since a draft has fewer frames than the solved take that replaces it.
  const carried = (/** @type {number} */ frame) => clip.frameAt(earlier?.time_s(frame) ?? 0);
  const keepsRange = earlier && (earlier.last === clip.last || earlier.rate_hz < clip.rate_hz / 1.5);
  const range = /** @type {[number, number] | null} */ ((keepsRange && state.range?.map(carried)) || null);
  const frame = carried(state.frame);
  update({ take: { name, person, people, clip, edits, undone, keys_s }, frame, range, change: null, preview: null });
  if (summary) noteSummary(name, summary);
}

/**
 * @param {string} name
 * @param {Summary} summary
 */
function noteSummary(name, summary) {
  update({ takes: state.takes?.map((take) => (take.name === name ? { ...take, summary } : take)) });
}

/** @param {string} name */
function want(name) {
  wanted = name;
  history.replaceState(null, "", `#${new URLSearchParams(name ? { take: name } : {})}`);
}

/** @param {string | null} [name] The take to show: by default the one that is open, or else the newest. */
export async function refresh(name) {
  const answer = await ask({ type: "list" });
  if (!answer) return;
  update({ takes: answer.takes, folder: answer.folder, isLive: answer.is_live });
  const names = state.takes?.map((take) => take.name) ?? [];
  const chosen = [name, wanted, names[0]].find((one) => one && names.includes(one));
  if (!chosen) {
    want("");
    update({ take: null, isPlaying: false });
  } else if (chosen !== wanted || name) await open(chosen);
  for (const take of state.takes?.filter(({ summary }) => !summary) ?? []) {
    // A damaged take says what is wrong when it is opened.
    await channel.ask({ type: "summarise", name: take.name }).then(({ summary }) => noteSummary(take.name, summary), () => {});
  }
}

/**
 * @param {string} name
 * @param {number} person
 */
export async function open(name, person = 1) {
  want(name);
  const answer = await ask({ type: "open", name, person }, "Opening");
  if (!answer && wanted === name) update({ take: null, isPlaying: false });
  show(answer);
}

/**
 * @param {string} behaviour
 * @param {number} duration_s
 */
export async function create(behaviour, duration_s) {
  const answer = await ask({ type: "create", behaviour, duration_s }, "Making the take");
  if (answer) await refresh(answer.name);
}

/**
 * @param {string} name
 * @param {string} new_name
 */
export async function rename(name, new_name) {
  const answer = await ask({ type: "rename", name, new_name }, "Renaming");
  if (!answer) return;
  if (state.take?.name === name) {
    want(answer.name);
    update({ take: { ...state.take, name: answer.name } });
  }
  await refresh();
}

/** @param {string} name */
export async function remove(name) {
  const answer = await ask({ type: "delete", name }, "Deleting");
  if (!answer) return;
  const undo = async () => {
    update({ toast: null });
    await refresh((await ask({ type: "restore", ticket: answer.ticket }, "Restoring"))?.name);
  };
  update({ toast: { text: `Deleted ${name}`, undo } });
  await refresh();
}

/**
 * @param {string} kind
 * @param {object} fields
 */
export async function edit(kind, fields) {
  update({ toast: null }); // Ctrl-Z is now for this edit, not for a take deleted before.
  if (state.take) show(await ask({ type: "edit", name: state.take.name, person: state.take.person, kind, fields }, "Applying"));
}

/** @param {"undo" | "redo"} type */
export async function step(type) {
  if (state.take) show(await ask({ type, name: state.take.name, person: state.take.person }, type === "undo" ? "Undoing" : "Redoing"));
}

/** @param {number} frame Leaves behind any change of pose that was not keyed. */
export function seek(frame) {
  const last = state.take?.clip.last ?? 0;
  update({ frame: Math.max(0, Math.min(last, Math.round(frame))), isPlaying: false, change: null, preview: null });
}

let isPreviewing = false;

/** @param {Change} change Only the newest is asked for, so a drag never runs ahead of the server. */
export async function preview(change) {
  update({ change, frame: Math.round(state.frame), isPlaying: false });
  if (isPreviewing || !state.take) return;
  isPreviewing = true;
  const { name, person, clip } = state.take;
  const answer = await ask({ type: "preview", name, person, key: { kind: "key", time_s: clip.time_s(state.frame), ...change } });
  isPreviewing = false;
  if (!answer || !state.change) return;
  update({ preview: new Clip(answer).pose(0) });
  if (state.change !== change) preview(state.change);
}
