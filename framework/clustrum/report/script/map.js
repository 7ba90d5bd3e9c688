// The zoomable map. Its nodes come in the order in which they earn a label; zooming in makes room for more.

import { isDrawn } from "./model.js";

/** @typedef {{x: number, y: number, halfWidth: number, halfHeight: number}} Box */
/** @typedef {Box & {node: Dot, text: string, font: string}} Label */

const MAX_LABELS = 160;
const LABEL_LENGTH = 36;
const MANY_DOTS = 5000;
const PADDING = 26;

export class ClusterMap {
  /** @type {Dot[]} */ nodes = [];
  /** @type {Model["edges"]} */ edges = [];
  /** @type {Region[]} */ regions = [];
  /** @type {Dot[]} */ framed = [];
  /** @type {Dot[]} */ rays = [];
  /** @type {Label[]} */ labels = [];
  /** @type {Set<Dot> | undefined} */ lit;
  /** @type {Dot | undefined} */ chosen;
  /** @type {Dot | undefined} */ hovered;
  /** @type {Camera | undefined} */ camera;
  view = { x: 0, y: 0, scale: 1 };
  wholeScale = 1;
  labelled = true;
  afar = false;
  ink = "";
  paper = "";
  request = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(camera: Camera) => void} onMove is called whenever the reader has moved the map
   */
  constructor(canvas, onMove) {
    this.canvas = canvas;
    this.onMove = onMove;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.font = getComputedStyle(canvas).fontFamily;
    new ResizeObserver(() => matchMedia("print").matches || this.frame(this.framed, this.camera)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** Unless `labelled`, the nodes' names show only close up. From afar the regions' do, and then their parts'.
   * @param {Model} model */
  load({ drawn, edges, labelled, regions }) {
    Object.assign(this, { nodes: drawn, edges, labelled, regions, hovered: undefined, labels: [] });
  }

  /** Dim all but `lit`, if it is given. `chosen` gets a ring, and a line to each of the others.
   * @param {GraphNode[]} [lit] @param {GraphNode} [chosen] @param {Camera} [camera] */
  highlight(lit, chosen, camera) {
    const onMap = lit?.filter(isDrawn);
    this.lit = onMap && new Set(onMap);
    this.chosen = onMap?.find((node) => node === chosen);
    this.rays = this.chosen && onMap ? onMap : [];
    this.frame(onMap?.length ? onMap : this.nodes, camera);
  }

  /** @param {Dot[]} nodes */
  fitting(nodes) {
    /** @param {"x" | "y"} axis @param {number} pixels */
    const span = (axis, pixels) => {
      const low = nodes.reduce((least, node) => Math.min(least, node[axis] - node.radius), Infinity);
      const high = nodes.reduce((most, node) => Math.max(most, node[axis] + node.radius), -Infinity);
      return { middle: (low + high) / 2, scale: Math.max(pixels, 1) / (high - low) };
    };
    const across = span("x", this.canvas.clientWidth * 0.92 - PADDING);
    const down = span("y", this.canvas.clientHeight - 2 * PADDING);
    return { x: across.middle, y: down.middle, scale: Math.min(across.scale, down.scale, 70) };
  }

  /** @param {Dot[]} nodes @param {Camera} [camera] */
  frame(nodes, camera) {
    Object.assign(this, { framed: nodes, camera });
    this.wholeScale = this.fitting(this.nodes).scale;
    this.view = this.fitting(nodes);
    this.view.scale = Math.min(this.view.scale, 3 * this.wholeScale);
    Object.assign(this.view, camera);
    this.redraw();
  }

  /** Zoom so that the point under (x, y) stays where it is. A factor of 0 shows the whole map.
   * @param {number} factor */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    if (!factor) this.frame(this.nodes);
    const view = this.view;
    const scale = Math.min(Math.max(view.scale * (factor || 1), this.wholeScale / 2), this.wholeScale * 60);
    const shift = 1 / view.scale - 1 / scale;
    view.x += (x - this.canvas.clientWidth / 2) * shift;
    view.y -= (y - this.canvas.clientHeight / 2) * shift;
    view.scale = scale;
    this.moved();
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.view.x -= right / this.view.scale;
    this.view.y += down / this.view.scale;
    this.moved();
  }

  moved() {
    this.camera = { ...this.view };
    this.onMove(this.camera);
    this.redraw();
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX: x, offsetY: y }) {
    const label = this.labels.find((box) => overlap(box, { x, y, halfWidth: 0, halfHeight: 0 }));
    /** @param {Dot} node */
    const gap = (node) => Math.sqrt((node.left - x) ** 2 + (node.top - y) ** 2) - node.size;
    const nearest = this.nodes.reduce((best, node) => (gap(node) < gap(best) ? node : best));
    return (this.afar ? undefined : label?.node) ?? (gap(nearest) < 6 ? nearest : undefined);
  }

  /** @param {Dot | undefined} node */
  hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.canvas.title = node?.caption ?? (node && node.name.length > LABEL_LENGTH ? node.name : "");
    this.canvas.style.cursor = node ? "pointer" : "";
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => matchMedia("print").matches || this.draw());
  }

  draw() {
    const { canvas, context, view } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!width) return; // its chapter is not in sight
    const density = document.documentElement.matches(".on-paper") ? 2400 / width : devicePixelRatio;
    canvas.width = width * density;
    canvas.height = height * density;
    context.scale(density, density);
    ({ color: this.ink, backgroundColor: this.paper } = getComputedStyle(canvas));
    const unit = Math.min(this.wholeScale, 22) * (view.scale / this.wholeScale) ** 0.55;
    for (const node of this.nodes) {
      node.left = width / 2 + (node.x - view.x) * view.scale;
      node.top = height / 2 - (node.y - view.y) * view.scale;
      node.size = Math.max(this.nodes.length > 2 * MANY_DOTS ? 0.7 : 1.2, node.radius * unit);
    }
    /** @param {Dot} node */
    const isLit = (node) => !this.lit || this.lit.has(node);
    const opacity = Math.min(0.55, 12 / Math.sqrt(this.edges.length));
    for (const { from, to, width } of this.edges) {
      const colour = from.colour === to.colour ? from.colour : "#aab3c099";
      this.line(from, to, colour, width * 1.3, isLit(from) && isLit(to) ? opacity : opacity / 5);
    }
    for (const node of this.rays)
      this.line(this.chosen ?? node, node, this.ink, 1.1, Math.min(0.55, 2 / Math.sqrt(this.rays.length)));
    const visible = this.nodes.filter(
      ({ left, top }) => left > -50 && left < width + 50 && top > -50 && top < height + 50,
    );
    if (visible.length > MANY_DOTS) this.drawDots(visible, isLit);
    else for (const node of [...visible].reverse()) this.drawNode(node, isLit(node));
    for (const node of [this.chosen, this.hovered]) if (node) this.drawNode(node, true, true);

    const zoom = view.scale / this.wholeScale;
    this.afar = !(this.labelled || (zoom > 4 && visible.length < 400) || (this.lit && this.lit.size < 30));
    const depth = +(zoom > 1.8 && this.regions.some((region) => region.depth));
    const regions = this.regions.filter((region) => region.depth === depth && isLit(region.node));
    const named = regions.map(({ node, name }) => ({ ...node, name, emphasis: 0.45, size: 6 }));
    this.drawLabels([
      ...(this.chosen ? [this.chosen] : []),
      ...(this.afar ? named : visible.filter((node) => node.name && isLit(node))),
    ]);
  }

  /** @param {Dot} node @param {boolean} lit */
  drawNode(node, lit, ringed = false) {
    const context = Object.assign(this.context, { globalAlpha: lit ? 1 : 0.16, fillStyle: node.colour });
    Object.assign(context, {
      strokeStyle: ringed ? this.ink : this.paper,
      lineWidth: ringed ? 2 : Math.min(1, node.size / 5),
    });
    context.beginPath();
    context.arc(node.left, node.top, ringed ? Math.max(node.size, 4) : node.size, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  /** Thousands of nodes are too small to show their shape, and squares are far quicker to draw.
   * @param {Dot[]} nodes @param {(node: Dot) => boolean} isLit */
  drawDots(nodes, isLit) {
    const { context } = this;
    for (const lit of [false, true]) {
      context.globalAlpha = lit ? 0.9 : 0.16;
      for (const [colour, own] of Map.groupBy(
        nodes.filter((node) => isLit(node) === lit),
        (node) => node.colour,
      )) {
        context.fillStyle = colour;
        for (const { left, top, size } of own)
          context.fillRect(left - 0.9 * size, top - 0.9 * size, 1.8 * size, 1.8 * size);
      }
    }
  }

  /** @type {(from: Dot, to: Dot, strokeStyle: string, lineWidth: number, globalAlpha: number) => void} */
  line(from, to, strokeStyle, lineWidth, globalAlpha) {
    const context = Object.assign(this.context, { strokeStyle, lineWidth, globalAlpha });
    context.beginPath();
    context.moveTo(from.left, from.top);
    context.lineTo(to.left, to.top);
    context.stroke();
  }

  /** @param {Dot[]} candidates */
  drawLabels(candidates) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const limit = Math.min(MAX_LABELS, (width * height) / (this.view.scale > 1.2 * this.wholeScale ? 8000 : 11500));
    /** @type {Box[]} */
    const taken = [{ x: 0, y: 0, halfWidth: 250, halfHeight: 42 }]; // the buttons
    const leading = candidates.slice(0, 2 * MAX_LABELS).map(dotOf);
    // A label should hide little, and least of all of another cluster, to which it would then seem to belong.
    /** @type {(label: Label, dot: ReturnType<typeof dotOf>) => number} */
    const cost = (label, dot) => dot.halfWidth ** 3 * (dot.cluster === label.node.cluster ? 1 : 5);
    /** @param {Label} label */
    const hidden = (label) => leading.reduce((sum, dot) => sum + (overlap(dot, label) ? cost(label, dot) : 0), 0);
    this.labels = [];
    for (const node of new Set(candidates)) {
      if (this.labels.length >= limit) break;
      if (node.left < 0 || node.left > width || node.top < 0 || node.top > height) continue;
      const dot = dotOf(node);
      if (taken.some((box) => overlap(box, { ...dot, halfWidth: 0, halfHeight: 0 }))) continue;
      const free = this.placesFor(node).filter((place) => !taken.some((box) => overlap(box, place)));
      const [label] = free.sort((a, b) => hidden(a) - hidden(b));
      if (!label) continue;
      taken.push(label, dot);
      this.labels.push(label);
    }
    const unlabelled = this.hovered?.name && !this.labels.some((label) => label.node === this.hovered);
    for (const label of this.labels) this.write(label, this.afar);
    if (this.hovered && unlabelled) this.write(this.placesFor(this.hovered)[0], true);
  }

  /** The boxes below, above, to the right and to the left of a node that its label could take.
   * @type {(node: Dot) => Label[]} */
  placesFor(node) {
    const width = this.canvas.clientWidth;
    const { emphasis } = node;
    const size = Math.round(11.5 + emphasis * (width < 500 ? 1 : 5));
    const font = `${emphasis > 0.55 ? 600 : 400} ${size}px ${this.font}`;
    const text = abbreviated(node.name);
    const halfWidth = Object.assign(this.context, { font }).measureText(text).width / 2 + 3;
    const halfHeight = size * 0.62;
    const sides = [
      [0, 1],
      [0, -1],
      [1, 0],
      [-1, 0],
    ];
    return sides.map(([across, down]) => {
      const x = Math.min(Math.max(node.left + across * (halfWidth + node.size), halfWidth), width - halfWidth);
      return { node, text, font, halfWidth, halfHeight, x, y: node.top + down * (halfHeight + node.size) };
    });
  }

  /** @param {Label} label @param {boolean} backed */
  write({ text, font, x, y, halfWidth, halfHeight }, backed) {
    const context = Object.assign(this.context, { font, textAlign: "center", textBaseline: "middle", globalAlpha: 1 });
    Object.assign(context, { fillStyle: this.paper, strokeStyle: this.paper, lineWidth: 4, lineJoin: "round" });
    if (backed) context.fillRect(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight);
    context.strokeText(text, x, y);
    context.fillStyle = this.ink;
    context.fillText(text, x, y);
  }
}

/** Long names often differ only at their ends, as references to one journal do, so the last words stay.
 * @param {string} name */
function abbreviated(name) {
  if (name.length <= LABEL_LENGTH) return name;
  const end = name.slice(-12).replace(/^\S*\s/, " ");
  return `${name.slice(0, LABEL_LENGTH - end.length - 1).trimEnd()}…${end}`;
}

/** @param {Dot} node */
function dotOf(node) {
  return { x: node.left, y: node.top, halfWidth: node.size * 0.8, halfHeight: node.size * 0.8, cluster: node.cluster };
}

/** @type {(a: Box, b: Box) => boolean} */
function overlap(a, b) {
  return Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth && Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight;
}
