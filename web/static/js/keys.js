// Single-key shortcuts. They can be turned off, as they get in the way of speech input.

import { compose } from "./composer.js";
import { $, recall, remember } from "./dom.js";
import { firstOnScreen, goTo, href, places } from "./place.js";
import { isOnScreen } from "./steady.js";

export function start(views) {
  const shortcuts = {
    ...Object.fromEntries(views.map((view) => [view.key, () => location.assign(href(view.name))])),
    c: () => compose(),
    j: () => step(1),
    k: () => step(-1),
    r: () => press(".reply"),
    a: () => press(".reply-all"),
    o: () => press(".to-thread, h2 a, h3 a"),
    n: () => $("news").hidden || $("news").click(),
    d: () => $("drafts").click(),
    u: () => [...document.querySelectorAll(".undo")].at(-1)?.click(),
    "/": search,
    "?": () => $("shortcuts").showModal(),
  };
  $("keys").onclick = shortcuts["?"];
  $("shortcuts-close").onclick = () => $("shortcuts").close();
  $("single-keys").checked = recall("single-keys") ?? true;
  $("single-keys").onchange = ({ target }) => remember("single-keys", target.checked);
  addEventListener("keydown", (event) => {
    const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("form, dialog, input, select, textarea");
    if (!busy && $("single-keys").checked && shortcuts[event.key]) {
      event.preventDefault();
      shortcuts[event.key]();
    }
  });
}

const inFocus = () => document.activeElement.closest("[data-place]");

const press = (control) => inFocus()?.querySelector(control)?.click();

// From the letter in focus; or, if the reader has scrolled away from it, to the first on the screen.
function step(by) {
  const all = places();
  const from = inFocus();
  goTo(from && isOnScreen(from) ? all[all.indexOf(from) + by] : firstOnScreen());
}

// The view's own box, or else that of All traffic.
function search() {
  const box = [...$("main").querySelectorAll("[type=search]")].find((each) => each.offsetParent);
  if (box) return box.focus();
  addEventListener("hashchange", () => $("filters").elements.q.focus(), { once: true });
  location.assign(href("all"));
}
