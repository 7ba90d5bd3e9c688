// What the reader is looking at, kept in the browser's history, so that Back, a reload and a copied link all work.
// The address holds the place, as in #map&run=0003_mcl&node=12. Lesser things, such as the zoom, are its `memory`.

import { element } from "./dom.js";

/** @type {(hash: string) => Place} */
export function placeOf(hash) {
  const entries = [...new URLSearchParams(hash.slice(1))];
  return Object.fromEntries(entries.map(([key, value]) => (value ? [key, value] : ["section", key])));
}

/** @param {Destination} place */
export function hashOf({ section, ...rest }) {
  const given = Object.entries(rest).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([key, value]) => [key, `${value}`]));
  const hash = [section, `${query}`].filter(Boolean).join("&");
  return hash && `#${hash}`;
}

/** A link to something on a map, which is the first unless the place names its run.
 * @type {(place: Destination, ...children: Child[]) => HTMLAnchorElement} */
export const linkTo = (place, ...children) =>
  element("a", { href: hashOf({ section: "map", ...place }), className: "subject" }, children);

class Address {
  /** @type {Place} */
  place = {};
  /** @type {Memory} */
  memory = {};
  pending = 0;

  read() {
    clearTimeout(this.pending);
    this.place = placeOf(location.hash);
    this.memory = history.state ?? {};
  }

  /**
   * Make `place` a new step in the history, or else the present one. `memory` is what it starts with.
   * @param {Destination} place
   * @param {{replace?: boolean, memory?: Memory}} options
   */
  go(place, { replace = false, memory = {} } = {}) {
    this.memory.scroll = scrollY;
    this.write("replaceState");
    const { steps = 0, tables, colour } = this.memory;
    this.place = placeOf(hashOf(place));
    this.memory = { ...memory, tables, colour, steps: replace ? steps : steps + 1 };
    this.write(replace ? "replaceState" : "pushState");
  }

  /** @param {Memory} things */
  remember(things) {
    Object.assign(this.memory, things);
    clearTimeout(this.pending); // a drag reports every frame, and browsers ration these writes
    this.pending = setTimeout(() => this.write("replaceState"), 150);
  }

  /** @param {"replaceState" | "pushState"} method */
  write(method) {
    clearTimeout(this.pending);
    try {
      history[method](this.memory, "", location.href.split("#")[0] + hashOf(this.place));
    } catch {
      this.memory.steps = 0; // some frames have no history to write to; the page works without
    }
  }
}

export const address = new Address();
