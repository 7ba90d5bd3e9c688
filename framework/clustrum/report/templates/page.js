// Starting the page, and the jumps between its parts.

address.read();
document.querySelectorAll(".table:has(.sortable)").forEach((root, number) => new Table(root, number));
const explorer = document.querySelector(".explorer") && new Explorer(document.querySelector(".explorer"));
explorer?.show();
const previews = [...document.querySelectorAll("[data-preview]")].map((canvas) => {
  const [map, model] = [new ClusterMap(canvas), modelOf(canvas.dataset.preview)];
  colourBy(model, "cluster");
  map.load(model);
  map.highlight();
  return map;
});
listenToPrinting(explorer ? [explorer.map, ...previews] : []);

for (const section of document.querySelectorAll("section[data-title]")) {
  document.querySelector("nav div").append(element("a", { href: `#${section.id}` }, section.dataset.title));
}

function jumpTo(id) {
  const section = document.getElementById(id);
  if (!section) return;
  section.scrollIntoView();
  focusOn([...section.querySelectorAll("h1, h2, h3")].find((heading) => heading.offsetParent) ?? section, { preventScroll: true });
}

// Back returns the keyboard to the control that was used, which is known by its place among them all.
const controls = () => [...document.querySelectorAll("a, button, input, canvas")];
addEventListener("click", () => address.remember({ focus: controls().indexOf(document.activeElement) }), { capture: true });

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#'], [data-cluster]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // a sandboxed frame, such as MLflow's preview, may not follow even a link within its own page
  const { cluster, open, finding } = link.dataset;
  if (finding) explorer.open({ section: "map", run: null, finding }, { focus: false });
  else if (cluster || open) explorer.open({ section: "map", ...(cluster ? { cluster } : { run: open }) }, { focus: false });
  else address.go({ ...address.place, section: link.hash.slice(1) }, { memory: { camera: address.memory.camera } });
  jumpTo(address.place.section);
  if (cluster || finding) {
    explorer.root.scrollIntoView({ block: "nearest" });
    explorer.focus();
  }
});

addEventListener("popstate", () => {
  address.read();
  explorer?.show();
  if (!history.state && address.place.section) return jumpTo(address.place.section); // an address that was typed
  const used = controls()[address.memory.focus];
  if (used?.offsetParent) used.focus({ preventScroll: !explorer?.panel.contains(used) });
  else explorer?.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || !explorer || event.target === explorer.input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  explorer.root.scrollIntoView({ block: "nearest" });
  explorer.input.focus();
  explorer.input.select();
});

// After a reload, the browser itself scrolls back to where the reader was.
if (!history.state && location.hash) jumpTo(address.place.section ?? "map");
