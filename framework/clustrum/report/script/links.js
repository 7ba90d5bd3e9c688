// Making a link of each theme, paper, person, source, term or work that a sentence, a table or a figure names.

import { hashOf, linkTo } from "./address.js";
import { all, fill } from "./dom.js";
import { modelOf } from "./model.js";

/** @typedef {(name: string, isMarked: boolean) => Destination | undefined} Finder */

const STARTS = /(?<=^|[“(]|[;,|·)] |\b(?:by|are|is|and|with|the|often) )\S/g;
const ENDS = /$|(?=[”;,.)]| [(|·†]| (?:with|has|and) )/g;
const LONGEST = 300;
// Their cells hold our own words, such as "rising", which a keyword may also be.
const OUR_WORDS =
  /grade|trend|kind|field|step|figure|reason|basis|hint|quadrant|origin|fate|period|rule|change|group|ranking|decision|terms|evidence|parent/;
const OF_THEMES = /theme|trends|unrelated|group/;
const OF_WORDS = /words|burst|period/;
const OF_NAMES = /source|author|institution|countr|fields/;
const SVG = "http://www.w3.org/2000/svg";

/** A figure breaks names over lines, with or without a space. @param {string} name */
const keyOf = (name) => name.replace(/\s/g, "");

/** @type {(entries: [string, Destination][]) => Map<string, Destination>} */
const lookup = (entries) => new Map(entries.reverse().map(([name, place]) => [keyOf(name), place]));

export class Linker {
  /** @param {import("./literature.js").Literature | undefined} literature */
  constructor(literature) {
    const [terms, papers] = [literature?.terms ?? [], literature?.model.papers ?? []];
    this.papers = new Map(papers.map((paper) => [paper.key, paper.id]));
    this.titles = lookup(papers.map(({ title, id }) => [title, { paper: id }]));
    this.keywords = lookup(terms.filter(({ kind }) => kind === "keywords").map(({ name, id }) => [name, { term: id }]));
    this.names = lookup(terms.filter(({ kind }) => kind !== "keywords").map(({ name, id }) => [name, { term: id }]));
    /** @type {[string, Destination][]} */
    const themes = (literature?.computed.themes ?? []).map(({ name, theme }) => [name, { cluster: theme }]);
    /** @type {[string, Destination][]} */
    const parts = (literature?.subthemes ?? []).map(({ name, theme, subtheme }) => [
      name,
      { cluster: theme, part: subtheme },
    ]);
    this.themes = lookup([...themes, ...parts]);
    /** @type {WeakSet<Element>} */
    this.done = new WeakSet();
  }

  /** Link all that a section has. That of a network knows its own nodes and clusters best. @param {HTMLElement} section */
  link(section) {
    if (this.done.has(section)) return;
    this.done.add(section);
    const run = section.dataset.network;
    const { nodes, clusters, areNodes } = run ? modelOf(run) : { nodes: [], clusters: new Map(), areNodes: false };
    const own = lookup([
      ...(areNodes ? [] : nodes).map(
        ({ name, id }) => /** @type {[string, Destination]} */ ([name, { run, node: id }]),
      ),
      ...[...clusters.values()].map(
        ({ name, cluster }) => /** @type {[string, Destination]} */ ([name, { run, cluster }]),
      ),
    ]);
    /** Only a name in quotation marks, a cell or a figure is taken for a keyword, a title or a theme.
     * @type {(exhibit: string | undefined) => Finder} */
    const finder = (exhibit) => (name, isMarked) => {
      const about = exhibit ?? "";
      const likeliest = [
        ...(OF_THEMES.test(about) ? [this.themes] : []),
        ...(OF_WORDS.test(about) ? [this.keywords] : []),
        ...(OF_NAMES.test(about) ? [this.names] : []),
      ];
      const known = isMarked ? [own, ...likeliest, this.titles, this.names, this.keywords] : [own, this.names];
      return known.map((each) => each.get(keyOf(name))).find(Boolean);
    };
    for (const note of all("[data-note]", section)) {
      fill(note, linked(note.textContent ?? "", finder(note.dataset.note), false));
    }
    for (const figure of all("figure[id]", section)) {
      for (const table of figure.querySelectorAll("table")) linkCells(table, figure.id, finder, run);
      for (const image of figure.querySelectorAll("img")) this.linkFigure(image, finder(figure.id));
    }
  }

  /** An image takes no clicks, so a drawing takes its place. @param {HTMLImageElement} image @param {Finder} find */
  linkFigure(image, find) {
    const [kind, content] = image.src.split(",");
    if (!kind.includes("svg")) return;
    const source = new TextDecoder().decode(Uint8Array.from(atob(content), (sign) => sign.charCodeAt(0)));
    const drawing = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    let count = 0;
    for (const label of all("g:has(> text)", drawing)) {
      const text = all("text", label)
        .map((line) => line.textContent)
        .join(" ");
      const paper = this.papers.get(label.id.replace(/^paper /, ""));
      const place = paper === undefined ? find(text.replace(/^\(\w+\) | †$/g, ""), true) : { paper };
      if (!place || /^[\d.,%]+$/.test(text)) continue;
      const link = document.createElementNS(SVG, "a");
      link.setAttribute("href", hashOf({ section: "map", ...place }));
      link.classList.add("subject");
      link.append(...label.childNodes);
      label.append(link);
      count++;
    }
    if (!count) return;
    for (const part of all("style, script, metadata, foreignObject", drawing)) part.remove();
    for (const group of all("g[id]", drawing)) group.removeAttribute("id");
    drawing.setAttribute("role", "group");
    drawing.setAttribute("aria-label", image.alt);
    image.replaceWith(drawing);
  }
}

/** @type {(table: HTMLTableElement, exhibit: string, finder: (about: string) => Finder, run?: string) => void} */
function linkCells(table, exhibit, finder, run) {
  const [header, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells])) {
    const [text, column] = [cell.textContent?.trim(), header.cells[cell.cellIndex]?.textContent ?? ""];
    if (!text || cell.firstElementChild || cell.matches(".number")) continue;
    if (cell.matches(".cluster")) fill(cell, run ? linkTo({ run, cluster: text }, text) : text);
    else if (!OUR_WORDS.test(column)) fill(cell, linked(text, finder(OF_NAMES.test(column) ? column : exhibit), true));
  }
}

/** Return a text in pieces, with a link for the longest name at each place where one may start.
 * @type {(text: string, find: Finder, isCell: boolean) => Child[]} */
function linked(text, find, isCell) {
  const ends = [...text.matchAll(ENDS)].map((match) => match.index).reverse();
  /** @type {Child[]} */
  const pieces = [];
  let done = 0;
  for (const { index: start } of text.matchAll(STARTS)) {
    const isQuoted = text[start - 1] === "“";
    // A part of a title or of a theme's name is no name of its own.
    const isWithin = text.lastIndexOf("“", start) > text.lastIndexOf("”", start) && !isQuoted;
    const isItem = isCell && (!start || /[;|·] $/.test(text.slice(0, start)));
    if (start < done || isWithin || (isCell && !isItem)) continue;
    for (const end of ends.filter((each) => each > start && each < start + LONGEST)) {
      const isWhole = isQuoted ? text[end] === "”" : !isCell || /^(?:$|;| [(|·])/.test(text.slice(end));
      const place = isWhole && find(text.slice(start, end), isQuoted || isItem);
      if (!place) continue;
      pieces.push(text.slice(done, start), linkTo(place, text.slice(start, end)));
      done = end;
      break;
    }
  }
  return [...pieces, text.slice(done)];
}
