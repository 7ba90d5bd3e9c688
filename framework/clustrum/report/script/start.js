// The app's first page: files are sent as soon as they are dropped or chosen, and a run's progress is followed.

import { all, fill, one } from "./dom.js";
import { ask } from "./server.js";

const upload = one(document, "#upload", HTMLFormElement);
const chooser = one(upload, "input[type=file]", HTMLInputElement);

function send() {
  fill(one(upload, "[role=status]", HTMLElement), "Reading the files…");
  upload.submit();
}

chooser.onchange = send;
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer?.files.length) return;
  chooser.files = event.dataTransfer.files;
  send();
});

/** @param {HTMLElement} line */
async function follow(line) {
  try {
    /** @type {{status: string, step: string, page: string}} */
    const { status, step, page } = await ask(line.dataset.progress ?? "");
    if (status === "running") fill(line, step);
    else
      return location.replace(
        status === "finished" && location.search === "?wait" ? page : page.replace(/runs\/.*/, ""),
      );
  } catch (error) {
    fill(line, /** @type {Error} */ (error).message);
  }
  setTimeout(() => follow(line), 700);
}

all("[data-progress]").forEach(follow);
