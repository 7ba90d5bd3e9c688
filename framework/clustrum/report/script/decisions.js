// The reader's steps: taking them, undoing them, and keeping them in the browser and with the app.

import { counted } from "./dom.js";
import { ask, IS_SERVED } from "./server.js";

export class Decisions extends EventTarget {
  /** In the order of their ids, which start with their times. @type {Entry[]} */
  entries = [];
  /** Why the steps may be lost, if they may. */
  problem = "";
  /** The last thing done, in words. */
  said = "";
  sending = Promise.resolve();

  /** @param {import("./literature.js").Literature} literature */
  constructor(literature) {
    super();
    this.literature = literature;
    this.key = `clustrum ${literature.id}`;
    try {
      this.adopt(JSON.parse(localStorage.getItem(this.key) ?? "[]"));
    } catch {
      // A frame may have no storage. The first step will say so.
    }
    // Another tab has the same page.
    addEventListener("storage", (event) => event.key === this.key && this.adopt(JSON.parse(event.newValue ?? "[]")));
    if (IS_SERVED) this.sending = this.send();
  }

  /** Those that have not been undone. */
  get steps() {
    const undone = new Set(this.entries.map((entry) => entry.kind === "undo" && entry.of));
    return this.entries.filter((entry) => entry.kind !== "undo").filter((step) => !undone.has(step.id));
  }

  /** @param {Step} step */
  add(step) {
    this.enter(step, this.inWords(step));
  }

  undo(step = this.steps.at(-1)) {
    if (step) this.enter({ kind: "undo", of: step.id }, `Undone: ${this.inWords(step)}`);
  }

  /** @param {Step} step */
  inWords(step) {
    if (step.kind === "anew")
      return "The next run finds the themes anew, and keeps only the exclusions and names of people, places and works.";
    if (step.kind === "join") return `“${step.label}” is “${step.replacement}”.`;
    if (step.kind === "rename")
      return step.merges ? `Merged “${step.from}” into “${step.to}”.` : `Renamed “${step.from}” as “${step.to}”.`;
    const row = step.keys.length === 1 ? this.literature.byKey.get(step.keys[0]) : undefined;
    const papers = row ? `“${row.paper?.title ?? row.title ?? row.key}”` : counted(step.keys.length, "papers");
    if (step.kind === "restore") return `Took back ${papers}.`;
    if (step.kind === "exclude") return `Excluded ${papers}${step.theme ? ` of “${step.theme}”` : ""}: ${step.reason}.`;
    return step.to ? `Moved ${papers} to “${step.to}”.` : `Left ${papers} to be assigned anew.`;
  }

  /** @param {Step | {kind: "undo", of: string}} step @param {string} said */
  enter(step, said) {
    const time = Math.max(Date.now(), Number.parseInt(this.entries.at(-1)?.id ?? "0", 10) + 1);
    const entry = { ...step, id: `${time} ${Math.random().toString(36).slice(2, 8)}` };
    try {
      localStorage.setItem(this.key, JSON.stringify([...this.entries, entry]));
    } catch {
      if (!IS_SERVED) this.problem = "This browser cannot keep your decisions. Save them before you leave.";
    }
    this.said = said;
    this.adopt([entry]);
    if (IS_SERVED) this.sending = this.sending.then(() => this.send());
  }

  /** Add the entries that we lack. @param {Entry[]} entries */
  adopt(entries) {
    const known = new Set(this.entries.map((entry) => entry.id));
    const added = entries.filter((entry) => !known.has(entry.id));
    if (!added.length) return;
    this.entries = [...this.entries, ...added].sort((a, b) => (a.id < b.id ? -1 : 1));
    this.literature.take(this.steps);
    this.dispatchEvent(new Event("change"));
  }

  /** The app adds ours to its own, and answers with them all. */
  async send() {
    try {
      this.adopt(await ask("steps", { entries: this.entries }));
      this.problem = "";
    } catch (error) {
      this.problem = `${/** @type {Error} */ (error).message} Until then, this browser keeps your decisions.`;
    }
    this.dispatchEvent(new Event("sent"));
  }
}
