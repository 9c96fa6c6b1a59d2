// My mail and All traffic: a sheet of letters, gathered into threads.

import { Unreachable, get } from "./api.js";
import { marker } from "./body.js";
import { wasPostedHere } from "./composer.js";
import { $, count, empty, focusOn, h, render, renderOne } from "./dom.js";
import { icon } from "./icons.js";
import { acknowledgeAll, isOpen, isOwed, keyOf, letterNode } from "./letter.js";
import { desk as currentDesk, refresh } from "./live.js";
import { announce, follower, hasRoomBelow, stateOf } from "./news.js";
import { here, href, places, queryString, visit } from "./place.js";
import { schedule } from "./reading.js";
import { deed, keepPlace } from "./steady.js";

const FILTERS = ["q", "peer", "state", "priority", "type"];
const LATEST = 3; // of a thread's letters, beside those that await the operator
const TYPING_PAUSE = 250;

export const mine = {
  name: "mine",
  key: "1",
  title: "My mail",
  tab: "Mail",
  icon: "letter",
  lede: "Reading an ordinary letter acknowledges it. Anything else waits for your click.",
  panel: "mail",
  badge: (desk) => desk.unread,
  show: (desk, query) => show("mine", desk, query),
};

export const traffic = {
  name: "all",
  key: "2",
  title: "All traffic",
  under: mine,
  lede: "Every letter in the office, as it moves. Looking marks nothing.",
  panel: "mail",
  badge: () => 0,
  show: (desk, query) => show("all", desk, query),
};

const form = $("filters");
const follow = follower($("threads"));
let typing = null;
let list = null; // what this visit has on show. No letter leaves it, and none is put in above another unasked.

const newList = (scope, query) => ({
  id: Math.random(),
  visit: visit(),
  scope,
  query,
  narrowed: FILTERS.some((name) => query[name]),
  letters: new Map(), // by key, with those that a thread leaves out
  threads: [], // each with the keys of the letters that it shows
  waiting: new Set(),
  before: null,
});

function show(scope, desk, query) {
  if (query.thread) return location.replace(href("conversations", { thread: query.thread }));
  showNames(desk, query);
  for (const link of $("scopes").children) link.ariaCurrent = link.hash === href(scope) ? "page" : null;
  if (list?.visit !== visit()) {
    for (const name of FILTERS) if (name !== "q" || !typing) form.elements[name].value = query[name] ?? "";
    if (!typing) for (const part of ["narrowed", "threads", "pager"]) $(part).replaceChildren();
    list = newList(scope, query);
  }
  schedule();
  return update(desk);
}

function update(desk) {
  const mine = list;
  const isWanted = () => mine === list && mine.visit === visit();
  return follow(`${mine.id} ${stateOf(desk)}`, async () => {
    const open = onShow(mine).filter(isOpen).map(({ seq }) => seq);
    const kept = mine.visit.settled ? open.join(" ") : mine.visit.mark?.seqs;
    try {
      const sheet = await get(`/api/letters?${queryString({ scope: mine.scope, ...mine.query, kept, drawn: 1 })}`);
      if (isWanted()) keepPlace(() => draw(sheet, desk.operator));
      return true;
    } catch (error) {
      const merelyOld = error instanceof Unreachable && mine.threads.length; // still the right list, and worth reading
      if (isWanted() && !merelyOld) {
        for (const part of ["narrowed", "pager"]) $(part).replaceChildren();
        renderOne($("threads"), error.message, failure);
      }
      return false;
    }
  });
}

const onShow = ({ threads, letters }) => threads.flatMap(({ keys }) => keys.map((key) => letters.get(key)));

function draw(sheet, operator) {
  const { scope, query, narrowed, letters } = list;
  const isFirst = !list.threads.length;
  if (isFirst) layOut(sheet);
  for (const letter of [...sheet.kept, ...sheet.letters.toReversed()]) {
    const isOfThisPage = letter.seq >= (list.before ?? 0);
    if (letters.has(keyOf(letter))) letters.set(keyOf(letter), letter);
    else if (isOfThisPage && !admit(letter)) list.waiting.add(keyOf(letter));
  }
  const threads = list.threads.map((thread) => ({ ...thread, letters: thread.keys.map((key) => letters.get(key)) }));
  if (isFirst && threads.length) $("threads").replaceChildren();
  if (threads.length) render($("threads"), threads, (thread) => `#${thread.id}`, threadNode);
  else renderOne($("threads"), { before: sheet.before, scope, operator, narrowed: narrowed || query.before }, nothing);
  renderOne($("narrowed"), narrowed && { scope, letters: letters.size, more: list.before }, narrowing);
  const owed = onShow(list).filter((letter) => isOwed(letter) && !letter.ordinary);
  renderOne($("owed"), owed.length > 1 && owed.map(keyOf), () =>
    deed({ class: "quiet" }, () => acknowledgeAll(owed), icon("check"), `Acknowledge all ${owed.length}`),
  );
  pager($("pager"), scope, query, list.before);
  const isFlooded = sheet.before && sheet.letters.every((letter) => list.waiting.has(keyOf(letter)));
  announce(list.waiting.size && `↑ ${isFlooded ? "At least " : ""}${count(list.waiting.size, "new letter")}`, showNews);
}

