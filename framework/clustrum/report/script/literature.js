// A corpus's themes, people, places, keywords and works, which literature.py wrote, and the reader's steps on them.

import { modelOf, RUNS, rowsOf } from "./model.js";

const LEFT_OUT = "#b4bcc855";

export class Literature {
  /** By their numbers. One that the reader makes gets the next. @type {Map<number, Theme>} */
  themes = new Map();
  /** @type {RuleRow[]} */
  joins = [];
  next = 0;
  /** For each computed theme, the one that has taken it in. @type {Map<number, Theme>} */
  heirs = new Map();
  /** Steps that were made on another run's page, and name a theme that this one lacks. @type {Set<Step>} */
  idle = new Set();

  /** @param {LiteratureData} data */
  constructor(data) {
    this.id = data.id;
    this.model = modelOf(RUNS[0]);
    const papers = new Map(this.model.papers.map((paper) => [paper.key, paper]));
    /** @type {Row[]} */
    this.rows = rowsOf(data.rows).map((row) => ({
      ...row,
      paper: papers.get(row.key),
      terms: [],
      now: { exclude: null },
    }));
    // An id may stand twice, if a row of the decisions fits no record. The first is the paper's.
    this.byKey = new Map(this.rows.toReversed().map((row) => [row.key, row]));
    /** @type {Term[]} */
    this.terms = rowsOf(data.terms).map((term) => ({ ...term, rows: term.places.map((place) => this.rows[place]) }));
    for (const term of this.terms) for (const row of term.rows) row.terms.push(term);
    this.byName = new Map(this.terms.map((term) => [`${term.kind} ${term.name}`, term]));
    this.subthemes = rowsOf(data.subthemes);
    this.rules = rowsOf(data.rules);
    this.doubtful = rowsOf(data.doubtful);
    const { clusters, nodes, drawn, regions } = this.model;
    this.computed = {
      themes: rowsOf(data.themes),
      clusters: new Map(clusters),
      numbers: new Map([...nodes, ...drawn].map((node) => [node, node.cluster.cluster])),
      regions,
    };
    this.take([]);
  }

  /** One that has lost all its papers has given up its name. @param {string} name */
  themeNamed(name) {
    const namesakes = [...this.themes.values()].filter((theme) => theme.name.toLowerCase() === name.toLowerCase());
    return namesakes.find((theme) => this.rows.some(({ basis, now }) => basis && !now.exclude && now.theme === theme));
  }

  /** @param {Paper[]} papers */
  rowsOf(papers) {
    return papers.flatMap((paper) => this.byKey.get(paper.key) ?? []);
  }

  /** Start from what was computed, take these steps, and show the outcome on the map. @param {Step[]} steps */
  take(steps) {
    this.themes.clear();
    this.joins = [];
    for (const computed of this.computed.themes) {
      const cluster = this.computed.clusters.get(computed.theme) ?? {
        cluster: computed.theme,
        colour: LEFT_OUT,
        size: 0,
      };
      this.themes.set(computed.theme, {
        ...cluster,
        name: computed.name,
        computed,
        members: [],
        rows: [],
        isChanged: false,
      });
    }
    const byName = new Map([...this.themes.values()].map((theme) => [theme.name, theme]));
    for (const row of this.rows) {
      row.now = { theme: byName.get(row.theme ?? ""), exclude: row.exclude };
    }
    this.next = this.model.clusterCount;
    this.heirs = new Map(this.themes);
    this.idle.clear();
    for (const step of steps) this.takeOne(step);
    // A row with no basis is of a paper that this run lacks. It follows its theme's name, but does not count.
    for (const row of this.rows) if (row.basis && !row.now.exclude) row.now.theme?.rows.push(row);
    for (const [number, theme] of this.themes) {
      theme.isChanged ||= theme.rows.length !== theme.size;
      theme.size = theme.rows.length;
      if (!theme.size) this.themes.delete(number);
    }
    this.showOnMap();
  }

  /** @param {Step} step */
  takeOne(step) {
    const { heirs } = this;
    if (step.kind === "anew") return;
    if (step.kind === "join") {
      this.joins.push({ label: step.label, replacement: step.replacement, paper: null });
    } else if (step.kind === "rename") {
      const [from, to] = [this.themeNamed(step.from), this.themeNamed(step.to)];
      if (!from) {
        this.idle.add(step);
        return;
      }
      if (!to || to === from) {
        from.name = step.to;
        return;
      }
      for (const row of this.rows) if (row.now.theme === from) row.now.theme = to;
      for (const [number, heir] of heirs) if (heir === from) heirs.set(number, to);
      this.themes.delete(from.cluster);
    } else {
      const to = step.kind === "move" && step.to ? (this.themeNamed(step.to) ?? this.newTheme(step.to)) : undefined;
      if (to) to.isChanged = true;
      for (const { now } of step.keys.flatMap((key) => this.byKey.get(key) ?? [])) {
        if (step.kind === "move") now.theme = to;
        now.exclude = step.kind === "exclude" ? step.reason : null;
      }
      const spared = step.kind === "exclude" ? (step.spared ?? []) : [];
      for (const { now } of spared.flatMap((key) => this.byKey.get(key) ?? [])) now.theme = undefined;
    }
  }

  /** @type {(name: string) => Theme} */
  newTheme(name) {
    const [cluster, { palette }] = [this.next++, this.model];
    const used = new Set([...this.themes.values()].map((theme) => theme.colour));
    const colour = SPARE.find((each) => !used.has(each)) ?? palette[cluster % palette.length];
    const theme = { cluster, name, colour, size: 0, members: [], rows: [], isChanged: true };
    this.themes.set(cluster, theme);
    return theme;
  }

  showOnMap() {
    const { model, computed, heirs } = this;
    /** @type {Cluster} */
    const none = { cluster: -1, name: "", size: 0, colour: LEFT_OUT, members: [] };
    for (const [node, number] of computed.numbers) {
      const now = this.rowsOf(node.papers)[0]?.now ?? { theme: heirs.get(number), exclude: null };
      node.cluster = (!now.exclude && now.theme?.size && now.theme) || none;
      if (node.name) node.cluster.members.push(node);
    }
    model.clusters = new Map([...this.themes].sort(([, a], [, b]) => b.size - a.size));
    model.regions = computed.regions.flatMap((region) => {
      const theme = this.themes.get(computed.numbers.get(region.node) ?? -1);
      const isRenamed = !region.depth && theme?.name !== theme?.computed?.name;
      return theme ? { ...region, name: isRenamed ? theme.name : region.name } : [];
    });
  }
}

// Unlike those of the usual palette.
const SPARE = ["#c2185b", "#00897b", "#5d4037", "#7cb342", "#512da8", "#f9a825"];

export function readLiterature() {
  const script = document.querySelector("script[data-literature]");
  return script ? new Literature(JSON.parse(script.textContent ?? "")) : undefined;
}
