// The Uncertainty page: registered queries down the side, and scenarios across the top.

import { ask, Latest, lines, post, Refusal } from "./api.js";
import { choose, chosen, complain, field, find, make, offer, onEnter, pickFiles, remover, textOf } from "./dom.js";
import { Editor } from "./editor.js";
import { MODELS } from "./examples.js";
import { blank, keep, replace, work } from "./work.js";

/**
 * @typedef {import("./work.js").Scenario} Scenario
 * @typedef {{query: string, lower: number, upper: number, exact: boolean, html: string}} Bounds
 */

const TYPING = 300;
/** A browser opens six connections to one server, and one must stay free. */
const MOST_SCENARIOS = 4;

const editors = {
  program: new Editor(find("model"), "Program", (program) => change({ program }, TYPING)),
  network: new Editor(find("network"), "Bayesian network, in BIF (optional)", (network) => change({ network }, TYPING)),
};
const computing = new Latest(({ message }) => complain("uncertainty-problem", message));
const explaining = new Latest(({ message }) =>
  find("account").replaceChildren(make("p", { className: "problem" }, message)),
);

/** For each scenario, the latest intervals. @type {Bounds[][]} */
let results = [];
/** Whether the last query has just been typed, and is not yet known to be well formed. */
let isOnTrial = false;

/** @param {Partial<typeof work.uncertainty>} values */
function change(values, delay = 0) {
  Object.assign(work.uncertainty, values);
  keep();
  compute(delay);
}

/** @param {number} column @param {string[]} queries */
function request(column, queries) {
  const { method, program, network, scenarios } = work.uncertainty;
  const layers = column ? [scenarios[0], scenarios[column]] : [scenarios[0]];
  return {
    method,
    program,
    network,
    queries,
    evidence: newest(layers.flatMap((own) => own.evidence)),
    add: layers.flatMap((own) => own.add),
  };
}

/** Of several observations of one variable, the last. @param {string[]} evidence */
function newest(evidence) {
  const subject = (/** @type {string} */ text) => text.replace(/^not\s+|\s*[=:].*/g, "");
  return [...new Map(evidence.map((text) => [subject(text), text])).values()];
}

/** @param {number} column @param {AbortSignal} signal */
async function follow(column, signal) {
  const remarks = find(`remarks-${column}`);
  try {
    for await (const line of lines(await post("intervals", request(column, work.uncertainty.queries), signal))) {
      if (line.error) throw new Refusal(line);
      isOnTrial = false;
      if (line.notes) Object.assign(remarks, { textContent: line.notes.join("\n"), className: "remarks" });
      if (line.observations && column === 0) {
        find("observations").replaceChildren(
          ...line.observations.slice(0, 5000).map((/** @type {string} */ text) => new Option(text)),
        );
        editors.program.mark(line.warnings, "doubt");
      }
      results[column] = line.intervals ?? [];
      if (line.intervals) drawIntervals();
    }
  } catch (error) {
    if (signal.aborted || !(error instanceof Refusal)) throw error;
    if (error.field === "queries" && isOnTrial) return withdraw(error);
    const editor = error.field === "program" || error.field === "network" ? editors[error.field] : undefined;
    editor?.mark(error.diagnostics);
    if (editor && error.diagnostics.length)
      complain("uncertainty-problem", `The ${error.field} has errors, which are marked at their lines.`);
    else if (column === 0) complain("uncertainty-problem", error.message);
    else if (find("uncertainty-problem").hidden)
      Object.assign(remarks, { textContent: error.message, className: "remarks problem" });
    results[column] = [];
    drawIntervals();
  }
}

/** Takes a mistyped query back into its box. @param {Refusal} refusal */
function withdraw(refusal) {
  const [box, { queries }] = [field("register"), work.uncertainty];
  box.value = queries.pop() ?? "";
  isOnTrial = false;
  edited("register");
  box.setCustomValidity(refusal.diagnostics[0]?.message ?? refusal.message);
  box.reportValidity();
}

/** @param {string} progress @param {boolean} isRunning */
function report(progress, isRunning) {
  find("progress").textContent = progress;
  find("stop").hidden = !isRunning;
}

function compute(delay = 0) {
  explaining.stop();
  find("account").replaceChildren();
  find("network").hidden = work.uncertainty.method !== "delp3e";
  find("intervals").ariaBusy = "true";
  computing.start(async (signal) => {
    for (const editor of Object.values(editors)) editor.mark([]);
    complain("uncertainty-problem", "");
    results = [];
    report("Narrowing…", true);
    const columns = work.uncertainty.scenarios.map((_, column) => follow(column, signal));
    await Promise.all(columns).finally(() => signal.aborted || report("", false));
    if (results.flat().some(({ exact }) => !exact))
      report("The budget ended. Each interval contains the exact one.", false);
  }, delay);
}

/** Rounded outwards unless it is exact, so that it still contains the truth. @param {Bounds} bounds */
function inWords({ lower, upper, exact }) {
  const [low, high] = exact
    ? [Math.round(lower * 1000), Math.round(upper * 1000)]
    : [Math.floor(lower * 1000), Math.ceil(upper * 1000)];
  return `${low === high ? "" : `${low / 10} to `}${high / 10}%${exact ? "" : " · not exact"}`;
}

