// Moving the map by mouse, touch and keys. onPick gets the node that was clicked, or undefined.

import { all } from "./dom.js";

/** @type {Record<string, [right: number, down: number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 0.625, 0: 0 };

/** @type {(map: import("./map.js").ClusterMap, onPick: (node?: Dot) => void) => void} */
export function listenToGestures(map, onPick) {
  const { canvas } = map;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let dragged = 0;
  canvas.onpointerdown = (event) => {
    pointers.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
    dragged = 0;
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerleave = () => map.hover(undefined);
  canvas.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return map.hover(map.nodeAt(event));
    pointers.set(event.pointerId, event);
    /** @type {(a: PointerEvent, b: PointerEvent) => number} */
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    dragged += apart(event, before);
    map.pan((event.clientX - before.clientX) / pointers.size, (event.clientY - before.clientY) / pointers.size);
    if (other) map.zoom((apart(event, other) + 1) / (apart(before, other) + 1));
  };
  canvas.onclick = (event) => {
    if (dragged < 5) onPick(map.nodeAt(event));
  };
  canvas.onwheel = (event) => {
    // Until the map is clicked, the wheel scrolls the page past it. A touchpad's pinch sets ctrlKey.
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    map.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 130), event.offsetX, event.offsetY);
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) map.pan(60 * ARROWS[event.key][0], 60 * ARROWS[event.key][1]);
    else if (event.key in ZOOM_KEYS) map.zoom(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  };
  for (const zoom of all(".zoom [data-zoom]")) zoom.onclick = () => map.zoom(Number(zoom.dataset.zoom));
}
