/** @import {Value} from "./api.js" */
import { isNumber, textOf } from "./api.js";
import { element } from "./dom.js";

export class Csv {
  /** @type {string[]} */
  #lines = [];
  /** How many texts a spreadsheet would have run as formulas. */
  defused = 0;

  /** @param {Value[]} row */
  add(row) {
    this.#lines.push(this.#line(row));
  }

  /** @param {string[]} columns */
  download(columns) {
    const header = this.#line(columns.map((value) => ({ type: "text", value })));
    const href = URL.createObjectURL(new Blob([header, ...this.#lines], { type: "text/csv" }));
    element("a", { href, download: "result.csv" }).click();
    URL.revokeObjectURL(href);
  }

  /** @param {Value[]} row */
  #line(row) {
    return `${row.map((value) => this.#field(value)).join(",")}\n`;
  }

  /** @param {Value} value */
  #field(value) {
    if (value.type === "null") return "";
    let text = textOf(value);
    if (!isNumber(value) && /^(\s*[=+\-@]|[\t\r])/.test(text)) {
      text = `'${text}`;
      this.defused++;
    }
    return /^$|^\s|\s$|[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
}
