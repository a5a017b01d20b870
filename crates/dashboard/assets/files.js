// Imports files that are dropped on any page, or picked.

import { find, on } from "./dom.js";
import { go, Note, post } from "./notes.js";

let queue = Promise.resolve();
let waiting = 0;

export function handleFiles() {
  const target = find("#drop", HTMLElement);
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    target.hidden = false;
  });
  target.addEventListener("dragleave", () => {
    target.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    take([...(event.dataTransfer?.files ?? [])]);
  });
  on("click", "[data-import]", () => find("#files", HTMLInputElement).click());
  on("change", "#files", () => {
    const picker = find("#files", HTMLInputElement);
    take([...(picker.files ?? [])]);
    picker.value = "";
  });
  addEventListener("beforeunload", (event) => {
    if (waiting > 0) event.preventDefault();
  });
}

/** @param {File[]} files */
function take(files) {
  for (const file of files) {
    const note = new Note();
    const query = new URLSearchParams({ name: file.name, saved: String(file.lastModified) });
    note.show({ kind: "progress", text: `${file.name} waits its turn`, share: null });
    waiting += 1;
    queue = queue.then(async () => {
      const ending = await post(`/import?${query}`, file, note);
      waiting -= 1;
      note.show(ending);
      // Leaving would lose what the user is typing, or what became of other files.
      const isUndisturbed =
        waiting === 0 && files.length === 1 && !document.activeElement?.matches("input, textarea");
      if (ending.kind === "done" && ending.go && isUndisturbed) go(ending.go, ending.text);
    });
  }
}
