// The Incident page. Its right side is the HTML report itself.

import { ask, Latest, post } from "./api.js";
import { complain, download, field, find, make, offer, pickFiles, remover, toast } from "./dom.js";
import { INCIDENTS } from "./examples.js";
import { attachSearch, entries } from "./search.js";
import { keep, replace, work } from "./work.js";

/** @typedef {import("./work.js").Item} Item @typedef {import("./work.js").List} List @typedef {import("./work.js").Incident} Incident */

/** @type {[List, string][]} */
const LISTS = [
  ["software", "Software"],
  ["techniques", "Techniques"],
  ["sectors", "Sectors"],
  ["countries", "Countries"],
  ["indicators", "Other indicators"],
];
/** @type {Record<string, [title: string, ending: string]>} */
const FORMATS = {
  html: ["HTML report", "html"],
  markdown: ["Markdown", "md"],
  text: ["Text", "txt"],
  csv: ["CSV", "csv"],
  json: ["JSON result", "result.json"],
  layer: ["Navigator layer", "layer.json"],
  stix: ["STIX bundle", "stix.json"],
  incident: ["The incident, as JSON", "json"],
};

const current = () => work.incident.incidents[work.incident.selected];
const isEmpty = () => LISTS.every(([list]) => !current()[list]?.length);
/** @param {Item} item */
const detailed = (item) => (typeof item === "string" ? { id: item } : item);
/** @param {string} format */
const ranking = (format) => `rank?format=${format}&top=${work.incident.all ? 0 : 10}`;

const assessment = new Latest(({ message }) => {
  complain("incident-problem", message);
  find("report").replaceChildren();
});

function assess() {
  find("report-tools").hidden = isEmpty();
  assessment.start(async (signal) => {
    const page = isEmpty() ? "" : await (await post(ranking("html"), current(), signal)).text();
    const report = new DOMParser().parseFromString(page, "text/html").querySelector("article");
    for (const link of report?.querySelectorAll("a") ?? []) link.target = "_blank";
    const invitation =
      "Drop a report, a Navigator layer, STIX, MISP, alerts or a spreadsheet here, or add what you have seen by name.";
    complain("incident-problem", "");
    find("report").replaceChildren(
      report ?? make("div", { className: "empty" }, make("h2", {}, "Who did it?"), make("p", {}, invitation)),
    );
  });
}

function changed() {
  keep();
  assess();
}

/** @param {Item[]} items @param {number} at */
function row(items, at) {
  const item = detailed(items[at]);
  const entry = entries.get(item.id ?? "");
  const name = entry?.name ?? item.id ?? `${item.kind}: ${item.value}`;
  const value = `${Math.round(100 * (item.confidence ?? 1))}`;
  const shown = make("span", { className: "number small" }, `${value}%`);
  const badge = item.inferred === true && make("span", { className: "doubt" }, "inferred");
  const slider = make("input", { type: "range", value, ariaLabel: `Confidence in ${name}` });
  slider.oninput = () => {
    // The analyst has now judged it.
    items[at] = { ...item, confidence: slider.valueAsNumber / 100, inferred: undefined };
    if (badge) badge.remove();
    shown.textContent = `${slider.value}%`;
    changed();
  };
  const remove = () => {
    const buttons = () => [...find("indicators").querySelectorAll("button")];
    const place = buttons().indexOf(button);
    items.splice(at, 1);
    drawIndicators();
    (buttons()[place] ?? find("search")).focus();
    changed();
  };
  const button = remover(name, remove);
  const title = make("span", {}, name, " ", entry && make("span", { className: "id" }, entry.id), " ", badge);
  const source = !!item.source && make("q", { className: "muted", title: item.source }, item.source);
  return make("li", {}, title, slider, shown, button, source);
}

function drawIndicators() {
  const parts = LISTS.flatMap(([list, title]) => {
    const items = current()[list] ?? [];
    const rows = make("ul", { className: "indicators" }, ...items.map((_, at) => row(items, at)));
    return items.length ? [make("h3", {}, `${title} · ${items.length}`), rows] : [];
  });
  find("indicators").replaceChildren(...parts);
}

export function show() {
  const { incidents, selected, all } = work.incident;
  find("incident-choice").hidden = incidents.length < 2;
  find("incidents").replaceChildren(
    ...incidents.map(({ id }, at) => new Option(id ?? `Incident ${at + 1}`, `${at}`, false, at === selected)),
  );
  field("incident-id").value = current().id ?? "";
  field("incident-year").value = `${current().year ?? ""}`;
  field("all-groups").checked = all;
  drawIndicators();
  assess();
}

/** @param {Incident[]} incidents @param {string} message */
const begin = (incidents, message) => replace({ incident: { ...work.incident, incidents, selected: 0 } }, message);

/** @param {File[]} files */
export async function open(files) {
  /** @type {Incident[]} */
  const incidents = [];
  const errors = [];
  for (const file of files) {
    const read = await ask("read", file).catch(({ message }) => ({ incidents: [], errors: [message] }));
    incidents.push(...read.incidents.map((/** @type {Incident} */ one) => ({ id: file.name, ...one })));
    errors.push(...read.errors.map((/** @type {string} */ error) => `${file.name}: ${error}`));
  }
  if (incidents.length)
    begin(incidents, `Read ${incidents.length} ${incidents.length > 1 ? "incidents" : "incident"}.`);
  if (errors.length) toast(errors.join("\n"));
}

/** @param {string} text @param {boolean} isAdded */
async function paste(text, isAdded) {
  const { incidents, errors } = await ask("read", text);
  if (errors.length) throw new Error(errors.join("\n"));
  if (isAdded) {
    const [merged] = (await ask("read?merge=true", [current(), ...incidents])).incidents;
    const all = work.incident.incidents.with(work.incident.selected, merged);
    replace({ incident: { ...work.incident, incidents: all } }, "Added to the incident.");
  } else {
    begin(incidents, "Read as a new incident.");
  }
  if (field("pasted").value === text) field("pasted").value = "";
  find("paste-actions").hidden = !field("pasted").value;
}

attachSearch((entry) => {
  const list = entry.kind === "technique" ? "techniques" : "software";
  const others = (current()[list] ?? []).filter((item) => detailed(item).id !== entry.id);
  current()[list] = [...others, entry.id];
  drawIndicators();
  changed();
});
offer("incident-examples", INCIDENTS, ({ text }) => paste(text, false));
find("open-incident").onclick = () => pickFiles(open, true);
find("pasted").oninput = () => {
  find("paste-actions").hidden = !field("pasted").value.trim();
};
find("read-pasted").onclick = () => paste(field("pasted").value, false);
find("add-pasted").onclick = () => paste(field("pasted").value, true);
find("incidents").onchange = () => {
  work.incident.selected = Number(field("incidents").value);
  keep();
  show();
};
find("incident-id").oninput = () => {
  current().id = field("incident-id").value || undefined;
  changed();
};
find("incident-year").onchange = () => {
  current().year = field("incident-year").valueAsNumber || undefined;
  changed();
};
find("all-groups").onchange = () => {
  work.incident.all = field("all-groups").checked;
  changed();
};
find("export-format").append(...Object.entries(FORMATS).map(([name, [title]]) => new Option(title, name)));
find("export").onclick = async () => {
  const format = field("export-format").value;
  const content =
    format === "incident"
      ? new Blob([JSON.stringify(current(), null, 2)])
      : await (await post(ranking(format), current())).blob();
  download(`${current().id ?? "incident"}.${FORMATS[format][1]}`, content);
};
