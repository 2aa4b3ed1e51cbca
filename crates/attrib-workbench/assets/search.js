// The knowledge base's names, and the box that searches them.

import { field, find, make } from "./dom.js";

/** @typedef {{id: string, name: string, kind: string, aliases: string[], parent: string | null}} Entry */

const SHOWN = 12;

/** @type {{release: string, entries: Entry[]}} */
export const base = await (await fetch("api/base")).json();
export const entries = new Map(base.entries.map((entry) => [entry.id, entry]));

/** @param {string} text */
const folded = (text) => text.toLowerCase().replace(/[\s_-]/g, "");

/** Those that have every word, and first those whose name starts so. @param {string} text */
function matching(text) {
  const words = text.split(/\s+/).map(folded);
  const hasAll = (/** @type {Entry} */ { id, name, parent, aliases }) => {
    const names = folded([id, name, parent, ...aliases].join("|"));
    return words.every((word) => names.includes(word));
  };
  const distance = (/** @type {Entry} */ { id, name, aliases }) =>
    Math.min(...[id, name, ...aliases].map(folded).map((own) => (own.startsWith(folded(text)) ? own.length : 999)));
  return base.entries
    .filter(hasAll)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, SHOWN);
}

/** @param {(entry: Entry) => void} add */
export function attachSearch(add) {
  const [input, list] = [field("search"), find("matches")];
  let found = /** @type {Entry[]} */ ([]);
  let active = 0;

  /** @param {Entry} entry @param {number} at */
  function option(entry, at) {
    const detail = [entry.id, entry.parent ?? entry.kind, ...entry.aliases.slice(0, 2)].join(" · ");
    const properties = {
      id: `match-${at}`,
      role: "option",
      ariaSelected: `${at === active}`,
      onclick: () => take(entry),
    };
    return make("div", properties, entry.name, " ", make("span", { className: "id" }, detail));
  }
  /** @param {boolean} isOpen */
  function draw(isOpen) {
    list.replaceChildren(
      ...(found.length ? found.map(option) : [make("div", { className: "muted" }, "Nothing has that name")]),
    );
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
    input.setAttribute("aria-activedescendant", isOpen && found.length ? `match-${active}` : "");
  }
  /** @param {Entry} entry */
  function take(entry) {
    input.value = "";
    draw(false);
    add(entry);
  }

  input.oninput = () => {
    [found, active] = [matching(input.value.trim()), 0];
    draw(input.value.trim() !== "");
  };
  input.onblur = () => draw(false);
  // Or the box would lose the focus, and close, before the click.
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (list.hidden) return;
    if (event.key === "Escape") draw(false);
    if (event.key === "Enter" && found.length) take(found[active]);
    if (step !== undefined && found.length) {
      event.preventDefault();
      active = (active + step) % found.length;
      draw(true);
    }
  };
}
