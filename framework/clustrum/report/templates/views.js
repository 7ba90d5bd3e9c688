// What the panel beside the map says of a search, a cluster, a node, a link or a paper.
// A view is {content, lit, chosen}: the panel's elements, the nodes that stand out on the map, and one to ring.

// A heading and the first items of a list, with a button for more.
function listing(heading, items, toElement, first = 10) {
  if (!items.length) return [];
  const list = element("div", {}, items.slice(0, first).map(toElement));
  const label = () => {
    const left = items.length - list.childElementCount;
    Object.assign(more, { hidden: !left, textContent: left > 200 ? `Show 200 of ${formatted(left)} more` : `Show ${left} more` });
    more.dataset.printed = `And ${formatted(left)} more.`;
  };
  const more = button("more", () => {
    const added = items.slice(list.childElementCount, list.childElementCount + 200).map(toElement);
    list.append(...added);
    (added[0].querySelector("button") ?? added[0]).focus();
    label();
  });
  label();
  return [element("h4", {}, heading), list, more];
}

const gradeOf = ({ grade, tone }) => grade && element("span", { className: `badge ${tone}` }, grade);

class Views {
  // `open` is given the place, such as {node: 12}, that a row leads to.
  constructor(model, open) {
    Object.assign(this, model, { open });
  }

  at(place) {
    const [node, other, paper] = [this.nodes[+place.node], this.nodes[+place.link], this.papers[+place.paper]];
    if (node) return node.links.has(other) ? this.ofLink(node, other) : this.ofNode(node);
    if (paper) return this.areNodes && paper.nodes.length ? this.ofNode(paper.nodes[0]) : this.ofPaper(paper);
    if (Object.hasOwn(this.findings, place.finding)) return this.ofFinding(this.findings[place.finding]);
    if (this.clusters.has(+place.cluster)) return this.ofCluster(this.clusters.get(+place.cluster));
    return place.search?.trim() ? this.ofSearch(place.search.trim()) : this.ofAll();
  }

  ofAll() {
    const all = [...this.clusters.values()];
    const [groups, singles] = [all.filter(({ size }) => size > 1), all.filter(({ size }) => size === 1)];
    const some = singles.length ? " of two or more" : "";
    const content = [
      listing(counted(groups.length, "clusters") + some, groups, this.clusterRow, 40),
      listing(`${counted(singles.length, this.noun)} alone`, singles, ({ members }) => this.nodeRow(members[0]), 3),
      all.length < this.clusterCount && quiet(`This page lists ${formatted(all.length)} of the ${formatted(this.clusterCount)} clusters.`),
    ];
    return { content };
  }

  ofSearch(query) {
    const { nodes, papers } = search(this, query);
    const content = [
      listing(counted(nodes.length, this.noun), nodes, (node) => this.nodeRow(node)),
      !nodes.length && !papers.length && quiet(`Nothing matches “${query}”.`),
      this.paperList(papers, ""),
    ];
    return { content, lit: nodes.length && !this.areNodes ? nodes : [...nodes, ...papers.flatMap((paper) => paper.nodes)] };
  }

  ofFinding({ text, papers: places, total }) {
    const papers = places.map((place) => this.papers[place]);
    const content = [
      element("h3", { className: "finding" }, text),
      papers.length < total && quiet(`It rests on ${counted(total, "papers")}.`),
      this.paperList(papers, ""),
    ];
    return { content, lit: papers.flatMap((paper) => paper.nodes) };
  }

  ofCluster(cluster) {
    const members = [...cluster.members].sort((a, b) => a.rank - b.rank);
    // A typical paper has many of the cluster's terms, and few others.
    const fit = (paper) => paper.nodes.filter((node) => node.cluster === cluster).length ** 1.5 / paper.nodes.length;
    const papers = this.papers.map((paper) => [paper, fit(paper)]).filter(([, value]) => value);
    papers.sort((a, b) => b[1] - a[1]);
    const content = [
      this.title(cluster.name, cluster, `Cluster ${cluster.cluster}`, counted(cluster.size, this.noun)),
      !members.some(isDrawn) && quiet("This cluster is not among those drawn."),
      listing(`Leading ${this.noun}`, members, (node) => this.nodeRow(node), 8),
      !this.areNodes && this.paperList(papers.map(([paper]) => paper), "most typical"),
    ];
    return { content, lit: members };
  }

