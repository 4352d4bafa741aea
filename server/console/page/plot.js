import { element } from "./dom.js";

const POINTS = 120;
const SVG = "http://www.w3.org/2000/svg";

/** Up to two minutes of one measure, on a scale from zero to its peak. */
export class Plot {
  /** @type {number[]} */
  #values = [];
  #line = document.createElementNS(SVG, "polyline");
  #latest = element("strong", {}, "–");
  #peak = element("span", { className: "quiet" });
  #format;

  /**
   * @param {string} title
   * @param {(value: number) => string} format
   */
  constructor(title, format) {
    this.#format = format;
    const picture = document.createElementNS(SVG, "svg");
    picture.setAttribute("viewBox", `0 0 ${POINTS - 1} 1`);
    picture.setAttribute("preserveAspectRatio", "none");
    picture.ariaHidden = "true";
    picture.append(this.#line);
    this.figure = element(
      "figure",
      {},
      element("figcaption", {}, title, this.#latest),
      picture,
      this.#peak,
    );
  }

  /** @param {number} value */
  add(value) {
    this.#values = [...this.#values, value].slice(-POINTS);
    const peak = Math.max(...this.#values);
    const step = (POINTS - 1) / Math.max(1, this.#values.length - 1);
    const points = this.#values.map((each, index) => `${index * step},${1 - each / (peak || 1)}`);
    this.#line.setAttribute("points", points.join(" "));
    this.#latest.textContent = this.#format(value);
    this.#peak.textContent = `Peak ${this.#format(peak)}`;
  }
}
