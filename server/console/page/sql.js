/** @import {Rows, Value} from "./api.js" */
import { DaemonError, query, runScript, stream, textOf } from "./api.js";
import { Csv } from "./csv.js";
import { byId, counted, element, messageOf } from "./dom.js";
import { pagedGrid } from "./grid.js";

const KEPT_ROWS = 10_000;
const KEPT_HISTORY = 50;
const ROLLED_BACK = "The transaction was rolled back: put BEGIN and COMMIT in one run.";

/** @type {HTMLTextAreaElement} */
const editor = byId("editor");
/** @type {HTMLSelectElement} */
const historyList = byId("history");

/** @type {AbortController | undefined} */
let running;
/** @type {(Rows & {sql: string, complete: boolean}) | undefined} */
let shown;

/** @returns {string[]} */
const readHistory = () => JSON.parse(sessionStorage.getItem("history") ?? "[]");

function showHistory() {
  const options = readHistory().map((sql) => new Option(sql.slice(0, 60), sql));
  historyList.replaceChildren(new Option("History", ""), ...options);
}

/** @param {string} sql */
function remember(sql) {
  if (sql.length > 20_000) return; // The browser's storage is small.
  const history = [sql, ...readHistory().filter((earlier) => earlier !== sql)];
  sessionStorage.setItem("history", JSON.stringify(history.slice(0, KEPT_HISTORY)));
  showHistory();
}

/** Clears the last result, and gives the SQL for the next. */
function takeSql() {
  shown = undefined;
  byId("result").replaceChildren();
  return editor.value.slice(editor.selectionStart, editor.selectionEnd) || editor.value;
}

/** @param {AbortSignal} signal */
async function run(signal) {
  const sql = takeSql();
  remember(sql);
  try {
    return await runStatement(sql, signal);
  } catch (error) {
    if (!(error instanceof DaemonError && error.code === "SQL_MANY_STATEMENTS")) throw error;
    if ((await runScript(sql, signal)).leftOpen) throw new Error(ROLLED_BACK);
    return "The script has run. Select one statement to see its rows.";
  }
}

/**
 * @param {string} sql
 * @param {AbortSignal} signal
 */
async function runStatement(sql, signal) {
  /** @type {Value[][]} */
  const rows = [];
  const start = performance.now();
  const keep = (/** @type {Value[]} */ row) => rows.length < KEPT_ROWS && rows.push(row) > 0;
  const { columns, changed, complete, leftOpen } = await stream([sql], keep, signal);
  const time = `${Math.round(performance.now() - start)} ms`;
  if (leftOpen) throw new Error(ROLLED_BACK);
  if (columns.length === 0) return `${counted(changed, "row")} changed in ${time}.`;
  shown = { sql, columns, rows, complete };
  const pages = await pagedGrid(async (offset, count) => ({
    columns,
    rows: rows.slice(offset, offset + count),
  }));
  byId("result").replaceChildren(pages);
  if (complete) return `${counted(rows.length, "row")} in ${time}.`;
  return `These are the first ${counted(rows.length, "row")}. The CSV has them all.`;
}

async function showPlan() {
  const { rows } = await query(`EXPLAIN QUERY PLAN ${takeSql()}`);
  const root = element("ul", { className: "plan" });
  const lists = new Map([["0", root]]);
  for (const [id, parent, , detail] of rows.map((row) => row.map(textOf))) {
    const children = element("ul");
    lists.get(parent)?.append(element("li", {}, detail, children));
    lists.set(id, children);
  }
  byId("result").replaceChildren(root);
  return rows.length > 0
    ? "The statement has not run. This is its plan."
    : "The statement reads no table.";
}

/** @param {AbortSignal} signal */
async function download(signal) {
  if (!shown) return "";
  const csv = new Csv();
  const add = (/** @type {Value[]} */ row) => {
    csv.add(row);
    return true;
  };
  // In a read transaction, a write cannot run a second time.
  if (shown.complete) shown.rows.forEach(add);
  else await stream(["BEGIN READ", shown.sql], add, signal);
  csv.download(shown.columns);
  if (csv.defused === 0) return "Downloaded.";
  return `Downloaded, with an apostrophe before ${counted(csv.defused, "text")} that a spreadsheet would run.`;
}

function enableButtons() {
  const enabled = { run: !running, plan: !running, cancel: running, download: shown && !running };
  for (const [id, on] of Object.entries(enabled)) byId(id).toggleAttribute("disabled", !on);
}

/** @param {(signal: AbortSignal) => Promise<string>} work gives what to say of it */
async function perform(work) {
  if (running) return;
  const outcome = byId("outcome");
  running = new AbortController();
  enableButtons();
  outcome.className = "quiet";
  outcome.textContent = "Running…";
  try {
    outcome.textContent = await work(running.signal);
  } catch (error) {
    outcome.className = "error";
    outcome.textContent = running.signal.aborted
      ? "Cancelled. The daemon stops it within a second, so a write may still have committed."
      : messageOf(error);
  }
  running = undefined;
  enableButtons();
}

byId("run").onclick = () => perform(run);
byId("plan").onclick = () => perform(showPlan);
byId("download").onclick = () => perform(download);
byId("cancel").onclick = () => running?.abort();
editor.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) perform(run);
  if (event.key === "Escape") running?.abort();
};
historyList.onchange = () => {
  editor.value = historyList.value;
};

export function showSql() {
  showHistory();
  editor.focus();
}
