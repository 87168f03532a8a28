/** Which take is on the stage, and keeping it and the list as they are on the disk. */

import { ask, channel, dismissProblem } from "./asking.js";
import { Clip } from "./clip.js";
import { state, update } from "./state.js";
/** @import { Answer } from "./channel.js" */
/** @import { Listed, Seen, Summary } from "./state.js" */

const RECONNECT_MS = 2000;

let opening = 0;
/** @type {Set<string>} Each revision's summary is asked for once. */
const summarised = new Set();

/** @param {Answer | null} answer One about any take but the chosen one has been overtaken. */
export function show(answer) {
  if (!answer || answer.id !== state.chosen?.id) return;
  // A draft is of the first person alone.
  const { name, id, revision, person = 1, people = 1, edits, undone, keys_s, notes = [], summary } = answer;
  const [clip, earlier] = [new Clip(answer), state.take?.clip];
  // By time, since a draft has fewer frames than the solved take that replaces it.
  const carried = (/** @type {number} */ frame) => clip.frameAt(earlier?.time_s(frame) ?? 0);
  const keepsRange = earlier && (earlier.last === clip.last || earlier.rate_hz < clip.rate_hz / 1.5);
  const range = /** @type {[number, number] | null} */ ((keepsRange && state.range?.map(carried)) || null);
  const take = { name, id, revision, person, people, clip, edits, undone, keys_s, notes };
  update({ take, frame: carried(state.frame), range, change: null, preview: null });
  if (summary) relist(id, { revision, summary });
}

/**
 * @param {string} id
 * @param {{revision?: string, summary: Summary}} fields
 */
function relist(id, fields) {
  update({ takes: state.takes?.map((take) => (take.id === id ? { ...take, ...fields } : take)) });
}

/** @param {Seen | null} take Until it has opened the stage is empty, so nothing can be done to the one before. */
export function choose(take) {
  if (take?.id !== state.take?.id) update({ take: null, isPlaying: false, range: null, change: null, preview: null });
  else if (take && state.take && take.name !== state.take.name) update({ take: { ...state.take, name: take.name } });
  update({ chosen: take && { name: take.name, id: take.id } });
  history.replaceState(null, "", `#${new URLSearchParams(take ? { take: take.name } : {})}`);
}

/**
 * @param {Seen} take
 * @param {number} person
 */
export function open(take, person = 1) {
  dismissProblem();
  return load(take, person);
}

/**
 * @param {Seen} take
 * @param {number} person
 */
async function load(take, person) {
  choose(take);
  opening++;
  const answer = await ask({ type: "open", name: take.name, id: take.id, person }, "Opening", show);
  opening--;
  if (!answer && state.chosen?.id === take.id) update({ take: null, isPlaying: false });
  show(answer);
}

/**
 * Reads the list again.
 * @param {(takes: Listed[]) => Listed | undefined} [pick] The take to open. Without one, the chosen take stays.
 */
export async function refresh(pick) {
  const answer = await ask({ type: "list" });
  if (answer) await adopt(answer, pick);
}

/**
 * @param {Answer} listing
 * @param {(takes: Listed[]) => Listed | undefined} [pick]
 */
async function adopt({ takes, deleted, folder, is_live }, pick) {
  update({ takes, deleted, folder, isLive: is_live });
  const picked = pick?.(takes);
  const opened = picked ? load(picked, 1) : follow(takes);
  summariseInTurn();
  await opened;
}

/**
 * Catches up with what another tab or program has done to the chosen take. No other take is put in its place.
 * @param {Listed[]} takes
 */
async function follow(takes) {
  const { chosen, take } = state;
  if (!chosen || opening) return;
  const listed = takes.find(({ id }) => id === chosen.id);
  /** @param {string} text */
  const tell = (text) => state.toast?.isProblem || update({ toast: { text } });
  choose(listed ?? null);
  if (!listed) tell(`${chosen.name} was deleted or moved elsewhere.`);
  else if (take && listed.revision !== take.revision) {
    tell(`${listed.name} was changed elsewhere. This is how it is now.`);
    update({ range: null }); // It may stand for other frames now.
    await load(listed, take.person);
  }
}

let isSummarising = false;

/** One at a time, so that what the user asks for never waits behind them all. */
async function summariseInTurn() {
  if (isSummarising) return;
  isSummarising = true;
  const isDue = (/** @type {Listed} */ take) => !take.summary && !summarised.has(take.id + take.revision);
  for (let take; (take = state.takes?.find(isDue)); ) {
    const { name, id, revision } = take;
    summarised.add(id + revision);
    // A damaged take says what is wrong when it is opened.
    const answer = await channel.ask({ type: "summarise", name, id }).catch(() => null);
    if (!answer) continue;
    summarised.delete(id + revision);
    relist(id, { summary: answer.summary });
  }
  isSummarising = false;
}

export function followFolder() {
  let [isAsking, isBehind, retry] = [false, false, 0];
  const catchUp = async () => {
    isBehind = true;
    if (isAsking) return;
    isAsking = true;
    while (isBehind) {
      isBehind = false;
      await channel.ask({ type: "list" }).then((listing) => void adopt(listing), () => {});
    }
    isAsking = false;
  };
  channel.onChange = catchUp;
  channel.onLost = () => {
    clearTimeout(retry);
    retry = setTimeout(catchUp, RECONNECT_MS);
  };
}
