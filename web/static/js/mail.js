// My mail and All traffic: a sheet of letters, gathered into threads.

import { Unreachable, get } from "./api.js";
import { $, count, empty, h, render, renderOne } from "./dom.js";
import { icon } from "./icons.js";
import { letterNode, wholeLetter } from "./letter.js";
import { refresh } from "./live.js";
import { here, href, queryString } from "./place.js";
import { schedule } from "./reading.js";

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
let wanted = null;
let drawn = null; // the path of the list on show
let loading = false;
let typing = null;
let laidOut = new Map(); // the letters that awaited the operator when this list showed them, by seq

function show(scope, desk, query) {
  const path = `/api/letters?${queryString({ ...query, scope })}`;
  // Age and reach change a letter with no new revision, and then show in the rest of the desk.
  const state = JSON.stringify([desk.revision, desk.concerns, desk.people]);
  showNames(desk, query);
  for (const link of $("scopes").children) link.ariaCurrent = link.hash === href(scope) ? "page" : null;
  if (path !== wanted?.path) {
    for (const name of FILTERS) if (name !== "q" || !typing) form.elements[name].value = query[name] ?? "";
    if (scope !== wanted?.scope) {
      for (const part of ["narrowed", "threads", "pager"]) $(part).replaceChildren();
      drawn = null;
    }
    laidOut = new Map();
  }
  if (path !== wanted?.path || state !== wanted.state) {
    wanted = { path, state, scope, query, operator: desk.operator };
    load();
  }
  schedule();
}

// One request at a time: under a flood of changes, the last one wins.
async function load() {
  if (loading) return;
  loading = true;
  $("threads").ariaBusy = "true";
  for (let asked; asked !== wanted; ) {
    asked = wanted;
    try {
      const sheet = await get(asked.path);
      if (asked.query.state) sheet.letters = await withThoseRead(sheet.letters);
      if (asked.path === wanted.path) draw(sheet, asked);
    } catch (error) {
      asked.state = null;
      const merelyOld = error instanceof Unreachable && asked.path === drawn; // still the right list, and worth reading
      if (asked.path === wanted.path && !merelyOld) draw({ letters: [], trouble: error.message }, asked);
    }
  }
  loading = false;
  $("threads").ariaBusy = "false";
}

// Reading a letter changes its stage. It must not vanish under its reader, and pull the next into view.
async function withThoseRead(letters) {
  const gone = [...laidOut.values()].filter(({ seq }) => !letters.some((letter) => letter.seq === seq));
  const fresh = (letter) => (letter.stage === "acked" ? letter : wholeLetter(letter.id));
  return [...letters, ...(await Promise.all(gone.map(fresh)))].sort((one, other) => other.seq - one.seq);
}

function draw(sheet, { path, scope, query, operator }) {
  drawn = sheet.trouble ? null : path;
  const narrowed = Boolean(query.thread) || FILTERS.some((name) => query[name]);
  for (const letter of scope === "mine" ? sheet.letters : []) {
    if (letter.incoming && (letter.stage !== "acked" || laidOut.has(letter.seq))) laidOut.set(letter.seq, letter);
  }
  const found = threads(sheet.letters, scope, narrowed, query.thread);
  if (found.length) render($("threads"), found, (thread) => `#${thread.id}`, threadNode);
  else renderOne($("threads"), { ...sheet, scope, operator, narrowed: narrowed || query.before }, nothing);
  const summary = { scope, thread: query.thread, letters: sheet.letters.length, more: sheet.before };
  renderOne($("narrowed"), narrowed && !sheet.trouble && summary, narrowing);
  const pages = [
    query.before && { text: "← Newest", to: href(scope, { ...query, before: null }) },
    sheet.before && { text: "Older →", to: href(scope, { ...query, before: sheet.before }) },
  ];
  const link = ({ text, to }) => h("a", { class: "button", href: to }, text);
  render($("pager"), pages.filter(Boolean), (page) => page.text, link);
}

// The thread that moved last comes first, and reads downwards.
function threads(letters, scope, narrowed, opened) {
  const gathered = new Map();
  for (const letter of letters) gathered.set(letter.thread, [letter, ...(gathered.get(letter.thread) ?? [])]);
  return [...gathered].map(([id, all]) => {
    const subject = all.find((letter) => letter.subject)?.subject;
    const shown = all.filter((letter, at) => narrowed || at >= all.length - LATEST || laidOut.has(letter.seq));
    return {
      id,
      subject,
      whole: !opened && (shown.length < all.length || !all[0].opens_thread) && href(scope, { thread: id }),
      letters: shown.map((letter) => ({ ...letter, ownSubject: letter.subject && letter.subject !== subject })),
    };
  });
}

function threadNode(thread) {
  const [head, letters] = [h("div"), h("div", { class: "letters" })];
  const node = h("section", { class: "thread sheet" }, head, letters);
  node.update = ({ subject, whole, letters: shown }) => {
    renderOne(head, (subject || whole) && { subject, whole }, () =>
      h(
        "header",
        {},
        h("h2", { dir: "auto", class: !subject && "soft" }, subject ?? "No subject"),
        whole && h("a", { href: whole }, "Whole thread"),
      ),
    );
    render(letters, shown, (letter) => letter.seq, letterNode);
  };
  node.update(thread);
  return node;
}

const narrowing = ({ scope, thread, letters, more }) =>
  h(
    "p",
    { class: "narrowed", role: "status" },
    `${count(letters, "letter")}${more ? " on this page" : ""}${thread ? " in this thread" : ""}. `,
    h("a", { href: href(scope) }, "Show everything"),
  );

function nothing({ scope, operator, narrowed, before, trouble }) {
  const say = (...words) => h("p", {}, words);
  if (trouble) {
    const retry = h("button", { class: "button", onclick: refresh }, "Try again");
    return empty(icon("flag"), "The letters could not be loaded", say(trouble), retry);
  }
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
  const target = href(name, { ...chosen, thread: !chosen.q && query.thread });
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
