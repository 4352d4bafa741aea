import { query, rpc, textOf } from "./api.js";
import { byId, counted, element, errorNote, quietNote, sizeText } from "./dom.js";
import { grid, pagedGrid } from "./grid.js";

// Measuring reads the whole file, so above this it waits to be asked.
const MEASURED_UNASKED = 64 * 1024 * 1024;

const NAMES = `
  SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
  ORDER BY name GLOB '_*', name COLLATE NOCASE`;

const COLUMNS = `
  SELECT name, type, iif(pk, 'primary key', iif("notnull", 'not null', '')) AS rule,
         coalesce(dflt_value, '') AS "default"
  FROM pragma_table_xinfo(?)`;

const INDEXES = `
  SELECT name, iif("unique", 'yes', 'no') AS "unique",
         (SELECT group_concat(coalesce(name, '(expression)'), ', ')
          FROM pragma_index_info(list.name)) AS columns
  FROM pragma_index_list(?) AS list ORDER BY name`;

/** @param {string} table */
async function sizesOf(table) {
  /** @type {{objects: Record<string, string>[]}} */
  const { objects } = await rpc("AdminService.ListTables");
  const sizes = objects
    .filter((object) => object.table === table)
    .map(({ name, type, rows, bytes }) => {
      const size = sizeText(Number(bytes));
      return type === "table"
        ? `${counted(Number(rows), "row")} in ${size}`
        : `${name} has ${size}`;
    });
  return quietNote(sizes.join("; "));
}

/** @param {string} table */
async function sizesOrButton(table) {
  const { fileBytes } = await rpc("AdminService.GetStatus");
  if (Number(fileBytes) <= MEASURED_UNASKED) return sizesOf(table);
  const button = element("button", {}, "Measure sizes");
  button.onclick = async () => {
    button.disabled = true;
    button.replaceWith(await sizesOf(table).catch(errorNote));
  };
  return button;
}

/** @param {string} table */
async function describe(table) {
  const quoted = `"${table.replaceAll('"', '""')}"`;
  const [sizes, columns, indexes, rows] = await Promise.all([
    sizesOrButton(table),
    query(COLUMNS, table),
    query(INDEXES, table),
    pagedGrid((offset, count) => query(`SELECT * FROM ${quoted} LIMIT ${count} OFFSET ${offset}`)),
  ]);
  return [
    element("h2", {}, table),
    sizes,
    element("h3", {}, "Columns"),
    grid(columns.columns, columns.rows),
    element("h3", {}, "Indexes"),
    indexes.rows.length > 0 ? grid(indexes.columns, indexes.rows) : quietNote("None."),
    element("h3", {}, "Rows"),
    rows,
  ];
}

/**
 * @param {AbortSignal} left
 * @param {string} wanted
 */
export async function showTables(left, wanted) {
  try {
    const names = (await query(NAMES)).rows.map(([name]) => textOf(name));
    const chosen = names.includes(wanted) ? wanted : names[0];
    const parts =
      chosen === undefined ? [quietNote("There are no tables yet.")] : await describe(chosen);
    if (left.aborted) return;
    const list = byId("table-list");
    const hadFocus = list.contains(document.activeElement);
    const links = names.map((name) => {
      const ariaCurrent = name === chosen ? "page" : null;
      return element("a", { href: `#tables/${encodeURIComponent(name)}`, ariaCurrent }, name);
    });
    list.replaceChildren(...links);
    if (hadFocus) links[names.indexOf(chosen)]?.focus();
    byId("table").replaceChildren(...parts);
  } catch (error) {
    byId("table").replaceChildren(errorNote(error));
  }
}