/** @param {number} column @param {string} query */
function cell(column, query) {
  const bounds = results[column]?.find((own) => own.query === query);
  if (!bounds) return make("td", { className: "muted" }, "–");
  const bar = make(
    "button",
    { type: "button", className: "bounds", innerHTML: bounds.html, onclick: () => explain(column, query) },
    inWords(bounds),
  );
  return make("td", {}, bar);
}

function drawIntervals() {
  const queries = [...new Set(results.flat().map(({ query }) => query))];
  const row = (/** @type {string} */ query) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, make("code", {}, query)),
      ...work.uncertainty.scenarios.map((_, column) => cell(column, query)),
    );
  find("intervals").replaceChildren(...queries.map(row));
  find("intervals").ariaBusy = "false";
}

/** @param {number} column @param {string} query */
function explain(column, query) {
  const title = make(
    "h2",
    {},
    "Scenarios for ",
    make("code", {}, query),
    ` · ${work.uncertainty.scenarios[column].name}`,
  );
  find("account").replaceChildren(title, make("p", { className: "muted" }, "Working…"));
  explaining.start(async (signal) => {
    const { html } = await ask("scenarios", request(column, [query]), signal);
    find("account").replaceChildren(title, make("div", { innerHTML: html }));
    title.scrollIntoView({ block: "nearest" });
  });
}

/** After the table's head has changed. @param {string} focus The id of what the keyboard goes on from. */
function edited(focus) {
  drawHead();
  find(focus).focus();
  change({});
}

/** @param {string[]} list @param {string} focus */
function chips(list, focus) {
  const chip = (/** @type {string} */ text, /** @type {number} */ at) =>
    make(
      "span",
      { className: "chip" },
      make("code", {}, text),
      remover(text, () => list.splice(at, 1) && edited(focus)),
    );
  return make("div", { className: "chips" }, ...list.map(chip));
}

/** @param {Scenario} scenario @param {number} column */
function heading(scenario, column) {
  /** @param {"evidence" | "add"} list @param {string} placeholder */
  function entry(list, placeholder) {
    const input = make("input", {
      id: `${list}-${column}`,
      placeholder,
      ariaLabel: `${placeholder} (column ${column + 1})`,
      autocomplete: "off",
    });
    const take = (/** @type {string} */ text) => {
      scenario[list] = list === "evidence" ? newest([...scenario.evidence, text]) : [...scenario.add, text];
      edited(input.id);
    };
    onEnter(input, take);
    if (list === "evidence") input.setAttribute("list", "observations");
    // Picking a suggestion is no key press.
    input.oninput = (event) =>
      (!(event instanceof InputEvent) || event.inputType === "insertReplacementText") && take(input.value);
    return [chips(scenario[list], input.id), input];
  }
  const name = make("input", { className: "name", value: scenario.name, ariaLabel: `Name of column ${column + 1}` });
  name.oninput = () => Object.assign(scenario, { name: name.value }) && keep();
  const remove = () => {
    work.uncertainty.scenarios.splice(column, 1);
    edited("add-scenario");
  };
  const title = make("div", { className: "row" }, name, column > 0 && remover(scenario.name, remove));
  const entries = [
    ...entry("evidence", column ? "Suppose evidence" : "Add evidence"),
    ...(column ? entry("add", "Suppose a clause") : []),
  ];
  return make("th", { scope: "col" }, title, ...entries, make("div", { id: `remarks-${column}` }));
}

function drawHead() {
  const { queries, scenarios } = work.uncertainty;
  const registered = queries.length ? chips(queries, "register") : "All that the rules derive";
  find("scenarios").replaceChildren(make("tr", {}, make("th", {}, registered), ...scenarios.map(heading)));
  field("add-scenario").disabled = scenarios.length >= MOST_SCENARIOS;
}

export function show() {
  editors.program.show(work.uncertainty.program);
  editors.network.show(work.uncertainty.network);
  choose("method", work.uncertainty.method);
  drawHead();
  compute();
}

/** A network joins the present program; a program starts afresh. @param {File[]} files */
export async function open(files) {
  const isNetwork = (/** @type {File} */ file) => /\.bif$/i.test(file.name);
  const [network, program] = [files.find(isNetwork), files.find((file) => !isNetwork(file))];
  const uncertainty = program
    ? { ...blank().uncertainty, method: work.uncertainty.method, program: await textOf(program) }
    : { ...work.uncertainty };
  if (network) Object.assign(uncertainty, { method: "delp3e", network: await textOf(network) });
  replace({ uncertainty }, `Opened ${[program, network].flatMap((file) => file?.name ?? []).join(" and ")}.`);
}

offer("model-examples", MODELS, ({ title, ...example }) =>
  replace({ uncertainty: { ...blank().uncertainty, ...example } }, `Opened “${title}”.`),
);
onEnter(field("register"), (query) => {
  work.uncertainty.queries.push(query);
  isOnTrial = true;
  edited("register");
});
field("register").oninput = () => field("register").setCustomValidity("");
find("open-model").onclick = () => pickFiles(open, true);
find("method").onchange = (event) => change({ method: chosen(event) });
find("add-scenario").onclick = () => {
  const { scenarios } = work.uncertainty;
  scenarios.push({ name: `What if ${scenarios.length}`, evidence: [], add: [] });
  edited(`evidence-${scenarios.length - 1}`);
};
find("stop").onclick = () => {
  computing.stop();
  report("Stopped. Each interval contains the exact one.", false);
  find("register").focus();
};
