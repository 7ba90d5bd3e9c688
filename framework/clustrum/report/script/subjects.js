// The views of a corpus's subjects: a theme, a paper, and a person, source, place, keyword or cited work.

import { linkTo } from "./address.js";
import { decideOnPapers, decideOnTheme } from "./deciding.js";
import { capitalised, counted, element, formatted, percent, quiet, singular } from "./dom.js";
import { badge, clusterRow, details, listing, paperList, paperRow, row, title, together } from "./lists.js";
import { modelOf, RUNS } from "./model.js";

/** @typedef {import("./literature.js").Literature} Literature */

const LEADERS = 5;
/** What the index calls each kind, as the maps do, and what a reader calls it. @type {Record<string, string>} */
export const KINDS = {
  authors: "authors",
  sources: "sources",
  institutions: "institutions",
  countries: "countries",
  keywords: "keywords",
  references: "cited works",
};

/** @type {(rows: Row[]) => Paper[]} */
const papersOf = (rows) => rows.flatMap((each) => each.paper ?? []).sort((a, b) => a.id - b.id);

/** @param {Paper[]} papers */
const nodesOf = (papers) => papers.flatMap((paper) => paper.nodes);

/**
 * Count the values, the commonest first.
 * @template Value
 * @param {Value[]} values
 */
