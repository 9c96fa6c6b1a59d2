// The page changes by itself, so: nothing moves under the reader, a click acts only on what was seen,
// and a deed is either asked about first or can be undone.

import { action } from "./api.js";
import { $, h, rescueFocus, slip } from "./dom.js";

const SETTLING = 500; // ms: sooner than this, a click was aimed at what stood there before
const NUDGE = 8; // pixels that a button may move and still be the one that was aimed at
const LANDMARKS = "article, li, tr, section";

let pointer = null;

// Runs `change`, then scrolls so that what is pointed at, in focus or being read is where it was on the screen.
export function keepPlace(change) {
  const marks = landmarks().map((node) => ({ node, top: node.getBoundingClientRect().top }));
  change();
  const mark = marks.find(({ node }) => node.isConnected && node.offsetParent);
  if (mark) scrollBy(0, mark.node.getBoundingClientRect().top - mark.top);
}

function landmarks() {
  const pointed = pointer && document.elementFromPoint(pointer.x, pointer.y);
  const attended = [pointed, document.activeElement].map((node) => node?.closest(LANDMARKS));
  const read = scrollY > 0 ? [...$("main").querySelectorAll(LANDMARKS)].filter((node) => !node.querySelector(LANDMARKS)) : [];
  return [...attended, ...read].filter((node) => $("main").contains(node ?? null) && isOnScreen(node));
}

export function isOnScreen(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// The items for `render(parent, …)`. While the pointer or the focus is in the list, those on show keep their
// order and new ones go last. The next drawing after it has left puts them in the order given.
export function keepOrder(parent, items, keyOf) {
  if (!parent.matches(":hover, :focus-within")) return items;
  const places = new Map([...parent.children].map((node, at) => [node.key, at]));
  const place = (item) => places.get(keyOf(item)) ?? places.size;
  return items.toSorted((one, other) => place(one) - place(other));
}

// A button that changes the office. `work` may be async, and its failure is shown. For a form's button, or any
// other that is built by hand, the attribute `data-deed` gives the same guard.
export const deed = (attributes, work, ...label) =>
  h("button", { class: "button", ...attributes, "data-deed": true, onclick: action(work) }, label);

// A dialog that lasts until it is closed, or the view is left. Resolves to the value that it was closed with.
export function showDialog(title, attributes, ...content) {
  const dialog = h("dialog", { class: "asking", "aria-label": title, ...attributes }, h("h2", { dir: "auto" }, title), content);
  document.body.appendChild(dialog).showModal();
  return new Promise((closed) => {
    dialog.onclose = () => {
      dialog.remove();
      rescueFocus();
      closed(dialog.returnValue);
    };
  });
}

export const closeWith = (value) => (event) => event.target.closest("dialog").close(value);

// Resolves to true if the person agrees. The question names what is at stake: "Withdraw “Ready?”, to api?"
export async function ask(question, verb, ...explanation) {
  const choices = h(
    "footer",
    {},
    h("button", { class: "button", "data-deed": true, autofocus: true, onclick: closeWith("no") }, "Cancel"),
    h("button", { class: "button primary", "data-deed": true, onclick: closeWith("yes") }, verb),
  );
  return (await showDialog(question, { role: "alertdialog" }, h("p", {}, explanation), choices)) === "yes";
}

// Says what was done, beside a button that calls `undo`. The key `u` presses the latest.
export function offerUndo(done, undo) {
  const takeBack = async () => {
    await undo();
    note.remove();
  };
  const note = slip(done, "undoable", deed({ class: "button undo", "aria-keyshortcuts": "u" }, takeBack, "Undo"));
}

// A deed's button rests for a moment whenever it has appeared or moved, unless the reader's scrolling moved it.
function surveyDeeds({ scrolled }) {
  const places = [...document.querySelectorAll("[data-deed]")].map((button) => [button, button.getBoundingClientRect()]);
  for (const [button, { x, y }] of places) {
    const stayed = button.stood && (scrolled || Math.hypot(x - button.stood.x, y - button.stood.y) < NUDGE);
    button.stood = { x, y };
    if (stayed) continue;
    button.ariaDisabled = "true";
    clearTimeout(button.resting);
    button.resting = setTimeout(() => (button.ariaDisabled = null), SETTLING);
  }
}

// `detail` counts the clicks of a double click. It is 0 for a key, which acts on the focus, wherever that has moved.
function refuseStrayClick(event) {
  const button = event.target.closest("[data-deed]");
  if (!button || event.detail === 0 || (event.detail === 1 && !button.ariaDisabled)) return;
  event.preventDefault();
  event.stopPropagation();
}

new MutationObserver(() => surveyDeeds({ scrolled: false })).observe(document.body, { childList: true, subtree: true });
addEventListener("scroll", () => surveyDeeds({ scrolled: true }), { capture: true, passive: true });
addEventListener("hashchange", () => document.querySelectorAll(".asking").forEach((dialog) => dialog.close()));
addEventListener("click", refuseStrayClick, { capture: true });
addEventListener("pointermove", ({ pointerType, x, y }) => (pointer = pointerType === "mouse" ? { x, y } : null));
document.documentElement.addEventListener("pointerleave", () => (pointer = null));
