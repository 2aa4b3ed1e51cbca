// What the pages share: moving between them, dropped files, and the work as a whole.

import * as argumentsPage from "./arguments.js";
import { download, find, pickFiles, textOf, toast } from "./dom.js";
import * as incident from "./incident.js";
import { base } from "./search.js";
import * as uncertainty from "./uncertainty.js";
import { blank, events, parse, replace, restore, work } from "./work.js";

/** @type {Map<string, {show: () => void, open: (files: File[]) => Promise<void>}>} */
const PAGES = new Map(Object.entries({ incident, arguments: argumentsPage, uncertainty }));

const current = () => (PAGES.has(location.hash.slice(1)) ? location.hash.slice(1) : "incident");

function show() {
  for (const name of PAGES.keys()) find(`page-${name}`).hidden = name !== current();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${current()}` ? "page" : null;
  }
  PAGES.get(current())?.show();
}

/** @param {File[]} files */
async function openWork([file]) {
  try {
    replace(parse(await textOf(file)), `Opened ${file.name}.`);
  } catch (error) {
    toast(`${file.name} was not opened: ${/** @type {Error} */ (error).message}`);
  }
}

find("release").textContent = base.release;
find("open-work").onclick = () => pickFiles(openWork, false);
find("save-work").onclick = () => download("attrib-work.json", new Blob([JSON.stringify(work, null, 2)]));
find("clear-work").onclick = () => replace(blank(), "All work was cleared from this browser.");

addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", async (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!files.length) return;
  event.preventDefault();
  const isWork = /^\s*\{\s*"format":\s*"attrib-workbench"/.test(await files[0].slice(0, 100).text());
  await (isWork ? openWork(files) : PAGES.get(current())?.open(files));
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message);
});
addEventListener("hashchange", show);
// Another tab has changed the work, which this one must not write over.
addEventListener("storage", restore);
events.addEventListener("change", show);
restore();
