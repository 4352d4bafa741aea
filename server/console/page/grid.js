/** @import {Rows, Value} from "./api.js" */
import { isNumber, textOf } from "./api.js";
import { element, errorNote } from "./dom.js";

const PAGE_SIZE = 100;
const SHOWN_CHARACTERS = 300;

/** @param {Value | Node | string} content */
function cell(content) {
  if (content instanceof Node) return element("td", {}, content);
  /** @type {Value} */
  const value = typeof content === "string" ? { type: "text", value: content } : content;
  const text = textOf(value);
  const shown = element("span", {}, text.slice(0, SHOWN_CHARACTERS));
  if (text.length > SHOWN_CHARACTERS) {
    shown.append(element("button", { onclick: () => shown.replaceChildren(text) }, "Show all"));
  }
  return element("td", { className: isNumber(value) ? "number" : value.type }, shown);
}

/**
 * @param {string[]} columns
 * @param {(Value | Node | string)[][]} rows
 */
export function grid(columns, rows) {
  const lines = rows.map((row) => element("tr", {}, ...row.map(cell)));
  const headings = columns.map((name, index) => {
    const ofNumbers = lines.some((line) => line.cells[index].className === "number");
    return element("th", { scope: "col", className: ofNumbers ? "number" : "" }, name);
  });
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", {}, head, element("tbody", {}, ...lines));
  return element("div", { className: "grid", tabIndex: 0 }, table);
}

/** @param {(offset: number, count: number) => Promise<Rows>} fetchRows */
export async function pagedGrid(fetchRows) {
  let offset = 0;
  const page = element("div");
  const place = element("span", { className: "quiet" });
  const previous = element("button", { onclick: () => turnTo(offset - PAGE_SIZE) }, "Previous");
  const next = element("button", { onclick: () => turnTo(offset + PAGE_SIZE) }, "Next");
  const bar = element("div", { className: "bar" }, previous, next, place);

  /** @param {number} wanted */
  async function turnTo(wanted) {
    try {
      const { columns, rows } = await fetchRows(wanted, PAGE_SIZE + 1);
      const shown = rows.slice(0, PAGE_SIZE);
      offset = wanted;
      page.replaceChildren(grid(columns, shown));
      place.textContent = `Rows ${offset + 1} to ${offset + shown.length}`;
      previous.disabled = offset === 0;
      next.disabled = rows.length <= PAGE_SIZE;
      bar.hidden = previous.disabled && next.disabled;
    } catch (error) {
      page.replaceChildren(errorNote(error));
    }
  }

  await turnTo(0);
  return element("div", {}, page, bar);
}
