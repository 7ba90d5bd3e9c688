// Starting the page, and the jumps between its parts.

import { address, placeOf } from "./address.js";
import { Chapters } from "./chapters.js";
import { Decisions } from "./decisions.js";
import { Desk } from "./desk.js";
import { all, element, focusOn, isShown, one } from "./dom.js";
import { Explorer } from "./explorer.js";
import { readLiterature } from "./literature.js";
import { listenToPrinting } from "./print.js";
import { IS_SERVED } from "./server.js";
import { Table } from "./tables.js";

address.read();
for (const [number, root] of all(".table:has(.sortable)").entries()) new Table(root, number);
const links = all("section[data-title]").map((section) =>
  element("a", { href: `#${section.id}` }, section.dataset.title),
);
one(document, "nav div", HTMLElement).append(...links);
for (const link of all(".evidence[href^='#exhibit-']")) {
  link.hidden = !document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
}
if (IS_SERVED) document.body.classList.add("served");

const literature = readLiterature();
const decisions = literature && new Decisions(literature);
const desk = decisions && new Desk(decisions);
const chapters = document.querySelector("main.chapters") ? new Chapters(literature) : undefined;
const explorer = all(".explorer").map((root) => new Explorer(root, { literature, decisions }, show))[0];
listenToPrinting(explorer?.map);

function show() {
  chapters?.show(address.place.section);
  explorer?.show();
}

/** @param {string | undefined} id */
function jumpTo(id) {
  const section = document.getElementById(id ?? "");
  if (!section) return;
  section.scrollIntoView();
  focusOn(all("h1, h2, h3", section).find(isShown) ?? section, { preventScroll: true });
}

// Back returns the keyboard to the control that was used, which is known by its place among those in sight.
const controls = () =>
  all("a, button, input, canvas").filter((control) => !control.closest(".pending") && isShown(control));

/** @param {Element | null} control */
const placeAmongControls = (control) => controls().indexOf(/** @type {HTMLElement} */ (control));

/** @param {MouseEvent} event */
function rememberControl(event) {
  const used = /** @type {Element} */ (event.target).closest("a, button") ?? document.activeElement;
  address.remember({ focus: placeAmongControls(used) });
}

addEventListener("click", rememberControl, { capture: true });

addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[href^='#'], [data-cluster]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // a sandboxed frame, such as MLflow's preview, may not follow even a link within its own page
  const cluster = link.getAttribute("data-cluster");
  const place = cluster
    ? { section: "map", run: address.place.run, cluster }
    : placeOf(link.getAttribute("href") ?? "");
  const isSubject = Object.keys(place).some((key) => !["section", "run"].includes(key));
  // Where all sections are in sight, a jump to one leaves the map as it is.
  if (chapters || Object.keys(place).length > 1) address.go(place);
  else address.go({ ...address.place, ...place }, { memory: { camera: address.memory.camera } });
  show();
  jumpTo(place.section);
  if (isSubject) {
    if (!chapters) explorer?.root.scrollIntoView({ block: "nearest" });
    explorer?.focus();
  }
});

addEventListener("popstate", () => {
  address.read();
  show();
  if (!history.state && address.place.section) return jumpTo(address.place.section); // an address that was typed
  const used = controls()[address.memory.focus ?? -1];
  if (used) used.focus({ preventScroll: Boolean(chapters) || !explorer?.panel.contains(used) });
  else if (explorer && isShown(explorer.root)) explorer.focus();
  if (chapters) scrollTo(0, address.memory.scroll ?? 0);
});

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input, select");
  if (event.key !== "/" || !explorer || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!isShown(explorer.root)) explorer.open({}, { focus: false });
  explorer.input.focus();
  explorer.input.select();
});

decisions?.addEventListener("change", () => {
  const [before, place] = [document.activeElement, placeAmongControls(document.activeElement)];
  const isInPanel = explorer?.panel.contains(before);
  desk?.show();
  explorer?.load(explorer.run ?? "");
  show();
  // What had the keyboard has been made anew.
  if (isInPanel) explorer?.focus();
  else if (!before?.isConnected)
    controls()
      .at(Math.min(place, controls().length - 1))
      ?.focus();
});

show();
// After a reload, the browser itself scrolls back to where the reader was, unless it shows one chapter at a time.
if (!history.state && location.hash) jumpTo(address.place.section ?? "map");
else if (chapters) scrollTo(0, address.memory.scroll ?? 0);
if (chapters) addEventListener("scrollend", () => address.remember({ scroll: scrollY }));
