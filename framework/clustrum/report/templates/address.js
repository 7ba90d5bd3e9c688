// What the reader is looking at, kept in the browser's history, so that Back, a reload and a copied link all work.
// The address holds the place, as in #map&run=0003_mcl&node=12. Lesser things, such as the zoom, are its `memory`.

const address = {
  place: {},
  memory: {},

  read() {
    const entries = [...new URLSearchParams(location.hash.slice(1))];
    this.place = Object.fromEntries(entries.map(([key, value]) => (value ? [key, value] : ["section", key])));
    this.memory = history.state ?? {};
  },

  // Make `place` a new step in the history, or else the present one. `memory` is what it starts with.
  go(place, { replace = false, memory = {} } = {}) {
    this.write("replaceState");
    const { steps = 0, tables, colour } = this.memory;
    this.place = Object.fromEntries(Object.entries(place).filter(([, value]) => value != null && value !== ""));
    this.memory = { ...memory, tables, colour, steps: replace ? steps : steps + 1 };
    this.write(replace ? "replaceState" : "pushState");
  },

  remember(things) {
    Object.assign(this.memory, things);
    clearTimeout(this.pending); // a drag reports every frame, and browsers ration these writes
    this.pending = setTimeout(() => this.write("replaceState"), 150);
  },

  write(method) {
    clearTimeout(this.pending);
    const { section, ...rest } = this.place;
    const hash = [section, String(new URLSearchParams(rest))].filter(Boolean).join("&");
    try {
      history[method](this.memory, "", location.href.split("#")[0] + (hash && `#${hash}`));
    } catch {
      this.memory.steps = 0; // some frames have no history to write to; the page works without
    }
  },
};
