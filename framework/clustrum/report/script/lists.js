// The rows and lists of which the panel's views are made.

import { address } from "./address.js";
import { decideOnPapers } from "./deciding.js";
import { button, capitalised, counted, element, fill, formatted, joined, quiet } from "./dom.js";

const AT_A_TIME = 200;
/** @type {Record<string, (a: Paper, b: Paper) => number>} */
const ORDERS = {
  "Most cited": (a, b) => (b.cited ?? -1) - (a.cited ?? -1),
  Newest: (a, b) => (b.year ?? 0) - (a.year ?? 0),
  Oldest: (a, b) => (a.year ?? Infinity) - (b.year ?? Infinity) || 0,
  Title: (a, b) => a.title.localeCompare(b.title),
};

/** @type {(list: string, state: {shown?: number, order?: string}) => void} */
function remember(list, state) {
  const { lists } = address.memory;
  address.remember({ lists: { ...lists, [list]: { ...lists?.[list], ...state } } });
}

/**
 * The first items of a list, with a button for more. Back finds as many as were shown under its `name`.
 * @template Item
 * @param {string} name
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} toElement
 */
function unfolding(name, items, toElement, first = 10) {
  const list = element("div", {}, items.slice(0, address.memory.lists?.[name]?.shown ?? first).map(toElement));
  const label = () => {
    const left = items.length - list.childElementCount;
    more.hidden = !left;
    more.textContent = left > AT_A_TIME ? `Show ${AT_A_TIME} of ${formatted(left)} more` : `Show ${left} more`;
    more.dataset.printed = `And ${formatted(left)} more.`;
  };
  const more = button("more", () => {
    const added = items.slice(list.childElementCount, list.childElementCount + AT_A_TIME).map(toElement);
    list.append(...added);
    (added[0].querySelector("button") ?? added[0]).focus();
    remember(name, { shown: list.childElementCount });
    label();
  });
  label();
  return [list, more];
}

/**
 * @template Item
 * @param {string} heading
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} toElement
 */
export function listing(heading, items, toElement, first = 10) {
  return items.length ? [element("h4", {}, heading), unfolding(heading, items, toElement, first)] : [];
}

/** @type {(text: Child, tone?: string) => Child} */
export const badge = (text, tone = "warning") => text && element("span", { className: `badge ${tone}` }, text);

/** @param {Remarks} item */
export const gradeOf = ({ grade, tone }) => badge(grade, tone);

/** @type {(text: string, item: Remarks, ...facts: unknown[]) => Child} */
export const title = (text, item, ...facts) => [
  element("h3", {}, text),
  quiet(joined(...facts, item.remark), " ", gradeOf(item)),
];

/** @type {(context: Context, colour: string | undefined, label: Child, figure: number | undefined, place: Destination) => HTMLElement} */
export function row({ open }, colour, label, figure, place) {
  const dot = element("i", { className: "dot" });
  dot.style.background = colour ?? "";
  const aside = figure !== undefined && element("small", {}, formatted(figure));
  return button("row", () => open(place), colour && dot, element("span", {}, label), aside);
}

/** @type {(context: Context, cluster: Cluster, figure?: number) => HTMLElement} */
export function clusterRow(context, cluster, figure = cluster.size) {
  const theme = context.literature?.themes.get(cluster.cluster);
  const isTheme = theme === cluster;
  const marks =
    isTheme && theme?.computed?.unrelated
      ? badge("false hits?", "bad")
      : isTheme && theme?.isChanged
        ? badge("changed")
        : gradeOf(cluster);
  const label = [!isTheme && element("small", {}, `${cluster.cluster}: `), cluster.name, " ", marks];
  const run = isTheme ? { run: null } : {};
  return row(context, cluster.colour, label, figure, { ...run, cluster: cluster.cluster });
}

/** @type {(context: Context, node: GraphNode, figure?: number, place?: Destination) => HTMLElement} */
export const nodeRow = (context, node, figure = node.frequency, place = { node: node.id }) =>
  row(context, node.cluster.colour, joined(node.name, node.caption), figure, place);

