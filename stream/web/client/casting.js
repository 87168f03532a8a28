/** Which humanoid follows which person, by the names that a page gives, and why a name finds none. */

import { nameOf, scenes } from "./nodes.js";
/** @import { Humanoid } from "./humanoid.js" */

/**
 * @typedef {string | Iterable<string | null> | null} Names A list, or one text with commas between the names.
 * @typedef {{name: string, person: number, message: string}} Absence
 */

const LOADING_POLL_MS = 250;

export class Casting {
  #wanted;
  #people;
  #peopleAreWanted;

  /**
   * @param {{humanoids?: Names, people?: Names}} given To `connect`.
   * @param {{humanoids?: Names, people?: Names}} tag It stands in for what is not given.
   */
  constructor(given, tag) {
    this.#wanted = listOf(given.humanoids === undefined ? tag.humanoids : given.humanoids)?.filter(Boolean);
    this.#people = listOf(given.people === undefined ? tag.people : given.people) ?? [];
    // Whoever asks for certain figures does not get the tag's others as well.
    this.#peopleAreWanted = given.people !== undefined || given.humanoids === undefined;
  }

  /**
   * @param {Humanoid[]} all
   * @returns {Map<Humanoid, number>} The person, from 1, for each humanoid that is to be driven.
   */
  roles(all) {
    const wanted = this.#wanted?.flatMap((name) => named(name, all)) ?? all;
    const figures = this.#people.map((name) => named(name, all));
    /** @type {Map<Humanoid, number>} */
    const roles = new Map();
    for (const humanoid of all) {
      const person = figures.findIndex((own) => own.includes(humanoid)) + 1;
      if (wanted.includes(humanoid) || (person && this.#peopleAreWanted)) roles.set(humanoid, person || 1);
    }
    return roles;
  }

  /**
   * @param {Humanoid[]} all
   * @returns {Absence[]}
   */
  absences(all) {
    const labels = all.map(({ node }) => `"${nameOf(node) || aliasesOf(node)[0] || "(no name)"}"`);
    const cure = all.length ? `The page has ${labels.join(", ")}. Give a figure's name, DEF or id, or its Inline's.` : whyNoFigure();
    const asked = [...new Set([...this.#people, ...(this.#wanted ?? [])])].filter(Boolean);
    if (!asked.length && !all.length) return [{ name: "", person: 1, message: cure }];
    return asked
      .filter((name) => !named(name, all).length)
      .map((name) => ({ name, person: this.#people.indexOf(name) + 1 || 1, message: `No figure is named "${name}". ${cure}` }));
  }
}

/**
 * Calls `listener` once the page, its scenes and their Inlines have loaded, or have failed to.
 * @param {() => void} listener
 * @returns {() => void} Ends the wait.
 */
export function onceLoaded(listener) {
  let wasLoaded = false;
  const poll = () => {
    const isLoaded = document.readyState === "complete" && !scenes().some((scene) => scene._nameSpace?.doc.downloadCount);
    // Humanoids are found as a frame is drawn, which a hidden tab puts off.
    if (isLoaded && wasLoaded) frame = requestAnimationFrame(() => (timer = setTimeout(listener)));
    else timer = setTimeout(poll, LOADING_POLL_MS);
    wasLoaded = isLoaded;
  };
  let [timer, frame] = [setTimeout(poll), 0];
  return () => {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
  };
}

function whyNoFigure() {
  if (!("x3dom" in window)) return "This page has no X3DOM. Add its script tag.";
  if (document.querySelector(".x3dom-nox3d")) return "This browser has no WebGL. Turn on graphics acceleration.";
  return (
    "The page has no HAnimHumanoid yet. Check that each Inline's url loads, and upgrade a VRML97 figure, or one made of " +
    "prototypes, with `hanim-live convert old.wrl -o figure.x3d`."
  );
}

/** @param {Names | undefined} names */
function listOf(names) {
  if (!names) return undefined;
  return Array.from(typeof names === "string" ? names.split(",") : names, (name) => String(name ?? "").trim());
}

/**
 * Letter case counts only where it tells figures apart.
 * @param {string} name
 * @param {Humanoid[]} all
 */
function named(name, all) {
  const exact = all.filter(({ node }) => aliasesOf(node).includes(name));
  return exact.length ? exact : all.filter(({ node }) => aliasesOf(node).some((alias) => alias.toLowerCase() === name.toLowerCase()));
}

/**
 * @param {X3DNode} node
 * @returns {string[]} Its own names, then those of each Inline or group around it.
 */
function aliasesOf(node) {
  const own = [node._vf.name, node._DEF, node._xmlNode?.id, node._vf.nameSpaceName?.[0]].filter(Boolean);
  return [...own, ...node._parentNodes.flatMap(aliasesOf)];
}
