// The reader's steps: taking them, undoing them, and keeping them in the browser and with the app.

import { counted } from "./dom.js";
import { ask, IS_SERVED } from "./server.js";

export class Decisions extends EventTarget {
  /** @type {Saved} */
  saved = { revision: 0, steps: [] };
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
      this.adopt(JSON.parse(localStorage.getItem(this.key) ?? "null"));
    } catch {
      // A frame may have no storage. The first step will say so.
    }
    // Another tab has the same page.
    addEventListener("storage", (event) => event.key === this.key && this.adopt(JSON.parse(event.newValue ?? "null")));
    if (IS_SERVED) this.sending = this.send();
  }

  get steps() {
    return this.saved.steps;
  }

  /** @param {Step} step */
  add(step) {
    this.change([...this.steps, step], this.inWords(step));
  }

  undo() {
    const last = this.steps.at(-1);
    if (last) this.change(this.steps.slice(0, -1), `Undone: ${this.inWords(last)}`);
  }

  /** @param {Step} step */
  inWords(step) {
    if (step.kind === "join") return `“${step.label}” is “${step.replacement}”.`;
    if (step.kind === "rename")
      return `${step.merges ? "Merged" : "Renamed"} “${step.from}” ${step.merges ? "into" : "as"} “${step.to}”.`;
    const papers = counted(step.keys.length, "papers");
    if (step.kind === "restore") return `Took back ${papers}.`;
    if (step.kind === "exclude") return `Excluded ${papers}${step.theme ? ` of “${step.theme}”` : ""}: ${step.reason}.`;
    return step.to ? `Moved ${papers} to “${step.to}”.` : `Left ${papers} to be assigned anew.`;
  }

  /** @param {Step[]} steps @param {string} said */
  change(steps, said) {
    const saved = { revision: Math.max(Date.now(), this.saved.revision + 1), steps };
    try {
      localStorage.setItem(this.key, JSON.stringify(saved));
    } catch {
      if (!IS_SERVED) this.problem = "This browser cannot keep your decisions. Save them before you leave.";
    }
    this.said = said;
    this.adopt(saved);
    if (IS_SERVED) this.sending = this.sending.then(() => this.send());
  }

  /** Take a copy of the steps, if it is later than ours. @param {Saved | null} saved */
  adopt(saved) {
    if (!saved || saved.revision <= this.saved.revision) return;
    this.saved = saved;
    this.literature.take(saved.steps);
    this.dispatchEvent(new Event("change"));
  }

  /** The app keeps the later of its copy and ours, and answers with that. */
  async send() {
    try {
      this.adopt(await ask("steps", this.saved));
      this.problem = "";
    } catch (error) {
      this.problem = `${/** @type {Error} */ (error).message} Until then, this browser keeps your decisions.`;
    }
    this.dispatchEvent(new Event("sent"));
  }
}
