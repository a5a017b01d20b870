// The notes in the corner, which say how an action is going and how it ended.

import { find, make } from "./dom.js";

/**
 * One line of an action's answer, as `actions.rs` writes it.
 * @typedef {{ kind: "progress", text: string, share: number | null }
 *   | { kind: "warning" | "failed", text: string }
 *   | { kind: "confirm", text: string, button: string, confirmed: string }
 *   | { kind: "done", text: string, go: string | null }} Line
 */

const SHOWN_MS = 5000;
const MOST = 4;

export class Note {
  #box = make("div");

  /** @param {Line} line */
  show(line) {
    const box = this.#box;
    if (!line.text || line.kind === "confirm") return box.remove();
    const close = make("button", "small quiet", "Close");
    close.addEventListener("click", () => box.remove());
    box.className = `note ${line.kind}`;
    box.replaceChildren(make("span", "", line.text));
    if (line.kind === "progress") {
      const bar = make("progress");
      bar.ariaLabel = line.text;
      if (line.share !== null) bar.value = line.share;
      box.append(bar);
    } else {
      box.append(close);
    }
    const notes = find("#notes", HTMLElement);
    if (!box.isConnected) notes.append(box);
    for (const old of [...notes.querySelectorAll(".done")].slice(0, -MOST)) old.remove();
    if (line.kind === "done") setTimeout(() => box.remove(), SHOWN_MS);
  }
}

/**
 * Posts, shows the progress in the note, and gives the line that ended it.
 * @param {string} address
 * @param {URLSearchParams | File} body
 * @param {Note} note
 * @returns {Promise<Line>}
 */
export function post(address, body, note) {
  // Unlike fetch, this reports how much of a file has been sent.
  const request = new XMLHttpRequest();
  /** @type {Line} */
  let ending = { kind: "failed", text: "Hearken did not answer. Is it still running?" };
  let read = 0;
  const take = () => {
    if (request.getResponseHeader("content-type") !== "application/x-ndjson") return;
    const end = request.responseText.lastIndexOf("\n") + 1;
    for (const text of request.responseText.slice(read, end).split("\n").filter(Boolean)) {
      /** @type {Line} */
      const line = JSON.parse(text);
      if (line.kind === "progress") note.show(line);
      else if (line.kind === "warning") new Note().show(line);
      else ending = line;
    }
    read = end;
  };
  if (body instanceof File) {
    request.upload.onprogress = ({ loaded, total }) =>
      note.show({ kind: "progress", text: `Reading ${body.name}`, share: total ? loaded / total : null });
  }
  return new Promise((resolve) => {
    request.onprogress = take;
    request.onloadend = () => {
      take();
      if (request.status === 401) ending.text = "This browser is signed out. Open the dashboard afresh.";
      if (request.status === 413) ending.text = request.responseText;
      resolve(ending);
    };
    request.open("POST", address);
    request.send(body);
  });
}

/**
 * Leaves for another page, which then shows the note.
 * @param {string} address
 * @param {string} text
 */
export function go(address, text) {
  sessionStorage.setItem("note", text);
  location.assign(address);
}

new Note().show({ kind: "done", text: sessionStorage.getItem("note") ?? "", go: null });
sessionStorage.removeItem("note");
