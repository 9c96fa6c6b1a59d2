// Building the page. Text only ever becomes text nodes: the door's policy forbids parsing strings as HTML.

export const $ = (id) => document.getElementById(id);

const FOCUSABLE = "a[href], button, input, select, summary";
const MOST_SLIPS = 3;
const MOST_LISTED = 5;

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value || value === "") element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

// Makes `parent` show `items`, and leaves alone what has not changed, so that a live update costs
// nobody their focus, selection or half-typed name. A node with an `update` method is changed in place.
export function render(parent, items, keyOf, make) {
  const old = new Map([...parent.children].map((node) => [node.key, node]));
  const focused = document.activeElement;
  const focusedAt = [...parent.children].findIndex((node) => node.contains(focused));
  let refocus = focused;
  const nodes = items.map((item) => {
    const key = keyOf(item);
    const signature = JSON.stringify(item);
    let node = old.get(key);
    if (node?.signature === signature) return node;
    if (node?.update) node.update(item);
    else {
      const controls = (root) => [root, ...root.querySelectorAll(FOCUSABLE)];
      const at = node ? controls(node).indexOf(focused) : -1;
      node = make(item);
      if (at >= 0) refocus = controls(node)[at];
    }
    return Object.assign(node, { key, signature });
  });
  for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, at) => parent.children[at] === node || parent.insertBefore(node, parent.children[at]));
  if (document.activeElement === document.body && focused !== document.body) {
    // The item that took its place, and not that item's button: a second Enter must do nothing.
    const successor = nodes[Math.min(focusedAt, nodes.length - 1)];
    const isItem = successor && !successor.matches(FOCUSABLE);
    focusOn(refocus?.isConnected ? refocus : isItem ? successor : parent.closest("[tabindex]"));
  }
}

// The focus has nowhere to go back to if what opened a dialog has gone meanwhile.
export function rescueFocus(heir) {
  const isLost = document.activeElement === document.body || !document.activeElement.checkVisibility();
  if (isLost) focusOn(document.querySelector("dialog:modal") ?? heir ?? $("main"));
}

export function focusOn(node) {
  if (node && !node.matches(`${FOCUSABLE}, [tabindex]`)) node.tabIndex = -1;
  node?.focus({ preventScroll: true });
}

// One node, made anew only when `data` changes; none if there is no data.
export const renderOne = (parent, data, make) => render(parent, data ? [data] : [], () => "", make);

export function slip(text, kind = "", button = null) {
  const dismiss = h("button", { class: "quiet", "aria-label": "Dismiss", onclick: () => note.remove() }, "×");
  const note = h("div", { class: `slip ${kind}` }, h("p", {}, text), button, dismiss);
  const shown = [...$("slips").children];
  // Routine news gives way first, so that a burst of mail does not sweep a warning off.
  if (shown.length >= MOST_SLIPS) (shown.find((each) => !each.matches(".warning, .alarm, .undoable")) ?? shown[0]).remove();
  $("slips").append(note);
  if (document.querySelector("dialog:modal")) {
    $("slips").popover = "manual"; // the one way to stand above a dialog, if shown after it
    for (const isShown of [false, true]) $("slips").togglePopover(isShown);
  }
  setTimeout(() => note.remove(), kind ? 20_000 : 4_000);
  return note;
}

export const empty = (picture, title, ...words) =>
  h("div", { class: "empty" }, h("div", { class: "postmark" }, picture), h("h2", {}, title), words);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function listed(words) {
  const more = words.length - MOST_LISTED;
  return words.slice(0, MOST_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}${/[.?]$/.test(words) ? "" : "."}`;

export const clock = (at, seconds) =>
  new Date(at).toLocaleTimeString([], { timeStyle: seconds ? "medium" : "short", hourCycle: "h23" });

export function when(at, seconds) {
  const date = new Date(at);
  const today = new Date();
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString([], { day: "numeric", month: "short", year });
  return h("time", { datetime: at, title: date.toLocaleString() }, `${day}, ${clock(at, seconds)}`);
}

// Storage throws in some frames and when it is full; the page then works on without it.
export function recall(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
