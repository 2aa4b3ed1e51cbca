// The Arguments page.

import { ask, Latest, Refusal } from "./api.js";
import { choose, chosen, complain, field, find, make, offer, pickFiles, textOf } from "./dom.js";
import { Editor } from "./editor.js";
import { PROGRAMS } from "./examples.js";
import { blank, keep, replace, work } from "./work.js";

const TYPING = 250;

const editor = new Editor(find("program"), "Program", (program) => change({ program }, answer, TYPING));

/** Old answers stay in view while a program is being typed, but greyed. @param {Error} error */
function fail(error) {
  const diagnostics = error instanceof Refusal && error.field === "program" ? error.diagnostics : [];
  editor.mark(diagnostics);
  complain(
    "arguments-problem",
    diagnostics.length ? "The program has errors, which are marked at their lines." : error.message,
  );
  find("debate").inert = true;
}

const answering = new Latest(fail);
const explaining = new Latest(({ message }) =>
  find("explanation").replaceChildren(make("p", { className: "problem" }, message)),
);

/** @param {Partial<typeof work.arguments>} values @param {(delay: number) => void} update @param {number} delay */
function change(values, update, delay = 0) {
  Object.assign(work.arguments, values);
  keep();
  update(delay);
}

/** @param {string[]} queries */
function request(queries) {
  const { program, criterion, complete } = work.arguments;
  return { program, queries, complete, criterion: criterion || null };
}

/** @param {{query: string, answer: string}} result */
function choice({ query, answer }) {
  const onchange = () => change({ selected: query }, explain);
  const radio = make("input", { type: "radio", name: "answer", checked: query === work.arguments.selected, onchange });
  return make(
    "label",
    {},
    radio,
    make("span", { className: `answer ${answer.toLowerCase()}` }, answer),
    make("code", {}, query),
  );
}

function answer(delay = 0) {
  explaining.stop();
  answering.start(async (signal) => {
    // A semicolon separates queries, unless it is in quotes.
    const queries = (work.arguments.ask.match(/("[^"]*"|[^;])+/g) ?? []).filter((text) => text.trim());
    find("debate").ariaBusy = "true";
    /** @type {{answers: {query: string, answer: string}[], warnings: import("./api.js").Diagnostic[]}} */
    const { answers, warnings } = await ask("delp", request(queries), signal);
    if (!answers.some(({ query }) => query === work.arguments.selected))
      work.arguments.selected = answers[0]?.query ?? "";
    const why = work.arguments.program.trim()
      ? "The rules derive nothing of that form."
      : "Write a program, or start from an example.";
    editor.mark(warnings, "doubt");
    complain("arguments-problem", "");
    Object.assign(find("debate"), { inert: false, ariaBusy: "false" });
    find("answers").replaceChildren(
      ...(answers.length ? answers.map(choice) : [make("p", { className: "muted" }, why)]),
    );
    explain();
  }, delay);
}

/** @type {Record<string, (query: string, signal: AbortSignal) => Promise<HTMLElement>>} */
const VIEWS = {
  async trees(query, signal) {
    const { html } = await ask("delp/trees", request([query]), signal);
    return html
      ? make("div", { innerHTML: html })
      : make("p", { className: "muted" }, "There is no argument for it or against it.");
  },
  async sentences(query, signal) {
    return make("p", { className: "sentences" }, (await ask("delp/trees", request([query]), signal)).sentences);
  },
  async graph(query, signal) {
    const { svg, undrawn } = await ask("delp/graph", request([query]), signal);
    if (!svg) return make("p", { className: "muted" }, undrawn);
    // As a picture it can run no script.
    const picture = make("img", {
      src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
      alt: `The defeat graph of ${query}`,
    });
    // A large graph opens at a legible size, with its middle in view.
    picture.onload = () => zoom(Math.max(0.75, Math.min(1, fittingScale(picture))) * picture.naturalWidth);
    return make("div", { className: "graph", tabIndex: 0 }, picture);
  },
};

/** @param {HTMLImageElement} picture */
const fittingScale = (picture) => (find("explanation").clientWidth - 4) / picture.naturalWidth;
const graph = () => find("explanation").querySelector("img");

/** Keeps the middle of the view where it is. @param {number} width */
function zoom(width) {
  const picture = graph();
  const frame = picture?.parentElement;
  if (!picture || !frame) return;
  const [across, down] = picture.style.width
    ? [
        (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth,
        (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight,
      ]
    : [0.5, 0.5];
  picture.style.width = `${width}px`;
  frame.scrollTo(
    across * frame.scrollWidth - frame.clientWidth / 2,
    down * frame.scrollHeight - frame.clientHeight / 2,
  );
}

function explain() {
  const { selected, view } = work.arguments;
  find("explained").hidden = !selected;
  for (const tool of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-view]"))) {
    tool.hidden = !tool.dataset.view?.includes(view);
  }
  if (selected)
    explaining.start(async (signal) => find("explanation").replaceChildren(await VIEWS[view](selected, signal)));
}

export function show() {
  const { program, ask, criterion, view, complete } = work.arguments;
  editor.show(program);
  field("ask").value = ask;
  field("criterion").value = criterion;
  field("complete").checked = complete;
  choose("view", view);
  answer();
}

/** @param {File[]} files */
export async function open([file]) {
  replace({ arguments: { ...blank().arguments, program: await textOf(file) } }, `Opened ${file.name}.`);
}

/** @param {boolean} isOpen */
function unfold(isOpen) {
  for (const branch of find("explanation").querySelectorAll("details")) branch.open = isOpen;
}

offer("argument-examples", PROGRAMS, ({ title, ...example }) =>
  replace({ arguments: { ...blank().arguments, ...example } }, `Opened “${title}”.`),
);
find("open-program").onclick = () => pickFiles(open, false);
find("ask").oninput = (event) => change({ ask: chosen(event) }, answer, TYPING);
find("criterion").onchange = (event) => change({ criterion: chosen(event) }, answer);
find("view").onchange = (event) => change({ view: chosen(event) }, explain);
find("complete").onchange = () => change({ complete: field("complete").checked }, explain);
find("unfold").onclick = () => unfold(true);
find("fold").onclick = () => unfold(false);
find("zoom-in").onclick = () => zoom((graph()?.width ?? 0) * 1.4);
find("zoom-out").onclick = () => zoom((graph()?.width ?? 0) / 1.4);
find("zoom-fit").onclick = () => zoom(find("explanation").clientWidth - 4);
