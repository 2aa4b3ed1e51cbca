// A text area with line numbers, and errors at their lines.

import { make } from "./dom.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic */

export class Editor {
  #text = make("textarea", { wrap: "off", spellcheck: false, autocapitalize: "off" });
  #numbers = make("pre", { ariaHidden: "true" });
  #marks = make("div", { className: "marks" });
  #messages = make("div", { className: "messages", role: "status" });

  /** @param {HTMLElement} place @param {string} label @param {(text: string) => void} changed */
  constructor(place, label, changed) {
    this.#text.id = `${place.id}-text`;
    this.#text.oninput = () => {
      this.#number();
      changed(this.#text.value);
    };
    this.#text.onscroll = () => {
      for (const layer of [this.#numbers, this.#marks]) layer.style.top = `${-this.#text.scrollTop}px`;
    };
    const sheet = make("div", { className: "sheet" }, this.#marks, this.#numbers, this.#text);
    place.classList.add("editor");
    place.append(make("label", { htmlFor: this.#text.id }, label), sheet, this.#messages);
  }

  /** @param {string} text */
  show(text) {
    this.#text.value = text;
    this.#number();
  }

  /** @param {Diagnostic[]} diagnostics @param {"error" | "doubt"} kind */
  mark(diagnostics, kind = "error") {
    const placed = diagnostics.filter(({ line }) => line > 0).slice(0, 20);
    const band = (/** @type {Diagnostic} */ { line }) => {
      const element = make("div", { className: kind });
      element.style.setProperty("--line-number", `${line}`);
      return element;
    };
    const link = (/** @type {Diagnostic} */ one) =>
      make(
        "button",
        { type: "button", className: kind, onclick: () => this.#go(one) },
        `Line ${one.line}: ${one.message}`,
      );
    this.#marks.replaceChildren(...placed.map(band));
    this.#messages.replaceChildren(...placed.map(link));
  }

  #number() {
    this.#numbers.textContent = this.#text.value
      .split("\n")
      .map((_, at) => at + 1)
      .join("\n");
  }

  /** @param {Diagnostic} diagnostic */
  #go({ line, column }) {
    const above = this.#text.value.split("\n", line - 1);
    const at = above.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.#text.focus();
    this.#text.setSelectionRange(at, at + 1);
    this.#text.scrollTop = (line - 4) * Number.parseFloat(getComputedStyle(this.#text).lineHeight);
  }
}
