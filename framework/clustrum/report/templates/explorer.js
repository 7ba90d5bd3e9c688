// Keeping the map, the search box and the panel at the place that the address names.

class Explorer {
  constructor(root) {
    Object.assign(this, { root, panel: root.querySelector(".panel"), input: root.querySelector("input") });
    this.runs = [...document.querySelectorAll("script[data-of]")].map((script) => script.dataset.of);
    this.map = new ClusterMap(root.querySelector("canvas"), (camera) => address.remember({ camera }));
    listenToGestures(this.map, (node) => {
      if (node) this.open(node.name ? { node: node.id } : { cluster: node.cluster.cluster }, { focus: false });
      else if (this.map.lit) this.open({}, { focus: false });
    });
    this.colours = root.querySelector("select");
    this.colours.onchange = () => {
      address.remember({ colour: this.colours.value });
      this.colour();
    };
    this.input.oninput = () => {
      // All the letters of one search are one step back.
      address.go({ run: address.place.run, search: this.input.value }, { replace: "search" in address.place });
      this.show();
      root.querySelector("[role=status]").textContent = this.panel.querySelector("h4, .quiet")?.textContent;
    };
    this.input.onkeydown = (event) => {
      const first = this.panel.querySelector(".row, .paper button");
      if (!first || event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") first.click();
      else first.focus();
    };
    this.panel.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const [controls, at] = [this.controls(), this.controls().indexOf(event.target)];
      (controls[Math.min(at + step, controls.length - 1)] ?? this.input).focus();
    };
  }

  controls() {
    return [...this.panel.querySelectorAll("button:not([hidden]), h3")];
  }

  // Go to a place, which is in the same run unless it names another.
  open(place, { focus = true } = {}) {
    address.go({ run: address.place.run, ...place });
    this.show();
    if (focus) this.focus({ preventScroll: true });
  }

  focus(options) {
    focusOn(this.panel.querySelector("h3, h4") ?? this.input, options);
  }

  show() {
    const { place, memory } = address;
    const run = this.runs.includes(place.run) ? place.run : this.runs[0];
    if (run !== this.run) this.load(run);
    if (this.input.value !== (place.search ?? "")) this.input.value = place.search ?? "";
    const { content, lit, chosen } = this.views.at(place);
    const back = lit && button("more back", () => (address.memory.steps ? history.back() : this.open({})), "← Back");
    this.panel.replaceChildren(element("div", {}, back, content.flat()));
    this.panel.scrollTop = 0;
    // A cluster's papers that are only dots stand out with it.
    const dots = "cluster" in place ? this.model.drawn.filter((node) => !node.name && node.cluster.cluster === +place.cluster) : [];
    this.map.highlight(lit?.concat(dots), chosen, memory.camera);
  }

  colour() {
    this.root.querySelector(".key").replaceChildren(...colourBy(this.model, this.colours.value));
    this.map.redraw();
  }

  load(run) {
    const model = modelOf(run);
    Object.assign(this, { run, model, views: new Views(model, (place) => this.open(place)) });
    this.map.load(model);
    const choices = ["cluster", ...Object.keys(model.measures)];
    this.colours.replaceChildren(...choices.map((value) => element("option", { value }, `By ${value}`)));
    Object.assign(this.colours, { hidden: choices.length < 2, selectedIndex: Math.max(0, choices.indexOf(address.memory.colour)) });
    this.colour();
    this.input.placeholder = `Search ${model.noun}${model.papers.length && !model.areNodes ? " and papers" : ""}`;
    for (const part of document.querySelectorAll("[data-run]")) part.hidden = part.dataset.run !== run;
    for (const link of document.querySelectorAll("[data-open]")) link.ariaCurrent = link.dataset.open === run || null;
    for (const link of document.querySelectorAll("[data-run]:not([hidden]) [data-cluster]")) {
      const cluster = model.clusters.get(+link.dataset.cluster);
      link.disabled = !cluster;
      if (cluster) link.firstChild.style.background = cluster.colour;
    }
  }
}
