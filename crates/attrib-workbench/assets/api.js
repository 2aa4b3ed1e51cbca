// Requests to the server.

/** @typedef {{line: number, column: number, message: string}} Diagnostic */

/** The server's refusal, which may point into one of the request's fields. */
export class Refusal extends Error {
  /** @param {{error: string, field?: string, diagnostics?: Diagnostic[]}} fault */
  constructor({ error, field, diagnostics = [] }) {
    super(error);
    this.field = field;
    this.diagnostics = diagnostics;
  }
}

/**
 * @param {string} path
 * @param {Blob | string | object} content A file, text, or a value to send as JSON.
 * @param {AbortSignal} [signal]
 */
export async function post(path, content, signal) {
  const isRaw = typeof content === "string" || content instanceof Blob;
  const body = isRaw ? content : JSON.stringify(content);
  const response = await fetch(`api/${path}`, { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("There is no answer. Is `attributor serve` still running?");
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** @param {string} path @param {Blob | string | object} content @param {AbortSignal} [signal] */
export const ask = async (path, content, signal) => (await post(path, content, signal)).json();

/** Each line of JSON as it arrives. @param {Response} response */
export async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const whole = (rest + part.value).split("\n");
    rest = whole.pop() ?? "";
    yield* whole.map((line) => JSON.parse(line));
  }
}

/** Runs only the latest of a series of jobs. Aborting a request also ends the server's work on it. */
export class Latest {
  #controller = new AbortController();

  /** @param {(error: Error) => void} fail */
  constructor(fail) {
    this.fail = fail;
  }

  stop() {
    this.#controller.abort();
  }

  /** @param {(signal: AbortSignal) => Promise<void>} job @param {number} delay Milliseconds to wait for more typing. */
  start(job, delay = 0) {
    this.stop();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    setTimeout(() => signal.aborted || job(signal).catch((error) => signal.aborted || this.fail(error)), delay);
  }
}
