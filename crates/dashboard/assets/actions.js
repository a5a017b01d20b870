// Sends forms without leaving the page.

import { find, on } from "./dom.js";
import { refresh } from "./live.js";
import { go, Note, post } from "./notes.js";

/** How long an action may take before it is said to be under way. */
const QUIET_MS = 400;
let hasUnsavedText = false;

export function handleForms() {
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement)) return;
    // Read as attributes, because a field named "action" or "method" would hide the property.
    const attribute = (/** @type {string} */ name) =>
      submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
    if (attribute("method") !== "post") return;
    event.preventDefault();
    if (!submitter?.ariaDisabled) submit(form, submitter, attribute("action"));
  });
  document.addEventListener("click", (event) => {
    // By the second click of a double click, the next row may be under the pointer.
    const isButton = event.target instanceof Element && event.target.closest("form button");
    if (isButton && event.detail > 1) event.preventDefault();
  });
  on("change", "select[data-submit]", (choice) => choice.closest("form")?.requestSubmit());
  on("change", "[data-all]", (all) => {
    for (const box of document.querySelectorAll("input[form=bulk]")) {
      if (box instanceof HTMLInputElement) box.checked = all.matches(":checked");
    }
  });
  on("click", "[data-copy]", async (button) => {
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
    new Note().show({ kind: "done", text: "Copied.", go: null });
  });
  on("input", "[data-guard]", () => {
    hasUnsavedText = true;
  });
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedText) event.preventDefault();
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {string} address
 */
async function submit(form, button, address) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) fields.append(name, String(value));
  const note = new Note();
  const send = async () => {
    const slow = setTimeout(() => note.show({ kind: "progress", text: "Working", share: null }), QUIET_MS);
    const ending = await post(address, fields, note);
    clearTimeout(slow);
    note.show(ending);
    return ending;
  };
  if (button) button.ariaDisabled = "true";
  let ending = await send();
  if (ending.kind === "confirm" && (await isConfirmed(ending.text, ending.button))) {
    fields.set("confirmed", ending.confirmed);
    ending = await send();
  }
  if (button) button.ariaDisabled = null;
  if (ending.kind !== "done") return;

  if (form.matches("[data-guard]")) hasUnsavedText = false;
  if (ending.go) return go(ending.go, ending.text);
  if (form.matches(":popover-open")) form.hidePopover();
  if (form.matches("[data-reset], [popover], #bulk")) form.reset();
  refresh({ isWanted: true });
}

/**
 * @param {string} question
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
function isConfirmed(question, yes) {
  const dialog = find("#confirm", HTMLDialogElement);
  find("#confirm-text", HTMLElement).textContent = question;
  find("#confirm-yes", HTMLElement).textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}