/** @type {(paper: Paper, mostAuthors?: number) => HTMLElement} */
export function details({ authors, year, venue, cited, doi }, mostAuthors = 2) {
  const names = authors?.split("; ") ?? [];
  const href = `https://doi.org/${doi?.split("/").map(encodeURIComponent).join("/")}`;
  const link = doi && element("a", { href, target: "_blank", rel: "noreferrer" }, "DOI");
  const who = names.length > mostAuthors ? `${names[0]} et al.` : authors;
  const facts = joined(who, year, venue, cited !== null && (cited ? `cited ${formatted(cited)}×` : "not cited"));
  return element("small", { className: "details" }, facts, link && " · ", link);
}

/** @type {(context: Context, paper: Paper) => HTMLElement} */
export function paperRow({ open, literature }, paper) {
  const own = literature?.byKey.get(paper.key);
  const mark = own?.now.exclude ? badge("excluded", "bad") : own?.hint !== "unrelated" && badge(own?.hint);
  return element(
    "div",
    { className: "paper" },
    button("", () => open({ paper: paper.id }), paper.title),
    mark,
    details(paper),
  );
}

/**
 * Papers that the reader can sort and decide on. `order` says how they come.
 * @type {(context: Context, papers: Paper[], order?: string) => Child}
 */
export function paperList(context, papers, order = context.model.order) {
  const { model, literature } = context;
  const held = `This page holds ${formatted(model.papers.length)} of the ${counted(model.total, "papers")}.`;
  const note =
    model.papers.length < model.total && quiet(`${held} For all of a node's, run: clustrum explain FOLDER NODE --all`);
  if (!papers.length) return note;
  const fit = (/** @type {Paper} */ paper) => literature?.byKey.get(paper.key)?.fit ?? 1;
  /** @type {typeof ORDERS} */
  const orders = literature ? { ...ORDERS, "Worst fit": (a, b) => fit(a) - fit(b) } : ORDERS;
  const first = order ? capitalised(order) : "As found";
  const options = [...new Set([first, ...Object.keys(orders)])].map((value) => element("option", { value }, value));
  const [sorter, list] = [element("select", { ariaLabel: "Sort the papers" }, options), element("div", {})];
  sorter.value = address.memory.lists?.papers?.order ?? first;
  const show = () => {
    const sorted = orders[sorter.value] ? papers.toSorted(orders[sorter.value]) : papers;
    fill(
      list,
      unfolding("papers", sorted, (paper) => paperRow(context, paper)),
    );
  };
  sorter.onchange = () => {
    remember("papers", { order: sorter.value });
    show();
  };
  show();
  const heading = element("h4", {}, counted(papers.length, "papers"));
  return [
    element("div", { className: "sorting" }, heading, papers.length > 1 && sorter),
    decideOnPapers(context, papers),
    list,
    note,
  ];
}

/**
 * A field in which to name another term, to see the papers that the two share.
 * @template {{name: string}} Item
 * @param {string} noun
 * @param {Item[]} others
 * @param {(other: Item) => void} choose
 */
export function together(noun, others, choose) {
  const choices = element("datalist", { id: "others" });
  const field = element("input", { type: "text", required: true, autocomplete: "off" });
  field.setAttribute("list", choices.id);
  field.onfocus = () =>
    choices.firstChild ||
    fill(
      choices,
      others.map(({ name }) => element("option", { value: name })),
    );
  field.oninput = () => field.setCustomValidity("");
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = field.value.trim().toLowerCase();
    const other =
      others.find(({ name }) => name.toLowerCase() === typed) ??
      others.find(({ name }) => name.toLowerCase().includes(typed));
    if (other) return choose(other);
    field.setCustomValidity(`None of the ${noun} here has that name.`);
    field.reportValidity();
  };
  const label = element("label", {}, element("span", {}, "Papers shared with"), field);
  return element(
    "form",
    { onsubmit, className: "on-screen" },
    label,
    choices,
    element("button", { className: "action" }, "Show"),
  );
}
