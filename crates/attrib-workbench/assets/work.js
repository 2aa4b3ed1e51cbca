// The analyst's work: kept in this browser, and saved to a file in the same form.

import { toast } from "./dom.js";

/**
 * @typedef {string | {id?: string, kind?: string, value?: string | number, confidence?: number, source?: string, inferred?: boolean}} Item
 * @typedef {"techniques" | "software" | "sectors" | "countries" | "indicators"} List
 * @typedef {{id?: string, year?: number, notes?: string[]} & Partial<Record<List, Item[]>>} Incident
 * @typedef {{name: string, evidence: string[], add: string[]}} Scenario
 */

const KEY = "attrib-workbench";
const VERSION = 1;

export const blank = () => ({
  format: KEY,
  version: VERSION,
  incident: { incidents: /** @type {Incident[]} */ ([{}]), selected: 0, all: false },
  arguments: { program: "", ask: "", criterion: "", selected: "", view: "trees", complete: false },
  uncertainty: {
    method: "delp3e",
    program: "",
    network: "",
    queries: /** @type {string[]} */ ([]),
    // The first is the present state, and each other adds to it.
    scenarios: /** @type {Scenario[]} */ ([{ name: "Now", evidence: [], add: [] }]),
  },
});

/** @typedef {ReturnType<typeof blank>} Work */

export const work = blank();

/** Fires `change` when the work has been replaced. */
export const events = new EventTarget();

/** Whether a value has all that the model has, of the same types. @param {any} value @param {any} model @returns {boolean} */
function fits(value, model) {
  if (Array.isArray(model)) {
    const isFilled = Array.isArray(value) && value.length >= model.length;
    return isFilled && value.every((item) => fits(item, model[0] ?? ""));
  }
  if (typeof value !== typeof model || value === null) return false;
  return typeof model !== "object" || Object.keys(model).every((key) => fits(value[key], model[key]));
}

/** @param {string} text @returns {Work} */
export function parse(text) {
  const value = JSON.parse(text);
  if (value?.format !== KEY) throw new Error("it is not a workbench file");
  if (value.version !== VERSION)
    throw new Error(`it has format version ${value.version}; this release reads ${VERSION}`);
  if (!fits(value, blank()) || !value.incident.incidents[value.incident.selected]) throw new Error("it is damaged");
  return value;
}

/** Loads what this browser has kept, which may be newer than this tab's. */
export function restore() {
  const kept = localStorage.getItem(KEY);
  try {
    if (kept) Object.assign(work, parse(kept));
  } catch (error) {
    localStorage.setItem(`${KEY}-unread`, kept ?? "");
    toast(`The work kept in this browser was set aside: ${/** @type {Error} */ (error).message}.`);
  }
  events.dispatchEvent(new Event("change"));
}

export function keep() {
  try {
    localStorage.setItem(KEY, JSON.stringify(work));
  } catch {
    toast("This browser cannot keep so much. Use “Save work” before you reload.");
  }
}

/** Replaces some of the work, and offers to undo that. @param {Partial<Work>} parts @param {string} message */
export function replace(parts, message) {
  const apply = (/** @type {object} */ values) => {
    Object.assign(work, values);
    events.dispatchEvent(new Event("change"));
    keep();
  };
  const before = structuredClone(Object.fromEntries(Object.entries(work).filter(([key]) => key in parts)));
  toast(message, () => apply(before));
  apply(structuredClone(parts));
}
