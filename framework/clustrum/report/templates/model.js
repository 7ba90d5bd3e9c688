// One run's lists, which explorer.py wrote, joined into objects that refer to each other.

// A part that is a name, and not data, is the same as in the run of that name.
function dataOf(run) {
  const script = [...document.querySelectorAll("script[data-of]")].find((each) => each.dataset.of === run);
  const data = JSON.parse(script.textContent);
  for (const part of ["papers", "holdings", "links"]) {
    if (typeof data[part] === "string") data[part] = dataOf(data[part])[part];
  }
  return data;
}

// Turn {name: [...], size: [...]} into [{id, name, size}, ...].
function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, id) => Object.fromEntries([["id", id], ...names.map((name) => [name, columns[name][id]])]));
}

function modelOf(run) {
  const data = dataOf(run);
  const clusters = new Map(rowsOf(data.clusters).map((cluster) => [cluster.cluster, cluster]));
  for (const [number, cluster] of clusters) {
    cluster.colour = cluster.size > 1 ? data.palette[number % data.palette.length] : data.faint;
    cluster.members = [];
  }
  const nodes = rowsOf(data.nodes);
  for (const node of nodes) {
    Object.assign(node, { cluster: clusters.get(node.cluster), papers: [], links: new Map() });
    node.cluster.members.push(node);
    const links = data.links?.[node.id] ?? [];
    for (let at = 0; at < links.length; at += 2) node.links.set(nodes[links[at]], links[at + 1]);
  }
  const { map } = data;
  const lone = { colour: data.faint };
  const drawn = map.places.map(([x, y, radius], at) => {
    const node = nodes[map.nodes[at]] ?? { name: "", cluster: clusters.get(map.clusters[at]) ?? lone }; // only a dot
    return Object.assign(node, { x, y, radius, emphasis: map.emphasis[at] });
  });
  const regions = map.regions.map(([at, name, depth]) => ({ node: drawn[at], name, depth }));
  const edges = map.edges.map(([from, to], at) => ({ from: drawn[from], to: drawn[to], width: map.widths[at] }));
  const papers = data.papers ? rowsOf(data.papers.columns) : [];
  for (const paper of papers) {
    paper.nodes = data.holdings[paper.id].map((node) => nodes[node]);
    for (const node of paper.nodes) node.papers.push(paper);
  }
  const { order, total = 0 } = data.papers ?? {};
  const { noun, clusterCount, findings } = data;
  const areNodes = data.areNodes && papers.length > 0;
  const { labelled, measures } = map;
  return { noun, clusterCount, clusters, nodes, drawn, edges, labelled, measures, regions, papers, areNodes, order, total, findings };
}

const isDrawn = (node) => "x" in node;
