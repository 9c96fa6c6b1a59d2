// Where the reader is. The view is in the address, so Back, reloading and bookmarks work.
// How far down it they were is kept for each entry of the tab's history, by the element with `data-place` that they
// had before them: newer letters may have come above it since.

import { $, focusOn, recall, remember, rescueFocus } from "./dom.js";
import { isOnScreen } from "./steady.js";

let current = null;

export function here() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name: name || "mine", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const queryString = (query) => new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();

export const href = (name, query = {}) => `#/${name}?${queryString(query)}`.replace(/\?$/, "");

// A new object at each arrival. Its `mark` is where the reader left this entry, if they have been here.
export const visit = () => current;

export function arrive() {
  const entry = history.state?.entry ?? `place ${Math.random()}`;
  history.replaceState({ entry }, "");
  current = { entry, mark: recall(entry, "sessionStorage"), first: !current, settled: false };
  scrollTo(0, 0);
}

export const places = () => [...$("main").querySelectorAll("[data-place]")].filter((node) => node.offsetParent);

export const firstOnScreen = () => places().find((node) => node.getBoundingClientRect().bottom > innerHeight / 8);

export function goTo(node) {
  node?.scrollIntoView({ block: "start" });
  focusOn(node);
}

// Once the view of this visit is drawn: back to the mark, or else to the letter that the address names.
export async function settle(arrival) {
  await Promise.all(places().map((node) => node.ready));
  if (arrival !== current || arrival.settled) return;
  arrival.settled = true;
  const { mark, first } = arrival;
  const sought = mark ? mark.place : here().query.at;
  const node = sought && places().find(({ dataset, aliases }) => dataset.place === sought || aliases?.includes(sought));
  if (mark) scrollTo(0, node ? scrollY + node.getBoundingClientRect().top - mark.top : mark.y);
  else goTo(node);
  if (!first) rescueFocus(node || null);
}

function note() {
  if (!current?.settled) return;
  const inSight = places().filter(isOnScreen);
  const node = inSight.find((each) => each.contains(document.activeElement)) ?? (scrollY > 0 ? firstOnScreen() : null);
  const seqs = inSight.map(({ dataset }) => dataset.seq).join(" ");
  const mark = node && { place: node.dataset.place, top: node.getBoundingClientRect().top, seqs };
  remember(current.entry, { ...mark, y: scrollY }, "sessionStorage");
}

history.scrollRestoration = "manual";
for (const name of ["scroll", "click", "keydown", "pagehide"]) addEventListener(name, note, { capture: true, passive: true });
