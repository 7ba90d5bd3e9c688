// Tables that sort and unfold.

class Table {
  constructor(root, number) {
    Object.assign(this, { number, table: root.querySelector("table"), more: root.querySelector(".more") });
    this.rows = [...this.table.tBodies[0].rows];
    this.headers = [...this.table.tHead.rows[0].cells];
    this.firstRows = this.rows.filter((row) => !row.hidden).length;
    this.state = address.memory.tables?.[number] ?? {};
    this.headers.forEach((header, column) => {
      header.firstChild.onclick = () =>
        this.change({ column, ascending: this.state.column === column ? !this.state.ascending : !isNumeric(header) });
    });
    if (this.more) {
      this.more.onclick = () => {
        this.change({ unfolded: !this.state.unfolded });
        if (this.state.unfolded) focusOn(this.table.tBodies[0].rows[this.firstRows]);
        else this.more.scrollIntoView({ block: "nearest" });
      };
    }
    if (Object.keys(this.state).length) this.show();
  }

  change(state) {
    Object.assign(this.state, state);
    address.remember({ tables: { ...address.memory.tables, [this.number]: this.state } });
    this.show();
  }

  show() {
    const { column, ascending, unfolded } = this.state;
    if (column !== undefined) {
      const numeric = isNumeric(this.headers[column]);
      const key = ({ cells }) => (numeric ? cells[column].dataset.value : cells[column].textContent);
      const compare = (a, b) => (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
      // Empty cells stay last either way: a missing score is not a zero.
      this.rows.sort((a, b) => !key(a) - !key(b) || (ascending ? 1 : -1) * compare(key(a), key(b)));
      this.table.tBodies[0].append(...this.rows);
      this.headers.forEach((header, at) => (header.ariaSort = at !== column ? null : ascending ? "ascending" : "descending"));
    }
    this.rows.forEach((row, place) => (row.hidden = !unfolded && place >= this.firstRows));
    if (this.more) {
      this.more.ariaExpanded = Boolean(unfolded);
      this.more.textContent = `Show ${counted(unfolded ? this.firstRows : this.rows.length, "rows")}`;
    }
  }
}

const isNumeric = (header) => header.matches(".number, .cluster");