// The thread that moved last comes first, and reads downwards. `kept` has what the reader had in sight on leaving.
function layOut({ letters, kept, before }) {
  const gathered = new Map();
  for (const letter of [...letters, ...kept].sort((one, other) => other.seq - one.seq)) {
    if (!list.letters.has(keyOf(letter))) gathered.set(letter.thread, [letter, ...(gathered.get(letter.thread) ?? [])]);
    list.letters.set(keyOf(letter), letter);
  }
  const matters = (letter) => list.narrowed || isOwed(letter) || kept.some(({ id }) => id === letter.id);
  const shown = (all) => all.filter((letter, at) => at >= all.length - LATEST || matters(letter));
  list.threads = [...gathered.values()].map((all) => newThread(all, shown(all)));
  // A page may end among the copies of a send, and the next is not to show that letter again.
  const copies = letters.at(-1)?.copies.map(({ seq }) => seq) ?? [];
  const areTogether = copies.at(-1) - copies[0] === copies.length - 1;
  list.before = before && areTogether ? Math.min(before, copies[0]) : before;
}

const newThread = (all, shown) => ({
  id: all[0].thread,
  subject: all.find((letter) => letter.subject)?.subject,
  hits: all.flatMap((letter) => letter.hits ?? []),
  partial: shown.length < all.length || !all[0].opens_thread,
  keys: shown.map(keyOf),
});

// A new letter comes in by itself only if the reader has just posted it, or it goes last, where there is room.
function admit(letter) {
  const { threads, letters, waiting } = list;
  const thread = threads.find(({ id }) => id === letter.thread);
  const goesLast = (!thread || thread === threads.at(-1)) && !waiting.size && hasRoomBelow($("threads"));
  if (!goesLast && !wasPostedHere(letter)) return false;
  letters.set(keyOf(letter), letter);
  if (thread) thread.keys.push(keyOf(letter));
  else threads[goesLast ? "push" : "unshift"](newThread([letter], [letter]));
  return true;
}

async function showNews() {
  const { waiting, scope, query } = list;
  list = newList(scope, query);
  await update(currentDesk());
  scrollTo(0, 0);
  const first = places().find((node) => waiting.has(keyOf(node.letter)));
  first?.scrollIntoView({ block: "nearest" });
  focusOn(first ?? $("main"));
}

function threadNode(thread) {
  const { id, subject, hits, partial } = thread;
  const title = h("h2", { dir: "auto", class: !subject && "soft" }, subject ? marker(hits)(subject) : "No subject");
  const whole = partial && h("a", { href: href("conversations", { thread: id }) }, "Whole thread");
  const letters = h("div", { class: "letters" });
  const node = h("section", { class: "thread sheet" }, (subject || partial) && h("header", {}, title, whole), letters);
  const titled = (letter) => ({ ...letter, ownSubject: letter.subject && letter.subject !== subject });
  node.update = (changed) => render(letters, changed.letters.map(titled), keyOf, letterNode);
  node.update(thread);
  return node;
}

export function pager(parent, view, query, before) {
  const pages = [
    query.before && { text: "← Newest", to: href(view, { ...query, before: null }) },
    before && { text: "Older →", to: href(view, { ...query, before }) },
  ];
  render(parent, pages.filter(Boolean), (page) => page.text, ({ text, to }) => h("a", { class: "button", href: to }, text));
}

const narrowing = ({ scope, letters, more }) =>
  h(
    "p",
    { class: "narrowed", role: "status" },
    `${count(letters, "letter")}${more ? " on this page" : ""}. `,
    h("a", { href: href(scope) }, "Show everything"),
  );

export function failure(trouble) {
  const retry = h("button", { class: "button", onclick: refresh }, "Try again");
  return empty(icon("flag"), "The letters could not be loaded", h("p", {}, trouble), retry);
}

function nothing({ scope, operator, narrowed, before }) {
  const say = (...words) => h("p", {}, words);
  if (before) return empty(icon("search"), "Nothing in this stretch", say("Older letters remain to be searched."));
  if (narrowed) {
    const help = say("A letter must hold every word. Try ", h("code", {}, "word*"), ", or fewer filters.");
    const wider = scope === "mine" && say(h("a", { href: href("all", here().query) }, "Look in all traffic"));
    return empty(icon("search"), "No letter matches", help, wider);
  }
  const command = h("pre", {}, `VALXOS_SELF=scout valxos-send --to ${operator} "hello"`);
  const agents = say(h("code", {}, "valxos-messenger install"), " connects your agents.");
  const title = scope === "mine" ? "Your pigeonhole is empty" : "No letter has been posted yet";
  return empty(icon("letter"), title, say("Post one from a terminal, and watch it land here:"), command, agents);
}

function showNames(desk, query) {
  const names = new Set([...desk.people.map((person) => person.lineage), query.peer].filter(Boolean));
  const options = ["", ...[...names].sort()];
  render(form.elements.peer, options, String, (name) => h("option", { value: name }, name || "Anyone"));
}

function applyFilters() {
  clearTimeout(typing);
  const { name, query } = here();
  const chosen = Object.fromEntries(FILTERS.map((filter) => [filter, form.elements[filter].value.trim()]));
  const target = href(name, chosen);
  location[query.q && chosen.q ? "replace" : "assign"](target); // one step back leaves a search
  typing = setTimeout(() => (typing = null), TYPING_PAUSE);
}

form.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, target.name === "q" ? TYPING_PAUSE : 0);
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault(); // or the browser would empty the box
  $("main").focus({ preventScroll: true });
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  applyFilters();
});
