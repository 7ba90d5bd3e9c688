// Showing one chapter of a long page at a time.

import { hashOf } from "./address.js";
import { colourBy } from "./colours.js";
import { all } from "./dom.js";
import { Linker } from "./links.js";
import { ClusterMap } from "./map.js";
import { modelOf } from "./model.js";

export class Chapters {
  sections = all("main > section");

  /** @param {import("./literature.js").Literature | undefined} literature */
  constructor(literature) {
    this.linker = new Linker(literature);
    history.scrollRestoration = "manual"; // a hidden chapter has no place to scroll to
  }

  /** Show the section that holds the element with this id, or else the first. @param {string | undefined} id */
  show(id) {
    const shown = document.getElementById(id ?? "")?.closest("main > section") ?? this.sections[0];
    for (const section of this.sections) section.classList.toggle("away", section !== shown);
    for (const link of all("nav a[href^='#']")) {
      link.ariaCurrent = link.getAttribute("href") === `#${shown.id}` ? "page" : null;
      if (link.ariaCurrent && link.parentElement) link.parentElement.scrollLeft = link.offsetLeft - 100;
    }
    this.linker.link(/** @type {HTMLElement} */ (shown));
    for (const canvas of shown.querySelectorAll("canvas")) {
      if (!canvas.dataset.preview) continue;
      const [map, model] = [new ClusterMap(canvas, () => {}), modelOf(canvas.dataset.preview)];
      const run = canvas.dataset.preview;
      canvas.onpointermove = (event) => map.hover(map.nodeAt(event));
      canvas.onclick = (event) => {
        const node = map.nodeAt(event);
        location.hash = hashOf({ section: "map", run, node: node?.name ? node.id : null });
      };
      delete canvas.dataset.preview;
      colourBy(model, "cluster");
      map.load(model);
      map.highlight();
    }
  }
}