  ofNode(node) {
    const { links, degree = 0, cluster } = node;
    const hasPapers = node.papers.length && !this.areNodes;
    const linkRow = ([other, weight]) => this.nodeRow(other, weight, hasPapers ? { node: node.id, link: other.id } : undefined);
    const facts = [node.caption, node.frequency && `in ${counted(node.frequency, "papers")}`];
    const [paper] = this.areNodes ? node.papers : [];
    const instead = cluster.members.some(isDrawn) ? " The map shows its cluster." : "";
    const part = links.size < degree ? `${formatted(links.size)} of ` : "";
    const content = [
      this.title(paper?.title ?? node.name, node, ...facts, node.reference && `reference label ${node.reference}`),
      paper && this.details(paper, Infinity),
      !isDrawn(node) && quiet(`It is not among the ${this.noun} drawn.${instead}`),
      element("h4", {}, "In cluster"),
      this.clusterRow(cluster),
      listing(`${part}${counted(degree, "links")}, the strongest first`, [...links], linkRow, 5),
      part && quiet(`For all its ${counted(degree, "links")}, run: clustrum explain FOLDER NODE --all`),
      !this.areNodes && this.paperList(node.papers),
    ];
    // The neighbours of a node that is not drawn may lie anywhere, and would be taken for it.
    return isDrawn(node) ? { content, lit: [node, ...links.keys()], chosen: node } : { content, lit: cluster.members };
  }

  ofLink(node, other) {
    const content = [
      this.title(`${node.name} + ${other.name}`, {}, `weight ${formatted(node.links.get(other))}`),
      this.nodeRow(node),
      this.nodeRow(other),
      this.paperList(node.papers.filter((paper) => paper.nodes.includes(other))),
    ];
    return { content, lit: [node, other], chosen: node };
  }

  ofPaper(paper) {
    const absent = this.areNodes ? "It is not among the nodes on this page." : `It has none of the ${this.noun} on this page.`;
    const content = [
      element("h3", {}, paper.title),
      this.details(paper, Infinity),
      !paper.nodes.length && quiet(absent),
      listing(`Its ${this.noun}`, paper.nodes, (node) => this.nodeRow(node)),
    ];
    return { content, lit: paper.nodes };
  }

  title(text, item, ...facts) {
    return [element("h3", {}, text), element("p", { className: "quiet" }, joined(...facts, item.remark), " ", gradeOf(item))];
  }

  row(cluster, label, figure, place) {
    const dot = element("i", { className: "dot" });
    dot.style.background = cluster.colour;
    const aside = figure != null && element("small", {}, formatted(figure));
    return button("row", () => this.open(place), dot, element("span", {}, label), aside);
  }

  clusterRow = (cluster) => {
    const label = [element("small", {}, `${cluster.cluster}: `), cluster.name, " ", gradeOf(cluster)];
    return this.row(cluster, label, cluster.size, { cluster: cluster.cluster });
  };

  nodeRow(node, figure = node.frequency, place = { node: node.id }) {
    return this.row(node.cluster, joined(node.name, node.caption), figure, place);
  }

  details({ authors, year, venue, cited, doi }, mostAuthors = 2) {
    const names = authors?.split("; ") ?? [];
    const href = doi && `https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`;
    const link = doi && element("a", { href, target: "_blank", rel: "noreferrer" }, "DOI");
    const facts = joined(names.length > mostAuthors ? `${names[0]} et al.` : authors, year, venue, cited && `cited ${formatted(cited)}×`);
    return element("small", { className: "details" }, facts, link && " · ", link);
  }

  paperList(papers, order = this.order) {
    const toElement = (paper) =>
      element("div", { className: "paper" }, button("", () => this.open({ paper: paper.id }), paper.title), this.details(paper));
    const heading = counted(papers.length, "papers") + (papers.length > 1 && order ? `, the ${order} first` : "");
    const held = `This page holds ${formatted(this.papers.length)} of the ${counted(this.total, "papers")}.`;
    const note = this.papers.length < this.total && quiet(`${held} For all of a node's, run: clustrum explain FOLDER NODE --all`);
    return [...listing(heading, papers, toElement), note];
  }
}
