// One run's lists, which explorer.py wrote, joined into objects that refer to each other.

import { all } from "./dom.js";

const scripts = new Map(all("script[data-of]").map((script) => [script.dataset.of ?? "", script]));
/** @type {Map<string, Model>} */
const models = new Map();

/** The folders of the runs whose maps the page has. */
export const RUNS = [...scripts.keys()];

/** @type {(run: string) => MapData} */
const dataOf = (run) => JSON.parse(scripts.get(run)?.textContent ?? "");

/**
 * @template {"papers" | "holdings" | "links"} Part
 * @param {MapData} data
 * @param {Part} part
 * @returns {Exclude<MapData[Part], string>}
 */
function shared(data, part) {
  const own = data[part];
  return typeof own === "string" ? shared(dataOf(own), part) : /** @type {Exclude<MapData[Part], string>} */ (own);
}

/**
 * Turn {name: [...], size: [...]} into [{id, name, size}, ...].
 * @template Fields
 * @param {Columns<Fields>} columns
 * @returns {(Fields & {id: number})[]}
 */
export function rowsOf(columns) {
  const lists = Object.entries(/** @type {Record<string, unknown[]>} */ (columns));
  const row = (/** @type {number} */ id) =>
    Object.fromEntries([["id", id], ...lists.map(([name, list]) => [name, list[id]])]);
  return lists[0][1].map((_, id) => row(id));
}

/** @param {string} run */
export function modelOf(run) {
  const model = models.get(run) ?? joinedUp(dataOf(run));
  models.set(run, model);
  return model;
}

/** @type {(data: MapData) => Model} */
function joinedUp(data) {
  const { map, palette, faint } = data;
  /** @type {Map<number, Cluster>} */
  const clusters = new Map();
  for (const row of rowsOf(data.clusters)) {
    const colour = row.size > 1 ? palette[row.cluster % palette.length] : faint;
    clusters.set(row.cluster, { ...row, colour, members: [] });
  }
  /** @type {(number: number) => Cluster} */
  const clusterOf = (number) => clusters.get(number) ?? { cluster: -1, name: "", size: 1, colour: faint, members: [] };
  const variants = new Map(Object.entries(data.variants));
  /** @type {(row: NodeRow & {id: number}) => GraphNode} */
  const nodeOf = (row) => ({
    ...row,
    cluster: clusterOf(row.cluster),
    papers: [],
    links: new Map(),
    variants: variants.get(row.name) ?? [],
  });
  const [nodes, links] = [rowsOf(data.nodes).map(nodeOf), shared(data, "links")];
  for (const node of nodes) {
    node.cluster.members.push(node);
    const own = links?.[node.id] ?? [];
    for (let at = 0; at < own.length; at += 2) node.links.set(nodes[own[at]], own[at + 1]);
  }
  const drawn = map.places.map(([x, y, radius], at) => {
    const node = nodes[map.nodes[at]] ?? nodeOf({ id: -1, name: "", rank: 0, cluster: map.clusters[at] });
    return Object.assign(node, { x, y, radius, emphasis: map.emphasis[at], colour: faint, left: 0, top: 0, size: 0 });
  });
  const [held, holdings] = [shared(data, "papers"), shared(data, "holdings") ?? []];
  const papers = (held ? rowsOf(held.columns) : []).map((row) => ({
    ...row,
    nodes: holdings[row.id].map((node) => nodes[node]),
  }));
  for (const paper of papers) for (const node of paper.nodes) node.papers.push(paper);
  const { noun, clusterCount, findings, likeText, searchTerms } = data;
  return {
    ...{ noun, clusterCount, findings, likeText, searchTerms, palette, clusters, nodes, drawn, papers },
    edges: map.edges.map(([from, to], at) => ({ from: drawn[from], to: drawn[to], width: map.widths[at] })),
    regions: map.regions.map(([at, name, depth]) => ({ node: drawn[at], name, depth })),
    labelled: map.labelled,
    measures: map.measures,
    areNodes: data.areNodes && papers.length > 0,
    order: held?.order ?? "",
    total: held?.total ?? 0,
  };
}

/** @param {GraphNode} node @returns {node is Dot} */
export function isDrawn(node) {
  return "x" in node;
}
