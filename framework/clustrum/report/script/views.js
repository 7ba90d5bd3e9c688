// What the panel beside a map says of a search, a cluster, a node, a link or a paper.

import { linkTo } from "./address.js";
import { counted, element, formatted, quiet } from "./dom.js";
import { clusterRow, listing, nodeRow, paperList, title, together } from "./lists.js";
import { isDrawn } from "./model.js";
import { search } from "./search.js";
import { aboutPaper, KINDS, sharedView, termRow, termView, themeView } from "./subjects.js";

/** @type {(context: Context, place: Place) => View} */
export function viewAt(context, place) {
  const { model, literature } = context;
  const number = (/** @type {string} */ key) => Number(place[key] ?? Number.NaN);
  const [node, other, paper] = [
    model.nodes[number("node")],
    model.nodes[number("link")],
    model.papers[number("paper")],
  ];
  const [cluster, term] = [model.clusters.get(number("cluster")), literature?.terms[number("term")]];
  if (node) return other ? ofLink(context, node, other) : ofNode(context, node);
  if (paper) return model.areNodes && paper.nodes.length ? ofNode(context, paper.nodes[0]) : ofPaper(context, paper);
  const second = literature?.terms[number("with")] ?? literature?.themes.get(number("cluster"));
  if (term && literature) return second ? sharedView(context, term, second) : termView(context, literature, term);
  if (place.finding && Object.hasOwn(model.findings, place.finding))
    return ofFinding(context, model.findings[place.finding]);
  const theme =
    literature?.model === model &&
    literature.themes.get(literature.heirs.get(number("cluster"))?.cluster ?? number("cluster"));
  if (theme && literature) return themeView(context, literature, theme, place.part);
  if (cluster) return ofCluster(context, cluster);
  return place.search?.trim() ? ofSearch(context, place.search.trim()) : ofAll(context);
}

/** @type {(context: Context) => View} */
function ofAll(context) {
  const { clusters, clusterCount, noun } = context.model;
  const all = [...clusters.values()];
  if (context.literature?.model === context.model) {
    return { content: listing(counted(all.length, "themes"), all, (theme) => clusterRow(context, theme), 60) };
  }
  const [groups, singles] = [all.filter(({ size }) => size > 1), all.filter(({ size }) => size === 1)];
  const some = singles.length ? " of two or more" : "";
  const content = [
    listing(counted(groups.length, "clusters") + some, groups, (cluster) => clusterRow(context, cluster), 40),
    listing(`${counted(singles.length, noun)} alone`, singles, ({ members }) => nodeRow(context, members[0]), 3),
    all.length < clusterCount &&
      quiet(`This page lists ${formatted(all.length)} of the ${formatted(clusterCount)} clusters.`),
  ];
  return { content };
}

/** @type {(context: Context, node: GraphNode) => string[]} */
const variantsOf = ({ literature, model }, node) =>
  literature?.byName.get(`${model.noun} ${node.name}`)?.variants ?? node.variants;

/** @type {(context: Context, query: string) => View} */
function ofSearch(context, query) {
  const { model, literature } = context;
  const candidates = model.nodes.filter((node) => !(model.areNodes && node.papers.length));
  candidates.sort((a, b) => (b.frequency ?? 0) - (a.frequency ?? 0));
  const nodes = search(
    query,
    candidates,
    (node) => [node.name, ...variantsOf(context, node)],
    (node) => [node.caption],
  );
  /** @param {Paper} paper */
  const detailsOf = ({ authors, doi, year, key }) => {
    const row = literature?.byKey.get(key);
    return [
      authors,
      doi,
      year,
      row?.hint,
      ...(row?.terms.filter(({ kind }) => kind === "keywords").map(({ name }) => name) ?? []),
    ];
  };
  const papers = search(query, model.papers, (paper) => [paper.title], detailsOf);
  const isFirst = literature?.model === model;
  const themes = isFirst ? search(query, [...model.clusters.values()], (theme) => [theme.name]) : [];
  const terms = isFirst && literature ? search(query, literature.terms, (term) => [term.name, ...term.variants]) : [];
  const kinds = [...new Set(terms.map((term) => term.kind))].map((kind) => terms.filter((term) => term.kind === kind));
  const content = [
    listing(counted(themes.length, "themes"), themes, (theme) => clusterRow(context, theme), 5),
    listing(counted(nodes.length, model.noun), nodes, (node) => nodeRow(context, node)),
    kinds.map((own) => listing(counted(own.length, KINDS[own[0].kind]), own, (term) => termRow(context, term), 3)),
    !nodes.length && !papers.length && !themes.length && !terms.length && quiet(`Nothing matches “${query}”.`),
    paperList(context, papers, "best match"),
  ];
  return {
    content,
    lit: nodes.length && !model.areNodes ? nodes : [...nodes, ...papers.flatMap((paper) => paper.nodes)],
  };
}

