// Making the page fit paper: nothing is cut off at the right, and whatever is left out is said to be.

import { all, element, quiet } from "./dom.js";

const PRINTED_ROWS = 100; // unless the reader has unfolded the table
const PRINTED_EXHIBIT_ROWS = 40;
const PRINTED_CHAPTER_ROWS = 10;
const LINE = 112; // characters across a page

/** Paper cannot scroll sideways, so a wide table becomes several, which each repeat its first column and its names.
 * @param {HTMLTableRowElement[]} rows */
function columnGroups(rows) {
  const columns = [...rows[0].cells].filter((cell) => !cell.matches(".chapter .extra")).map((cell) => cell.cellIndex);
  /** @param {Element} cell */
  const longestWord = (cell) =>
    Math.max(0, ...(cell.textContent ?? "").split(/[\s.]+(?!\d)/).map((word) => word.length));
  /** @param {number} column */
  const width = (column) => {
    const prose = rows[0].cells[column].matches(".long, .name") ? 22 : 0;
    return 3 + Math.min(24, Math.max(prose, ...rows.map((row) => longestWord(row.cells[column]))));
  };
  const repeated = columns.filter((column) => !column || rows[0].cells[column].matches(".name"));
  const room = repeated.reduce((left, column) => left - width(column), LINE);
  /** @type {Set<number>[]} */
  const groups = [];
  let left = 0;
  for (const column of columns) {
    const needed = repeated.includes(column) ? 0 : width(column);
    if (!groups.length || needed > left) {
      groups.push(new Set(repeated));
      left = room;
    }
    groups.at(-1)?.add(column);
    left -= needed;
  }
  return groups;
}

/** A browser leaves buttons out of the header that it repeats on each page. @param {HTMLElement} cell */
const printedCell = (cell) =>
  cell.matches("th")
    ? element("th", { className: cell.className }, cell.textContent?.replace(".", ".\u200b"))
    : cell.cloneNode(true);

/** @param {HTMLElement} root */
function printedCopy(root) {
  const [header, ...held] = root.querySelectorAll("tr");
  // Of a cut table that is sorted, only the rows in sight are in their true order.
  const own = root.matches("[data-leaders]:has([aria-sort])")
    ? held.filter((row) => !row.hidden)
    : held.filter((row) => !("extra" in row.dataset));
  const usual = root.closest(".chapter")
    ? PRINTED_CHAPTER_ROWS
    : root.closest("figure")
      ? PRINTED_EXHIBIT_ROWS
      : PRINTED_ROWS;
  const most = own.some((row) => row.hidden) ? usual : own.length;
  const rows = [header, ...own.slice(0, most)];
  const groups = own[0].cells.length === header.cells.length ? columnGroups(rows) : [new Set([0])];
  const numbered = groups.length > 1 && !header.querySelector(".name");
  const parts = groups.map((group, part) => {
    const [head, ...body] = rows.map(({ className, cells }, number) => {
      const own = [...cells].filter((_, column) => group.has(column)).map(printedCell);
      return element("tr", { className }, numbered && element(number ? "td" : "th", {}, `${number || "row"}`), own);
    });
    const caption = part && element("caption", { className: "quiet" }, "The same rows, continued");
    return element("table", {}, caption, element("thead", {}, head), element("tbody", {}, body));
  });
  const cut = `Printed: the first ${most} of ${own.length} rows. To print them all, choose “Show ${own.length} rows” first.`;
  return element("div", { className: "printed" }, parts, most < own.length && quiet(cut));
}

/** @param {import("./map.js").ClusterMap | undefined} map */
export function listenToPrinting(map) {
  /** @type {HTMLElement[]} */
  let opened = [];
  /** @param {boolean} is */
  const onPaper = (is) => {
    document.documentElement.classList.toggle("on-paper", is); // the map is a picture, which no style sheet can lighten
    map?.frame(map.framed, map.camera);
    map?.draw();
  };
  const undo = () => {
    for (const details of opened) details.removeAttribute("open");
    for (const copy of all(".printed")) copy.remove();
    onPaper(false);
  };
  addEventListener("afterprint", undo);
  addEventListener("beforeprint", () => {
    undo();
    opened = all("section > details:not([open])");
    for (const details of opened) details.setAttribute("open", "");
    for (const root of all(".table:has(.sortable)")) root.prepend(printedCopy(root));
    onPaper(true);
  });
}
