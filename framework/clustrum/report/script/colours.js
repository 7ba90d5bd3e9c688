// Colouring the map's nodes by their clusters, or by a measure such as the year.

import { element } from "./dom.js";

// From dark blue through green to yellow, so that order shows in grey and to every eye.
const SCALE = ["#453781", "#3b528b", "#2f6c8e", "#25858e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#f2d81e"];

/** Set each drawn node's colour, and return the key to the colours. A few extreme values do not use up the scale.
 * @type {(model: Model, measure: string) => Child} */
export function colourBy(model, measure) {
  const values = model.measures[measure];
  if (!values) {
    for (const node of model.drawn) node.colour = node.cluster.colour;
    return [];
  }
  const known = values.filter((value) => value !== null).sort((a, b) => a - b);
  const [low, high] = [0.03, 0.97].map((share) => known[Math.floor(share * known.length)] ?? 0);
  const bent = measure.endsWith("citations") ? Math.log1p : Number;
  model.drawn.forEach((node, at) => {
    const share = (bent(values[at] ?? 0) - bent(low)) / (bent(high) - bent(low) || 1);
    const step = Math.round(Math.min(Math.max(share, 0), 1) * (SCALE.length - 1));
    node.colour = values[at] === null ? "#b4bcc8" : SCALE[step];
  });
  const bar = element("span", { className: "scale" });
  bar.style.background = `linear-gradient(to right, ${SCALE})`;
  return [`≤ ${low}`, bar, `≥ ${high}`];
}
