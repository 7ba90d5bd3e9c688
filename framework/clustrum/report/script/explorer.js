// Keeping the map, the search box and the panel at the place that the address names.

import { address } from "./address.js";
import { colourBy } from "./colours.js";
import { all, button, element, fill, focusOn, isShown, one } from "./dom.js";
import { listenToGestures } from "./gestures.js";
import { ClusterMap } from "./map.js";
import { modelOf, RUNS } from "./model.js";
import { viewAt } from "./views.js";

export class Explorer {
  /** @type {string | undefined} */
  run;
  model = modelOf(RUNS[0]);

  /**
   * @param {HTMLElement} root
   * @param {Pick<Context, "literature" | "decisions">} corpus
   * @param {() => void} onMove is called when the explorer has changed the address
   */
  constructor(root, corpus, onMove) {
    this.root = root;
    this.corpus = corpus;
    this.onMove = onMove;
    this.panel = one(root, ".panel", HTMLElement);
    this.input = one(root, "input[type=search]", HTMLInputElement);
    this.colours = one(root, ".zoom select", HTMLSelectElement);
    this.map = new ClusterMap(one(root, "canvas", HTMLCanvasElement), (camera) => address.remember({ camera }));
    listenToGestures(this.map, (node) => {
      if (node) this.open(node.name ? { node: node.id } : { cluster: node.cluster.cluster }, { focus: false });
      else if (this.map.lit) this.open({}, { focus: false });
    });
    this.colours.onchange = () => {
      address.remember({ colour: this.colours.value });
      this.colour();
    };
    this.input.oninput = () => {
      // All the letters of one search are one step back.
      address.go({ run: address.place.run, search: this.input.value }, { replace: "search" in address.place });
      onMove();
      this.makeRoom();
      fill(one(root, "[role=status]", HTMLElement), this.panel.querySelector("h4, .quiet")?.textContent);
    };
    this.input.onkeydown = (event) => {
      const [first] = all(".row, .paper button", this.panel);
      if (!first || event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") first.click();
      else first.focus();
    };
    this.panel.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const controls = all("button, h3", this.panel).filter(isShown);
      const at = controls.indexOf(/** @type {HTMLElement} */ (event.target));
      if (!step || at < 0) return;
      event.preventDefault();
      (controls[Math.min(at + step, controls.length - 1)] ?? this.input).focus();
    };
  }

  /** Go to a place, which is in the same run unless it names another. @param {Destination} place */
  open(place, { focus = true } = {}) {
    address.go({ run: address.place.run, ...place });
    this.onMove();
    if (focus) this.focus();
  }

  /** Bring the view's heading into sight, and the keyboard to it. */
  focus() {
    focusOn(all("h3, h4", this.panel)[0] ?? this.input);
    this.makeRoom();
  }

  /** On a phone the map is above the view, and would leave it no room. */
  makeRoom() {
    if (matchMedia("(max-width: 800px)").matches && this.root.closest(".chapters")) this.input.scrollIntoView();
  }

  show() {
    const { place, memory } = address;
    const run = RUNS.find((each) => each === place.run) ?? RUNS[0];
    if (run !== this.run) this.load(run);
    if (this.input.value !== (place.search ?? "")) this.input.value = place.search ?? "";
    const { content, lit, chosen } = viewAt({ ...this.corpus, model: this.model, open: (to) => this.open(to) }, place);
    const back = lit && button("more back", () => (address.memory.steps ? history.back() : this.open({})), "← Back");
    fill(this.panel, element("div", {}, back, content));
    this.panel.scrollTop = 0;
    this.root.classList.toggle("on-subject", Boolean(lit) || run !== RUNS[0]);
    // A cluster's papers that are only dots stand out with it.
    const isWhole = "cluster" in place && !("part" in place || "term" in place);
    const dots = isWhole
      ? this.model.drawn.filter((node) => !node.name && `${node.cluster.cluster}` === place.cluster)
      : [];
    this.map.highlight(lit?.concat(dots), chosen, memory.camera);
  }

  colour() {
    fill(one(this.root, ".key", HTMLElement), colourBy(this.model, this.colours.value));
    this.map.redraw();
  }

  /** @param {string} run */
  load(run) {
    this.run = run;
    this.model = modelOf(run);
    const { model } = this;
    this.map.load(model);
    const isThemed = this.corpus.literature?.model === model;
    const choices = ["cluster", ...Object.keys(model.measures)];
    fill(
      this.colours,
      choices.map((value) =>
        element("option", { value }, `By ${isThemed ? value.replace("cluster", "theme") : value}`),
      ),
    );
    this.colours.hidden = choices.length < 2;
    this.colours.selectedIndex = Math.max(0, choices.indexOf(address.memory.colour ?? ""));
    this.colour();
    const others = isThemed ? ", themes and names" : model.papers.length && !model.areNodes ? " and papers" : "";
    this.input.placeholder = `Search ${model.noun}${others}`;
    for (const part of all("[data-run]")) part.hidden = part.dataset.run !== run;
    for (const link of all("[data-open]")) link.ariaCurrent = link.dataset.open === run ? "true" : null;
    for (const link of all("[data-run]:not([hidden]) [data-cluster]")) {
      const cluster = model.clusters.get(Number(link.dataset.cluster));
      link.toggleAttribute("disabled", !cluster);
      if (cluster) one(link, ".dot", HTMLElement).style.background = cluster.colour;
    }
  }
}