function tally(values) {
  /** @type {Map<Value, number>} */
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** @type {(context: Context, term: Term, figure?: number) => HTMLElement} */
export const termRow = (context, term, figure = term.rows.filter(({ now }) => !now.exclude).length) =>
  row(context, undefined, term.name, figure, { run: null, term: term.id });

/** @type {(papers: Paper[], colour?: string) => Child} */
function byYear(papers, colour = "var(--accent)") {
  const counts = new Map(tally(papers.flatMap((paper) => paper.year ?? [])));
  if (counts.size < 2) return [];
  const [first, last, [peak, most]] = [Math.min(...counts.keys()), Math.max(...counts.keys()), [...counts][0]];
  const bars = Array.from({ length: Math.min(last - first + 1, 400) }, (_, step) => {
    const count = counts.get(first + step) ?? 0;
    const bar = element("i", { title: `${first + step}: ${counted(count, "papers")}` });
    Object.assign(bar.style, { height: `${(100 * count) / most}%`, background: colour });
    return bar;
  });
  const summary = `most in ${peak}: ${formatted(most)}`;
  return [
    element("h4", {}, "Papers by year"),
    element("div", { className: "years", role: "img", ariaLabel: `Papers from ${first} to ${last}; ${summary}` }, bars),
    element(
      "div",
      { className: "axis quiet" },
      [first, summary, last].map((text) => element("span", {}, text)),
    ),
  ];
}

/** Who and what leads some papers. Each leads on to its papers among them, at the place that `among` gives.
 * @type {(context: Context, rows: Row[], among: (term: Term) => Destination, without?: Term) => Child} */
function leaders(context, rows, among, without) {
  const counts = tally(rows.flatMap((each) => each.terms)).filter(([term, count]) => term !== without && count > 1);
  const lists = Object.entries(KINDS).map(([kind, called]) => {
    const own = counts.filter(([term]) => term.kind === kind).slice(0, LEADERS);
    return (
      own.length > 0 &&
      element(
        "div",
        {},
        listing(`Leading ${called}`, own, ([term, count]) => row(context, undefined, term.name, count, among(term))),
      )
    );
  });
  return element("div", { className: "leaders" }, lists);
}

/** @type {(context: Context, literature: Literature, theme: Theme, part?: string) => View} */
export function themeView(context, literature, theme, part) {
  const subthemes = literature.subthemes.filter((each) => each.theme === theme.cluster);
  const rowsIn = (/** @type {SubthemeRow} */ subtheme) =>
    theme.rows.filter((each) => each.subtheme === subtheme.subtheme);
  const chosen = subthemes.find((each) => each.subtheme === part);
  if (chosen) {
    const [rows, papers] = [rowsIn(chosen), papersOf(rowsIn(chosen))];
    const content = [
      title(chosen.name, {}, "Sub-theme", counted(rows.length, "papers"), chosen.grade),
      clusterRow(context, theme),
      byYear(papers, theme.colour),
      leaders(context, rows, (term) => ({ term: term.id })),
      paperList(context, papers),
    ];
    return { content, lit: nodesOf(papers) };
  }
  const { computed } = theme;
  const papers = papersOf(theme.rows);
  const total = [...literature.themes.values()].reduce((sum, each) => sum + each.size, 0);
  const listed = new Set(computed?.typical_papers?.split(" | "));
  const typical = papers.filter(({ title, year }) => listed.has(year ? `${title} (${year})` : title));
  const cited =
    computed?.against_year != null && `cited ${computed.against_year.toFixed(2)} times the mean of its years`;
  const terms = (computed?.terms?.split("; ") ?? []).filter(Boolean).map((term) => {
    const [, words, share] = term.match(/^(.*) (\S+)$/) ?? [];
    return element("li", {}, linkTo({ search: words }, words), " ", element("small", {}, share));
  });
  const trend = computed?.change
    ? `It ${computed.change}.`
    : computed?.trend && `Its share by year: ${computed.trend}.`;
  const content = [
    title(
      theme.name,
      computed ? theme : {},
      "Theme",
      `${counted(theme.size, "papers")} (${percent(theme.size / total)})`,
      cited,
    ),
    theme.isChanged &&
      element(
        "p",
        { className: "alert warning" },
        "You have changed its papers. Its grade, trend, terms and sub-themes are not yet recomputed.",
      ),
    computed?.unrelated &&
      element(
        "p",
        { className: "alert bad" },
        "These may be false hits of the search: few share an author or a source with the other themes.",
      ),
    theme.grade === "unstable" && quiet("It seldom recurs when the papers are resampled, so do not interpret it."),
    trend && element("p", {}, trend),
    decideOnTheme(context, theme),
    terms.length > 0 && [
      element("h4", {}, "Terms, and the share of its papers that have them"),
      element("ul", { className: "terms" }, terms),
    ],
    byYear(papers, theme.colour),
    listing(
      "Sub-themes",
      subthemes.filter((each) => rowsIn(each).length),
      (each) =>
        row(
          context,
          undefined,
          [each.name, " ", each.grade === "unstable" && badge(each.grade, "bad")],
          rowsIn(each).length,
          { cluster: theme.cluster, part: each.subtheme },
        ),
    ),
    listing("Most typical papers", typical, (paper) => paperRow(context, paper)),
    leaders(context, theme.rows, (term) => ({ term: term.id, cluster: theme.cluster })),
    paperList(context, papers),
  ];
  return { content, lit: theme.members };
}

/** The papers that a term shares with another, or has in a theme.
 * @type {(context: Context, term: Term, other: Term | Theme) => View} */
export function sharedView(context, term, other) {
  const others = new Set(other.rows);
  const papers = papersOf(term.rows.filter((each) => !each.now.exclude && others.has(each)));
  const content = [
    title(`${term.name} + ${other.name}`, {}),
    termRow(context, term),
    "kind" in other ? termRow(context, other) : clusterRow(context, other),
    !papers.length && quiet("No paper has both."),
    paperList(context, papers),
  ];
  return { content, lit: nodesOf(papers) };
}

/** @type {(context: Context, literature: Literature, term: Term) => View} */
export function termView(context, literature, term) {
  const rows = term.rows.filter((each) => !each.now.exclude);
  const papers = papersOf(rows);
  const themes = tally(rows.flatMap(({ now, basis }) => (basis && now.theme) || []));
  const kind = singular(KINDS[term.kind] ?? term.kind);
  const maps = RUNS.slice(1).flatMap((run) => {
    const model = modelOf(run);
    const node = model.noun === term.kind && model.nodes.find(({ name }) => name === term.name);
    return node ? element("p", {}, linkTo({ run, node: node.id }, `Its place on the map of ${KINDS[term.kind]}`)) : [];
  });
  const content = [
    title(
      term.name,
      {},
      capitalised(kind),
      `${term.kind === "references" ? "cited by " : ""}${counted(rows.length, "papers")}`,
    ),
    term.variants.length > 0 && quiet(term.kind !== "references" && "Also written: ", term.variants.join("; ")),
    rows.length < term.rows.length &&
      quiet(`Without the ${formatted(term.rows.length - rows.length)} that you have excluded.`),
    maps,
    byYear(papers),
    listing(
      "Themes",
      themes,
      ([theme, count]) => row(context, theme.colour, theme.name, count, { term: term.id, cluster: theme.cluster }),
      LEADERS,
    ),
    leaders(context, rows, (each) => ({ term: term.id, with: each.id }), term),
    together("names", literature.terms, (chosen) => context.open({ term: term.id, with: chosen.id })),
    paperList(context, papers),
  ];
  return { content, lit: nodesOf(papers) };
}

/** Say where a paper stands among the themes, and who wrote it. @type {(context: Context, paper: Paper) => Child} */
export function aboutPaper(context, paper) {
  const own = context.literature?.byKey.get(paper.key);
  if (!context.literature || !own) return details(paper, Infinity);
  const { themes, subthemes } = context.literature;
  const { theme, exclude } = own.now;
  const isAsComputed = theme?.computed?.name === own.theme;
  const subtheme = isAsComputed && subthemes.find((each) => each.subtheme === own.subtheme);
  const second = themes.get(own.second_theme ?? -1);
  const fit =
    isAsComputed && own.fit !== null && `Fit: ${percent(own.fit)} of the weight of its links stays in its theme.`;
  const named = Object.entries(KINDS).map(([kind, called]) => {
    const terms = own.terms.filter((term) => term.kind === kind);
    const links = terms.map((term, place) => [place > 0 && "; ", linkTo({ term: term.id }, term.name)]);
    return terms.length > 0 && quiet(element("b", {}, `${capitalised(called)}: `), links);
  });
  return [
    details(paper, Infinity),
    exclude && element("p", { className: "alert bad" }, `Excluded: ${exclude}`),
    element("h4", {}, "Theme ", badge(own.hint)),
    theme?.size ? clusterRow(context, theme) : quiet("It has none until the next run."),
    subtheme && quiet("Sub-theme: ", linkTo({ cluster: subtheme.theme, part: subtheme.subtheme }, subtheme.name)),
    second && second !== theme && quiet("Second theme: ", linkTo({ cluster: second.cluster }, second.name)),
    fit && quiet(fit),
    decideOnPapers(context, [paper]),
    named,
  ];
}
