// The calls to the daemon: Hrana for SQL, and unary RPCs for the rest.

/**
 * @typedef {{type: "null"} | {type: "integer" | "text", value: string}
 *   | {type: "float", value: number} | {type: "blob", base64: string}} Value
 * @typedef {{message: string, code: string}} Failure
 * @typedef {{columns: string[], rows: Value[][]}} Rows
 */

export class DaemonError extends Error {
  /** @param {Failure} failure */
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
async function post(path, body, signal) {
  const token = sessionStorage.getItem("token");
  /** @type {HeadersInit} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("signed-out"));
  throw new DaemonError(await response.json());
}

/** @param {string} method */
export const rpc = async (method, request = {}) => (await post(`rpc/${method}`, request)).json();

/**
 * Runs requests on a stream and closes it, which rolls back a transaction that they left open.
 * @param {object[]} requests
 * @param {{baton?: string, signal?: AbortSignal}} options
 */
async function finishStream(requests, { baton, signal } = {}) {
  const all = [...requests, { type: "get_autocommit" }, { type: "close" }];
  const { results } = await (await post("v3/pipeline", { baton, requests: all }, signal)).json();
  for (const { error } of results) if (error) throw new DaemonError(error);
  return { first: results[0].response, leftOpen: !results.at(-2).response.is_autocommit };
}

/** @param {{name: string}[]} columns */
const namesOf = (columns) => columns.map(({ name }) => name);

/**
 * @param {string} sql
 * @param {string[]} texts its parameters
 * @returns {Promise<Rows>}
 */
export async function query(sql, ...texts) {
  const args = texts.map((value) => ({ type: "text", value }));
  const { first } = await finishStream([{ type: "execute", stmt: { sql, args } }]);
  return { columns: namesOf(first.result.cols), rows: first.result.rows };
}

/**
 * @param {string} sql
 * @param {AbortSignal} signal
 */
export const runScript = (sql, signal) => finishStream([{ type: "sequence", sql }], { signal });

/** @param {Response} response */
async function* jsonLines(response) {
  let rest = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/**
 * Runs statements, each only if the one before succeeded, and hands over rows as they come.
 * @param {string[]} statements
 * @param {(row: Value[]) => boolean} takeRow says whether to go on
 * @param {AbortSignal} signal
 */
export async function stream(statements, takeRow, signal) {
  const steps = statements.map((sql, index) => ({
    stmt: { sql },
    condition: index > 0 ? { type: "ok", step: index - 1 } : null,
  }));
  const outcome = { columns: namesOf([]), changed: 0, complete: false, leftOpen: false };
  let baton;
  let failure;
  for await (const entry of jsonLines(await post("v3/cursor", { batch: { steps } }, signal))) {
    baton ??= entry.baton;
    failure ??= entry.error;
    if (entry.type === "step_begin") outcome.columns = namesOf(entry.cols);
    if (entry.type === "step_end") outcome.changed = entry.affected_row_count;
    if (entry.type === "row" && !takeRow(entry.row)) return outcome;
  }
  const closed = finishStream([], { baton });
  if (!failure) return { ...outcome, complete: true, leftOpen: (await closed).leftOpen };
  await closed.catch(() => {}); // The statement's failure says more.
  throw new DaemonError(failure);
}

/**
 * Exact, and in full.
 * @param {Value} value
 */
export function textOf(value) {
  if (value.type === "null") return "NULL";
  if (value.type === "float") return String(value.value).replace(/^-?\d+$/, "$&.0");
  if (value.type !== "blob") return value.value;
  const bytes = Array.from(atob(value.base64), (byte) =>
    byte.charCodeAt(0).toString(16).padStart(2, "0"),
  );
  return `x'${bytes.join("")}'`;
}

/**
 * Decimals arrive as text.
 * @param {Value} value
 */
export const isNumber = (value) =>
  value.type === "text"
    ? /^-?\d+(\.\d+)?$/.test(value.value)
    : value.type === "integer" || value.type === "float";
