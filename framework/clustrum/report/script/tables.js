// Tables that sort and unfold. One that is cut also holds the leaders of each column of numbers, at both ends.

import { address } from "./address.js";
import { all, counted, fill, focusOn, one } from "./dom.js";

/** @param {Element} header */
const isNumeric = (header) => header.matches(".number, .cluster");

export class Table {
  /** @param {HTMLElement} root @param {number} number */
  constructor(root, number) {
    this.root = root;
    this.number = number;
    this.body = one(root, "tbody", HTMLTableSectionElement);
    this.given = [...this.body.rows];
    this.headers = all("th", root);
    this.firstRows = this.given.filter((row) => !row.hidden).length;
    /** How many rows are surely the first of the whole table, however it is sorted. */
    this.leaders = Number(root.dataset.leaders ?? Infinity);
    this.state = address.memory.tables?.[number] ?? {};
    for (const [column, header] of this.headers.entries()) {
      const isSame = () => this.state.column === column;
      for (const control of all("button", header)) control.onclick = () => this.sortBy(column, isSame());
    }
    this.more = all(".more.rows", root).at(0);
    this.wider = all(".more.columns", root).at(0);
    this.more?.addEventListener("click", () => {
      // The rows that a cut table can unfold are those of its own order.
      const isSortedPart = this.state.column !== undefined && this.leaders < Infinity;
      this.change(isSortedPart ? { column: undefined, unfolded: false } : { unfolded: !this.state.unfolded });
      if (this.state.unfolded) focusOn(this.body.rows[this.firstRows]);
      else this.more?.scrollIntoView({ block: "nearest" });
    });
    this.wider?.addEventListener("click", () => this.change({ wide: !this.state.wide }));
    if (Object.keys(this.state).length) this.show();
  }

  /** @param {number} column @param {boolean} isAgain */
  sortBy(column, isAgain) {
    this.change({ column, ascending: isAgain ? !this.state.ascending : !isNumeric(this.headers[column]) });
  }

  /** @param {Table["state"]} state */
  change(state) {
    Object.assign(this.state, state);
    address.remember({ tables: { ...address.memory.tables, [this.number]: this.state } });
    this.show();
  }

  show() {
    const { column, ascending, unfolded, wide } = this.state;
    const isSortedPart = column !== undefined && this.leaders < Infinity;
    const rows = column === undefined ? this.given : this.sorted(column, ascending ? 1 : -1);
    const own = this.given.filter((row) => !("extra" in row.dataset)).length;
    const shown = isSortedPart ? this.leaders : unfolded ? own : this.firstRows;
    for (const [place, row] of rows.entries()) row.hidden = place >= shown;
    this.body.append(...rows);
    for (const [at, header] of this.headers.entries()) {
      header.ariaSort = at !== column ? null : ascending ? "ascending" : "descending";
    }
    if (this.more) {
      this.more.hidden = !isSortedPart && own === this.firstRows;
      this.more.ariaExpanded = `${Boolean(unfolded)}`;
      const sortedPart = `These are the first ${shown} of all rows in this order. Back to the table's own`;
      fill(this.more, isSortedPart ? sortedPart : `Show ${counted(unfolded ? this.firstRows : own, "rows")}`);
    }
    this.root.classList.toggle("all-columns", Boolean(wide));
    if (this.wider) fill(this.wider, wide ? "Show the main columns" : `Show all ${this.headers.length} columns`);
  }

  /** @param {number} column @param {number} sign */
  sorted(column, sign) {
    const numeric = isNumeric(this.headers[column]);
    /** @param {HTMLTableRowElement} row */
    const key = ({ cells }) => (numeric ? cells[column].dataset.value : cells[column].textContent) ?? "";
    /** @type {(a: string, b: string) => number} */
    const compare = (a, b) => (numeric ? +a - +b : a.localeCompare(b, "en", { numeric: true }));
    // Empty cells stay last either way: a missing score is not a zero.
    return this.given.toSorted((a, b) => +!key(a) - +!key(b) || sign * compare(key(a), key(b)));
  }
}
