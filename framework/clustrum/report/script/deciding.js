// The forms with which a reader decides on a theme or on some papers.

import { button, counted, element, formatted } from "./dom.js";

export const MAY_BELONG = "may belong";
const ASSIGN = "";

/**
 * A form of one field, whose value goes to `act`.
 * @type {(label: string, field: HTMLInputElement | HTMLSelectElement, verb: string, act: (value: string) => void) => HTMLElement}
 */
function form(label, field, verb, act) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    act(field.value.replace(/\s+/g, " ").trim());
  };
  const named = element("label", {}, element("span", {}, label), field);
  return element("form", { onsubmit }, named, element("button", { className: "action" }, verb));
}

/** @param {string} value */
const textField = (value) =>
  element("input", { type: "text", value, required: true, pattern: ".*\\S.*", maxLength: 200 });

/** @type {(reason: string) => HTMLInputElement} */
function reasonField(reason) {
  const field = textField(reason);
  // The file's column takes these words for a decision to keep.
  field.oninput = () => {
    const keeps =
      /^\s*(?:inclu|accept|keep|relevant|maybe|unsure|unclear|undecided|(?:in|\?|no?|false|0(?:\.0)?|-)\s*$)/i;
    field.setCustomValidity(
      keeps.test(field.value) ? "This reads as a decision to keep. Start with another word." : "",
    );
  };
  return field;
}

/** @type {(themes: Theme[], ...more: HTMLOptionElement[]) => HTMLSelectElement} */
function themeField(themes, ...more) {
  const sorted = themes.toSorted((a, b) => a.name.localeCompare(b.name));
  const options = sorted.map(({ name, size }) => element("option", { value: name }, `${name} (${formatted(size)})`));
  return element("select", {}, more, options);
}

/** @type {(summary: string, ...forms: Child[]) => HTMLElement} */
const folded = (summary, ...forms) =>
  element("details", { className: "decide on-screen" }, element("summary", {}, summary), forms);

/** @type {(context: Context, theme: Theme) => Child} */
export function decideOnTheme({ literature, decisions, open }, theme) {
  if (!literature || !decisions) return [];
  const others = [...literature.themes.values()].filter((other) => other !== theme);
  /** @param {string} to */
  const rename = (to) => {
    if (to === theme.name) return;
    const merges = ![undefined, theme].includes(literature.themeNamed(to));
    decisions.add({ kind: "rename", from: theme.name, to, merges });
    const heir = literature.themeNamed(to)?.cluster;
    if (heir !== theme.cluster) open({ cluster: heir });
  };
  const target = themeField(others, element("option", { value: "" }, "Choose a theme"));
  target.required = true;
  const doubtful = theme.rows.filter((row) => row.hint === MAY_BELONG);
  const sparing = element("input", { type: "checkbox", checked: doubtful.length > 0 && doubtful.length < theme.size });
  /** @param {string} reason */
  const drop = (reason) => {
    const spared = sparing.checked ? doubtful.map((row) => row.key) : [];
    const keys = theme.rows.map((row) => row.key).filter((key) => !spared.includes(key));
    decisions.add({ kind: "exclude", keys, reason, theme: theme.name, spared });
    open({ search: spared.length ? MAY_BELONG : null });
  };
  return folded(
    "Rename, merge or drop this theme",
    form("Name", textField(theme.name), "Rename", rename),
    others.length > 0 && form("Merge into", target, "Merge", rename),
    sparing.checked &&
      element(
        "label",
        { className: "choice" },
        sparing,
        `Keep the ${counted(doubtful.length, "papers")} that may belong, for other themes`,
      ),
    form("Reason to drop it", reasonField("Off topic"), "Drop", drop),
  );
}

/** @type {(context: Context, papers: Paper[]) => Child} */
export function decideOnPapers({ literature, decisions }, papers) {
  const rows = literature?.rowsOf(papers) ?? [];
  if (!literature || !decisions || !rows.length) return [];
  /** @param {Row[]} some */
  const keysOf = (some) => some.map((row) => row.key);
  const [kept, excluded] = [rows.filter((row) => !row.now.exclude), rows.filter((row) => row.now.exclude)];
  /** @param {string} to */
  const move = (to) => decisions.add({ kind: "move", keys: keysOf(kept), to: to === ASSIGN ? null : to });
  const anew = element("option", { value: ASSIGN }, "Whichever fits best at the next run");
  const restore = () => decisions.add({ kind: "restore", keys: keysOf(excluded) });
  const these = (rows.length > 1 ? kept.length : 1) === 1 ? "this paper" : `these ${counted(kept.length, "papers")}`;
  return [
    kept.length > 0 &&
      folded(
        `Move or exclude ${these}`,
        form("Move to", themeField([...literature.themes.values()], anew), "Move", move),
        form("Or to a new theme", textField(""), "Make it", move),
        form("Reason to exclude", reasonField("Off topic"), "Exclude", (reason) =>
          decisions.add({ kind: "exclude", keys: keysOf(kept), reason }),
        ),
      ),
    excluded.length > 0 && button("more", restore, `Take back ${counted(excluded.length, "excluded papers")}`),
  ];
}