/** @type {(context: Context, finding: MapData["findings"][string]) => View} */
function ofFinding(context, { text, papers: places, total }) {
  const papers = places.map((place) => context.model.papers[place]);
  const content = [
    element("h3", { className: "finding" }, text),
    papers.length < total && quiet(`It rests on ${counted(total, "papers")}.`),
    paperList(context, papers, ""),
  ];
  return { content, lit: papers.flatMap((paper) => paper.nodes) };
}

/** @type {(context: Context, cluster: Cluster) => View} */
function ofCluster(context, cluster) {
  const { model } = context;
  const members = cluster.members.toSorted((a, b) => a.rank - b.rank);
  /** A typical paper has many of the cluster's terms, and few others. @param {Paper} paper */
  const fit = ({ nodes }) => nodes.filter((node) => node.cluster === cluster).length ** 1.5 / nodes.length;
  const fitting = model.papers.map((paper) => ({ paper, fit: fit(paper) })).filter((each) => each.fit);
  const papers = fitting.sort((a, b) => b.fit - a.fit).map(({ paper }) => paper);
  const content = [
    title(cluster.name, cluster, `Cluster ${cluster.cluster}`, counted(cluster.size, model.noun)),
    !members.some(isDrawn) && quiet("This cluster is not among those drawn."),
    listing(`Leading ${model.noun}`, members, (node) => nodeRow(context, node), 8),
    paperList(context, papers, model.areNodes ? model.order : "most typical"),
  ];
  return { content, lit: members };
}

/** @type {(context: Context, node: GraphNode) => View} */
function ofNode(context, node) {
  const { model, literature } = context;
  const { links, degree = 0, cluster } = node;
  const hasPapers = node.papers.length > 0 && !model.areNodes;
  /** @param {[GraphNode, number]} link */
  const linkRow = ([other, weight]) =>
    nodeRow(context, other, weight, hasPapers ? { node: node.id, link: other.id } : undefined);
  const facts = [node.caption, node.frequency && `in ${counted(node.frequency, "papers")}`];
  const paper = model.areNodes ? node.papers.at(0) : undefined;
  const instead = cluster.members.some(isDrawn) ? " The map shows its cluster." : "";
  const part = links.size < degree ? `${formatted(links.size)} of ` : "";
  const [variants, term] = [variantsOf(context, node), literature?.byName.get(`${model.noun} ${node.name}`)];
  const isThemed = literature?.model === model;
  const content = [
    title(
      paper?.title ?? node.name,
      isThemed ? {} : node,
      ...facts,
      node.reference && `reference label ${node.reference}`,
    ),
    variants.length > 0 && !node.caption && quiet(`Also written: ${variants.join("; ")}`),
    term && element("p", {}, linkTo({ term: term.id }, "Its themes, years and company")),
    paper && aboutPaper(context, paper),
    !isDrawn(node) && quiet(`It is not among the ${model.noun} drawn.${instead}`),
    model.searchTerms.includes(node.name) &&
      quiet(
        "It has no links, since it is so common that it was taken for a search term: it would go with everything, and tell no subjects apart.",
      ),
    !isThemed && [element("h4", {}, "In cluster"), clusterRow(context, cluster)],
    listing(`${part}${counted(degree, "links")}, the strongest first`, [...links], linkRow, 5),
    model.likeText &&
      links.size > 0 &&
      quiet("A link means that the papers of two terms have like text. They need not share a paper."),
    part && !isThemed && quiet(`For all its ${counted(degree, "links")}, run: clustrum explain FOLDER NODE --all`),
    hasPapers && together(model.noun, model.nodes, (other) => context.open({ node: node.id, link: other.id })),
    !model.areNodes && paperList(context, node.papers),
  ];
  // The neighbours of a node that is not drawn may lie anywhere, and would be taken for it.
  return isDrawn(node) ? { content, lit: [node, ...links.keys()], chosen: node } : { content, lit: cluster.members };
}

/** @type {(context: Context, node: GraphNode, other: GraphNode) => View} */
function ofLink(context, node, other) {
  const weight = node.links.get(other) ?? other.links.get(node); // a page may hold only each node's strongest
  const papers = node.papers.filter((paper) => paper.nodes.includes(other));
  const { likeText, papers: held, total } = context.model;
  const none = `No paper ${held.length < total ? "on this page " : ""}has both.`;
  const content = [
    title(`${node.name} + ${other.name}`, {}, weight && `weight ${formatted(weight)}`),
    !papers.length && quiet(none),
    weight && likeText && quiet("They are linked because their papers have like text, whether or not they share any."),
    nodeRow(context, node),
    nodeRow(context, other),
    paperList(context, papers),
  ];
  // The map draws a line from the chosen node to each lit one.
  return { content, lit: [node, other], chosen: weight ? node : undefined };
}

/** @type {(context: Context, paper: Paper) => View} */
function ofPaper(context, paper) {
  const { areNodes, noun } = context.model;
  const absent = areNodes ? "It is not among the nodes on this page." : `It has none of the ${noun} on this page.`;
  const content = [
    element("h3", {}, paper.title),
    aboutPaper(context, paper),
    !paper.nodes.length && quiet(absent),
    listing(`Its ${noun}`, paper.nodes, (node) => nodeRow(context, node)),
  ];
  return { content, lit: paper.nodes };
}
