/** The user's choices: remembered by this browser, and overridden by the page's address. */

/**
 * @typedef {object} Settings
 * @property {string} framing
 * @property {string} background A name, or a colour as six hexadecimal digits.
 * @property {string} countdown
 * @property {boolean | null} mirror Null until the user has chosen.
 * @property {string | null} camera Its name, since numbers change as cameras come and go.
 */

const KEY = "hanim-live.settings.1";
/** @type {Settings} */
const DEFAULTS = { framing: "body", background: "studio", countdown: "3", mirror: null, camera: null };
const VALID = {
  framing: /^(body|upper|face)$/,
  background: /^(studio|transparent|green|blue|magenta|[\da-f]{6})$/,
  countdown: /^(0|3|5|10)$/,
  mirror: /^(true|false)$/,
  camera: /./,
};

const query = new URLSearchParams(location.search.toLowerCase());

const isAskedClean = query.has("clean") && !["0", "false"].includes(query.get("clean") ?? "");

/** Opened as a broadcast program's source, or by a watcher's link: it only watches, and stores nothing. */
export const isBroadcast = isAskedClean || /\/watch-[\da-f]{32}\//.test(location.pathname);

/** @returns {Settings} */
export function loadSettings() {
  const asked = { framing: query.get("framing"), background: query.get("background") };
  return { ...DEFAULTS, ...(isAskedClean ? { background: "transparent" } : isBroadcast ? {} : valid(stored())), ...valid(asked) };
}

/** @param {Partial<Settings>} changes */
export function saveSettings(changes) {
  try {
    if (!isBroadcast) localStorage.setItem(KEY, JSON.stringify({ ...stored(), ...changes }));
  } catch {
    // The browser forbids storage, so choices last as long as the page.
  }
}

/**
 * @param {Settings} settings
 * @param {string} page One that can only watch, if there are tokens.
 */
export function broadcastAddress({ framing, background }, page) {
  return `${new URL(page, location.href)}?clean&framing=${framing}&background=${background === "studio" ? "transparent" : background}`;
}

/** @returns {Record<string, unknown>} */
function stored() {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {Record<string, unknown>} fields */
function valid(fields) {
  const kept = Object.entries(VALID).filter(([name, form]) => form.test(String(fields[name] ?? "")));
  return Object.fromEntries(kept.map(([name]) => [name, fields[name]]));
}
