/** What the user can do to takes. Each asks the server, and puts the answer in the state. */

import { ask, asSeen, dismissProblem } from "./asking.js";
import { Clip } from "./clip.js";
import { choose, refresh, show } from "./showing.js";
import { state, update } from "./state.js";
/** @import { Change, Deleted, Seen, Take } from "./state.js" */

/** @type {Promise<boolean> | null} The changes under way, and whether they all went through. */
let turns = null;

/**
 * Does something to the take on the stage, after any changes that the user has just made to it. If one of those is
 * refused, or another take is chosen meanwhile, it is not done.
 * @param {(take: Take) => Promise<unknown>} work Gives null if it was refused.
 */
export async function inTurn(work) {
  const id = state.take?.id;
  const run = async (isDue = true) => isDue && state.take !== null && state.take.id === id && (await work(state.take)) !== null;
  const own = (turns = turns ? turns.then(run) : run());
  await own;
  if (turns === own) turns = null;
}

/**
 * @param {object} request
 * @param {string} label
 */
function change(request, label) {
  update({ toast: null }); // Ctrl-Z is now for this change, not for a take deleted before.
  return inTurn(async (take) => {
    const answer = await ask({ ...request, ...asSeen(take), person: take.person }, label);
    show(answer);
    if (!answer) refresh();
    return answer;
  });
}

/**
 * @param {string} kind
 * @param {object} fields
 * @param {Seen} [source] The take that `fields` name as their source.
 */
export async function edit(kind, fields, source) {
  // Its times and moves are of what is shown, which is about to change.
  if (!state.busy) await change({ type: "edit", kind, fields, source: source && asSeen(source) }, "Applying");
  else if (state.busy !== "Applying") update({ toast: { text: "The take was not ready, so nothing was changed. Try again.", isProblem: true } });
}

/** @param {"undo" | "redo"} type */
export function step(type) {
  return change({ type }, type === "undo" ? "Undoing" : "Redoing");
}

/** @param {{id?: string}} wanted */
export function openListed({ id }) {
  return refresh((takes) => takes.find((take) => take.id === id));
}

/**
 * @param {string} behaviour
 * @param {number} duration_s
 */
export async function create(behaviour, duration_s) {
  dismissProblem();
  const answer = await ask({ type: "create", behaviour, duration_s }, "Making the take");
  if (answer) await openListed({ id: answer.id });
}

/** @param {string} new_name */
export async function rename(new_name) {
  dismissProblem();
  await inTurn(async (take) => {
    const answer = await ask({ type: "rename", ...asSeen(take), new_name }, "Renaming");
    if (answer && state.chosen?.id === take.id) {
      const renamed = { name: answer.name, id: answer.id };
      update({ take: state.take && { ...state.take, ...renamed } });
      choose(renamed);
    }
    return answer;
  });
  await refresh();
}

/** @param {string} id */
export async function remove(id) {
  await turns;
  const take = state.take?.id === id ? state.take : state.takes?.find((listed) => listed.id === id);
  if (!take) return;
  const answer = await ask({ type: "delete", ...asSeen(take) }, "Deleting");
  const wasChosen = answer && state.chosen?.id === id;
  if (wasChosen) choose(null);
  if (answer) update({ toast: { text: `Deleted ${take.name}`, undo: () => restore({ ticket: answer.ticket }) } });
  await refresh((takes) => (wasChosen && !state.chosen ? takes[0] : undefined));
}

/** @param {Pick<Deleted, "ticket">} deleted */
export async function restore({ ticket }) {
  update({ toast: null });
  await openListed({ id: (await ask({ type: "restore", ticket }, "Restoring"))?.id });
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
  const { take } = state;
  const key = { kind: "key", time_s: take.clip.time_s(state.frame), ...change };
  const answer = await ask({ type: "preview", ...asSeen(take), person: take.person, key });
  isPreviewing = false;
  if (!answer || !state.change) return;
  update({ preview: new Clip(answer).pose(0) });
  if (state.change !== change) preview(state.change);
}
