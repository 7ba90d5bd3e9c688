// The decisions and the thesaurus as the files that the command takes.

import { MAY_BELONG } from "./deciding.js";
import { element } from "./dom.js";

/** An apostrophe keeps a spreadsheet from running a cell, and Clustrum takes it off. @param {unknown[][]} rows */
function csv(rows) {
  /** @param {unknown} value */
  const cell = (value) => `"${`${value ?? ""}`.replace(/^(\s*[=+\-@]|[\t\r])/, "'$1").replaceAll('"', '""')}"`;
  return `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\n")}\n`;
}

/**
 * @param {import("./literature.js").Literature} literature
 * @param {boolean} withThemes else the file only screens, and the themes are found anew
 */
export function decisionsFile(literature, withThemes) {
  const header = ["id", "theme", "exclude", "hint", "title", "first_author", "year", "source", "doi", "colour"];
  const rows = literature.rows.map((row) => {
    const { paper, now } = row;
    // A paper that this run lacks keeps its theme, unless the reader has touched it.
    const theme = withThemes ? (now.theme?.name ?? (row.basis ? null : row.theme)) : null;
    const { title, year, source, doi } = paper ? { ...paper, source: paper.venue } : row;
    const author = paper ? paper.authors?.split("; ")[0] : row.first_author;
    const colour = theme && (now.theme?.colour.slice(0, 7) ?? row.colour);
    // A row that says nothing would count as a paper that nobody has seen.
    const kept =
      !theme && (row.exclude || row.basis === "decided" || (withThemes && row.basis && row.hint !== MAY_BELONG))
        ? "no"
        : null;
    return [
      row.key,
      theme,
      now.exclude ?? kept,
      row.hint,
      title === row.key ? null : title,
      author,
      year,
      source,
      doi,
      colour,
    ];
  });
  return csv([header, ...rows]);
}

/** Return the rules that the run had, and those accepted since; or null if there are none.
 * @param {import("./literature.js").Literature} literature */
export function thesaurusFile({ rules, joins }) {
  const replaced = new Map(joins.map((rule) => [rule.label, rule.replacement]));
  // A thesaurus is applied once, so a rule must name the last of a chain.
  const earlier = rules
    .filter((rule) => rule.paper || !replaced.has(rule.label))
    .map((rule) => ({ ...rule, replacement: replaced.get(rule.replacement ?? "") ?? rule.replacement }));
  const rows = [...earlier, ...joins].map((rule) => [rule.label, rule.replacement, rule.paper]);
  return rows.length ? csv([["label", "replace by", "paper"], ...rows]) : null;
}

/** @type {(name: string, text: string) => void} */
export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}
