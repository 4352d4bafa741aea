import { rpc } from "./api.js";
import { byId, counted, element, errorNote, messageOf, quietNote, sizeText } from "./dom.js";
import { grid } from "./grid.js";
import { Plot } from "./plot.js";

/** @typedef {Record<string, string>} Item a message, whose 64-bit numbers are strings */

const TOP_STATEMENTS = 10;

/** @param {number} value */
const whole = (value) => Math.round(value).toLocaleString("en");
/** @param {number} microseconds */
const milliseconds = (microseconds) => (microseconds / 1000).toFixed(3);

/**
 * Fills a panel, unless that would take away the reader's selection.
 * @param {string} id
 * @param {string[]} columns
 * @param {() => Promise<(Node | string)[][]>} fetchRows
 */
async function refresh(id, columns, fetchRows) {
  const panel = byId(id);
  const content = await fetchRows().then(
    (rows) => (rows.length > 0 ? grid(columns, rows) : quietNote("None.")),
    errorNote,
  );
  const selection = getSelection();
  if (!selection?.isCollapsed && panel.contains(selection?.anchorNode ?? null)) return;
  const focused = panel.querySelector(":focus");
  const scrolled = panel.firstElementChild?.scrollLeft ?? 0;
  panel.replaceChildren(content);
  content.scrollLeft = scrolled;
  if (focused) (byId(focused.id) ?? content).focus({ preventScroll: true });
}

/** @param {Item} activity */
function cancelButton({ id }) {
  const onclick = async () => {
    const cancelled = rpc("AdminService.CancelActivity", { id });
    byId("cancel-outcome").textContent = await cancelled.then(() => "Cancelled.", messageOf);
  };
  return element("button", { id: `cancel-${id}`, onclick }, "Cancel");
}

async function activityRows() {
  /** @type {{activities: Item[]}} */
  const { activities } = await rpc("AdminService.ListActivity");
  return activities.map((each) => {
    const state =
      each.state.replace("STATE_", "").toLowerCase() + (each.holdsWriter ? ", has the writer" : "");
    return [cancelButton(each), each.caller, state, each.ageMs, each.sql || each.method];
  });
}

async function consumerRows() {
  /** @type {{consumers: Item[]}} */
  const { consumers } = await rpc("OutboxService.ListConsumers");
  return consumers.map(({ name, sequence, lag }) => [name, sequence, lag]);
}

async function migrationRows() {
  /** @type {{migrations: Item[]}} */
  const { migrations } = await rpc("SchemaService.ListMigrations");
  return migrations.map(({ module, version, fingerprint }) => [
    module,
    String(version),
    fingerprint,
  ]);
}

class Monitor {
  #rate = new Plot("Statements a second", whole);
  #latency = new Plot("Mean time of a statement", (value) => `${milliseconds(value)} ms`);
  #queue = new Plot("Calls in the queues", whole);
  #wal = new Plot("Write-ahead log", sizeText);
  /** @type {{calls: number, time: number, at: number} | undefined} */
  #last;

  constructor() {
    byId("plots").replaceChildren(
      ...[this.#rate, this.#latency, this.#queue, this.#wal].map((plot) => plot.figure),
    );
  }

  async sample() {
    await Promise.all([
      this.#summary()
        .catch(messageOf)
        .then((text) => byId("summary").replaceChildren(text)),
      refresh("activity", ["", "caller", "state", "age, ms", "work"], activityRows),
      refresh("statements", ["calls", "total, ms", "mean, ms", "rows", "statement"], () =>
        this.#statementRows(),
      ),
      refresh("consumers", ["name", "cursor", "lag"], consumerRows),
      refresh("migrations", ["module", "version", "fingerprint"], migrationRows),
    ]);
  }

  async #summary() {
    const status = await rpc("AdminService.GetStatus");
    this.#queue.add(Number(status.queuedWrites) + Number(status.queuedReads));
    this.#wal.add(Number(status.walBytes));
    const state = status.writerHalted
      ? "The writer has halted. "
      : status.readOnly
        ? "Read-only. "
        : "";
    const uptime = counted(Math.floor(status.uptimeMs / 60_000), "minute");
    return `${state}Inkwell ${status.version}, up for ${uptime}. The file has ${sizeText(Number(status.fileBytes))}.`;
  }

  async #statementRows() {
    /** @type {{statements: Item[], others?: Item}} */
    const { statements, others } = await rpc("AdminService.ListStatements");
    const sum = (/** @type {string} */ field) =>
      statements.reduce((total, each) => total + Number(each[field]), Number(others?.[field] ?? 0));
    const now = { calls: sum("calls"), time: sum("totalUs"), at: performance.now() };
    if (this.#last && now.calls >= this.#last.calls) {
      const calls = now.calls - this.#last.calls;
      this.#rate.add((calls * 1000) / (now.at - this.#last.at));
      this.#latency.add(calls > 0 ? (now.time - this.#last.time) / calls : 0);
    }
    this.#last = now;
    return statements.slice(0, TOP_STATEMENTS).map(({ calls, totalUs, rows, sql }) => {
      const total = Number(totalUs);
      return [
        calls,
        milliseconds(total),
        milliseconds(total / Math.max(1, Number(calls))),
        rows,
        sql,
      ];
    });
  }
}

/** @param {AbortSignal} left */
export async function showMonitor(left) {
  const monitor = new Monitor();
  while (!left.aborted) {
    await Promise.all([monitor.sample(), new Promise((resolve) => setTimeout(resolve, 1000))]);
  }
}
