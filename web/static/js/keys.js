// Single-key shortcuts. They can be turned off, as they get in the way of speech input.

import { compose } from "./composer.js";
import { $, recall, remember } from "./dom.js";
import { href } from "./place.js";

export function start(views) {
  const shortcuts = {
    ...Object.fromEntries(views.map((view) => [view.key, () => location.assign(href(view.name))])),
    c: () => compose(),
    j: () => step(1),
    k: () => step(-1),
    r: () => document.activeElement.closest(".letter")?.querySelector(".reply").click(),
    u: () => [...document.querySelectorAll(".undo")].at(-1)?.click(),
    "/": () => $("filters").elements.q.focus(),
    "?": () => $("shortcuts").showModal(),
  };
  $("keys").onclick = shortcuts["?"];
  $("shortcuts-close").onclick = () => $("shortcuts").close();
  $("single-keys").checked = recall("single-keys") ?? true;
  $("single-keys").onchange = ({ target }) => remember("single-keys", target.checked);
  addEventListener("keydown", (event) => {
    const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("form, dialog");
    if (!busy && $("single-keys").checked && shortcuts[event.key]) {
      event.preventDefault();
      shortcuts[event.key]();
    }
  });
}

function step(by) {
  const letters = [...document.querySelectorAll(".letter")];
  const at = letters.indexOf(document.activeElement.closest(".letter"));
  letters[at < 0 ? 0 : at + by]?.focus();
}
