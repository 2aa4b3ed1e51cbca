// Small helpers for the page. Users' text goes in only as text nodes; only the server's own
// markup, which it has escaped, is ever parsed as HTML.

/** @param {string} id */
export const find = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Anything with a `value`. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (find(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | false | undefined)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** @param {string} name What is removed, for screen readers. @param {() => void} onclick */
export const remover = (name, onclick) =>
  make("button", { type: "button", className: "remove", ariaLabel: `Remove ${name}`, onclick }, "×");

/** Shows a message, or hides the element if there is none. @param {string} id @param {string} text */
export function complain(id, text) {
  Object.assign(find(id), { textContent: text, hidden: !text });
}

/** Calls `take` when Enter is pressed on some text. @param {HTMLInputElement} input @param {(text: string) => void} take */
export function onEnter(input, take) {
  input.onkeydown = (event) => {
    const text = input.value.trim();
    if (event.key !== "Enter" || !text) return;
    input.value = "";
    take(text);
  };
}

/** Checks the radio button with this value. @param {string} id Their group. @param {string} value */
export function choose(id, value) {
  for (const radio of find(id).querySelectorAll("input")) radio.checked = radio.value === value;
}

/** @param {Event} event */
export const chosen = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/**
 * Fills a menu of examples.
 * @template {{title: string}} Example
 * @param {string} id @param {Example[]} examples @param {(example: Example) => void} open
 */
export function offer(id, examples, open) {
  const menu = field(id);
  const options = examples.map(({ title }, at) => new Option(title, `${at}`));
  menu.append(new Option("Start from an example…", ""), ...options);
  menu.onchange = () => menu.value && open(examples[Number(menu.value)]);
  menu.onblur = () => {
    menu.value = "";
  };
}

/** @param {string} text @param {() => void} [undo] */
export function toast(text, undo) {
  const close = () => find("toast").replaceChildren();
  const back = () => {
    close();
    undo?.();
  };
  const message = make("span", {}, text);
  const button = undo && make("button", { type: "button", onclick: back }, "Undo");
  find("toast").replaceChildren(make("div", {}, message, button, remover("this message", close)));
  // An error stays until it is dismissed.
  if (undo) setTimeout(() => message.isConnected && close(), 12_000);
}

/** @param {(files: File[]) => void} take @param {boolean} multiple */
export function pickFiles(take, multiple) {
  const chooser = Object.assign(field("chooser"), { multiple, value: "" });
  chooser.onchange = () => chooser.files?.length && take([...chooser.files]);
  chooser.click();
}

/** @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file's text, by its byte-order mark or else as UTF-8. @param {File} file */
export const textOf = (file) =>
  new Promise((/** @type {(text: string) => void} */ resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(/** @type {string} */ (reader.result));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read`));
    reader.readAsText(file);
  });
