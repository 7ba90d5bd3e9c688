// Where the reader's decisions are listed, undone and saved or applied: a section, and a bar that stays in sight.

import { linkTo } from "./address.js";
import { all, button, counted, element, fill, one, quiet } from "./dom.js";
import { decisionsFile, save, thesaurusFile } from "./files.js";
import { badge, listing } from "./lists.js";
import { ask, IS_SERVED } from "./server.js";

export class Desk {
  section = one(document, "#decisions .desk", HTMLElement);
  bar = one(document, ".pending", HTMLElement);

  /** @param {import("./decisions.js").Decisions} decisions */
  constructor(decisions) {
    this.decisions = decisions;
    this.literature = decisions.literature;
    one(this.bar, ".undo", HTMLElement).onclick = () => decisions.undo();
    const keep = one(this.bar, ".keep", HTMLElement);
    keep.textContent = IS_SERVED ? "Apply" : "Save";
    keep.onclick = () => this.keep();
    decisions.addEventListener("sent", () => this.showBar());
    this.show();
  }

  get isAnew() {
    return this.decisions.steps.some((step) => step.kind === "anew");
  }

  /** Have the app run the review again, or else hand the reader the files. */
  async keep() {
    if (IS_SERVED) await this.decisions.sending.then(() => this.decisions.send()); // another browser may have decided too
    const files = {
      decisions: decisionsFile(this.literature, !this.isAnew),
      thesaurus: thesaurusFile(this.literature),
    };
    if (!IS_SERVED) {
      save("decisions.csv", files.decisions);
      if (files.thesaurus && this.literature.joins.length) save("thesaurus.csv", files.thesaurus);
      return this.showBar("Saved among your downloads. The chapter Decisions says how to use that.");
    }
    try {
      await ask("apply", files);
      location.assign("../../?wait");
    } catch (error) {
      this.showBar(/** @type {Error} */ (error).message);
    }
  }

  showBar(said = this.decisions.said) {
    const { steps, problem } = this.decisions;
    document.body.classList.toggle("has-decisions", steps.length > 0);
    this.bar.hidden = !steps.length && !said;
    for (const control of all("button", this.bar)) control.toggleAttribute("disabled", !steps.length);
    fill(one(this.bar, "a", HTMLElement), counted(steps.length, "decisions"));
    fill(
      one(this.bar, "[role=status]", HTMLElement),
      said,
      problem && element("b", { className: "bad" }, ` ${problem}`),
    );
  }

  show() {
    const { decisions, literature } = this;
    const { steps } = decisions;
    /** @param {Literature["doubtful"][number]} rule @typedef {import("./literature.js").Literature} Literature */
    const doubtRow = ({ label, replacement, evidence }) => {
      const isJoined = literature.joins.some((rule) => rule.label === label);
      const join = button("action", () => decisions.add({ kind: "join", label, replacement }), "They are one");
      const question = element("span", {}, `Is “${label}” the same as “${replacement}”?`, quiet(evidence));
      return element("div", { className: "item" }, question, isJoined ? badge("joined", "good") : join);
    };
    const excluded = literature.rows.filter((row) => row.now.exclude);
    /** @param {Row} row */
    const excludedRow = ({ paper, title, key, now }) => {
      const name = paper ? linkTo({ paper: paper.id }, paper.title) : (title ?? key);
      const restore = button("action", () => decisions.add({ kind: "restore", keys: [key] }), "Take back");
      return element("div", { className: "item" }, element("span", {}, name, quiet(now.exclude)), restore);
    };
    const command = `decisions=decisions.csv${literature.joins.length ? " dataset.thesaurus=thesaurus.csv" : ""}`;
    fill(
      this.section,
      steps.length
        ? element(
            "ol",
            {},
            steps.map((step) =>
              element(
                "li",
                {},
                decisions.inWords(step),
                literature.idle.has(step) && badge("no such theme now", "bad"),
                " ",
                button("more", () => decisions.undo(step), "Take this back"),
              ),
            ),
          )
        : quiet("None is waiting. Those that this run was given are in its themes, and in the exclusions below."),
      steps.length > 0 && [
        !this.isAnew &&
          button("more", () => decisions.add({ kind: "anew" }), "Keep the exclusions, but find the themes anew"),
        element(
          "p",
          {},
          button("action main", () => this.keep(), IS_SERVED ? "Apply, and run again" : "Save the decisions"),
        ),
        !IS_SERVED &&
          element(
            "p",
            {},
            "Send what you saved to whoever runs the review. They add to its command: ",
            element("code", {}, command),
          ),
      ],
      listing(counted(literature.doubtful.length, "doubtful names"), literature.doubtful, doubtRow),
      listing(counted(excluded.length, "excluded papers"), excluded, excludedRow, 5),
    );
    this.showBar();
  }
}
