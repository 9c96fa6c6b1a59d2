// One letter: who and when, its stamp, its text, and what can be done with it.

import { action, get, post } from "./api.js";
import { asTyped, body, copy, inline, marker } from "./body.js";
import { isOverheard, othersOf, reply } from "./composer.js";
import { count, h, listed, recall, remember, render, renderOne, when } from "./dom.js";
import { icon } from "./icons.js";
import { refresh } from "./live.js";
import { href } from "./place.js";
import { watch } from "./reading.js";
import { sheetOfStamps, strip } from "./stamp.js";
import { change } from "./standing.js";
import { ask, deed, keepPlace } from "./steady.js";

export const WITHDRAWAL =
  "It stops waking its reader, who is told if they have seen it. In a linked office, that holds only once the news has crossed. " +
  "This cannot be undone.";

const unfolded = new Set(recall("unfolded", "sessionStorage")); // ids; the place in a letter is kept only if it stays open

// The copies of a send to several are one letter here.
export const keyOf = (letter) => letter.batch ?? letter.id;
export const isOwed = (letter) => letter.incoming && letter.stage !== "acked";
export const isOpen = (letter) => [letter, ...letter.copies].some((each) => each.stage !== "acked");
const threadOf = (letter) => href("conversations", { thread: letter.thread, at: letter.id });

const readersOf = (letter) => (letter.copies.length ? letter.copies : [letter]);
const named = (letter) => `“${letter.subject ?? letter.gist}”`;

export async function acknowledgeAll(letters) {
  const names = letters.map((letter) => `${named(letter)} from ${letter.from}`);
  const question = `Acknowledge ${letters.length > 1 ? count(letters.length, "letter") : names[0]}?`;
  const which = letters.length > 1 && `${names.join(", ")}. `;
  if (!(await ask(question, "Acknowledge", which, "This tells the sender that it is dealt with, and cannot be undone."))) return;
  try {
    for (const { id } of letters) await post("/api/accuser", { msg_id: id });
  } finally {
    await refresh();
  }
}

async function withdraw(letter) {
  const readers = readersOf(letter).filter(({ stage }) => stage !== "acked");
  const question = `Withdraw ${named(letter)}, to ${listed(readers.map(({ to }) => to))}?`;
  if (await ask(question, "Withdraw", WITHDRAWAL)) await change("withdraw", { msg_id: keyOf(letter) });
}

export function letterNode(letter) {
  const [head, text, fold, trouble, history] = ["head", "text", "fold", "snag", "history"].map((name) => h("div", { class: name }));
  const stamp = letter.copies.length ? sheetOfStamps(letter) : strip();
  const foot = h("footer");
  const identity = { class: "letter", tabindex: "-1", "data-place": letter.id, "data-seq": letter.seq };
  const node = h("article", identity, head, stamp, text, fold, trouble, foot, history);
  const view = { raw: false, traced: false, open: unfolded.has(letter.id) };
  let whole = null; // with all of its body, and its timeline

  async function load() {
    whole = await get(`/api/letter?${new URLSearchParams({ id: letter.id, drawn: 1 })}`);
  }

  const toggle = (name) =>
    action(async () => {
      if (!view[name] && (name === "traced" || (name === "open" && letter.clipped && !whole))) await load();
      view[name] = !view[name];
      unfolded[view.open ? "add" : "delete"](letter.id);
      remember("unfolded", [...unfolded], "sessionStorage");
      draw();
      if (name === "open" && !view.open) node.scrollIntoView({ block: "nearest" });
    });

  async function copyAll() {
    if (!whole) await load();
    await copy(whole.exact);
  }

  const quiet = (name, attributes, ...label) => h("button", { class: `quiet ${name}`, ...attributes }, label);
  const controls = {
    reply: () => quiet("reply", { onclick: () => reply(letter) }, icon("reply"), isOverheard(letter) ? "Comment" : "Reply"),
    all: () => quiet("reply reply-all", { onclick: () => reply(letter, { toAll: true }) }, isOverheard(letter) ? "Comment to all" : "Reply to all"),
    thread: () => h("a", { class: "quiet to-thread", href: threadOf(letter) }, icon("talk"), "Thread"),
    traced: () => quiet("", { "aria-expanded": String(view.traced), onclick: toggle("traced") }, icon("clock"), "Timeline"),
    raw: () => quiet("", { "aria-pressed": String(view.raw), onclick: toggle("raw") }, "Raw"),
    copy: () => quiet("", { onclick: action(copyAll) }, "Copy"),
    withdraw: () => deed({ class: "quiet deed" }, () => withdraw(letter), "Withdraw"),
    acknowledge: () => deed({ class: "button primary deed" }, () => acknowledgeAll([letter]), icon("check"), "Acknowledge"),
  };
  const folder = fold.appendChild(h("button", { class: "button", onclick: toggle("open") }));

  function showFold() {
    fold.hidden = !(view.open || letter.clipped || text.scrollHeight > text.clientHeight + 1);
    folder.textContent = view.open ? "Fold" : "Read the whole letter";
  }

  function draw() {
    const { tree, body: typed, clipped } = view.open && whole ? whole : letter;
    node.letter = { ...letter, clipped };
    node.aliases = letter.copies.map(({ id }) => id);
    node.dataset.stage = letter.stage;
    node.ariaLabel = `From ${letter.from} to ${listed(readersOf(letter).map(({ to }) => to))}`;
    node.classList.toggle("outgoing", letter.outgoing);
    node.classList.toggle("unfolded", view.open);
    node.classList.toggle("void", Boolean(letter.replaced_by));
    if (isOwed(letter)) node.classList.add("fresh"); // it stays, once read
    stamp.update(letter);
    renderOne(head, { ...letter, tree: null, body: null, stamps: null }, heading);
    renderOne(text, { raw: view.raw, clipped }, () => body(view.raw ? asTyped(typed) : tree, { hits: letter.hits, clipped }));
    renderOne(trouble, readersOf(letter).find(({ stuck }) => stuck)?.why, snag);
    render(foot, offered(letter).map((name) => [name, view[name]]), ([name]) => name, ([name]) => controls[name]());
    renderOne(history, view.traced && { events: whole.timeline, why: whole.why, id: whole.id }, timeline);
    showFold();
    watch(node);
  }

  const reload = () => load().then(() => keepPlace(draw), () => {}); // the banner reports a door that has gone
  node.update = (changed) => {
    letter = changed;
    draw();
    if (view.traced) reload();
  };
  draw();
  new ResizeObserver(showFold).observe(text);
  if (view.open && letter.clipped) node.ready = reload();
  return node;
}

function offered(letter) {
  const canWithdraw = readersOf(letter).some(({ stage, lapsed }) => stage !== "acked" && !lapsed);
  return [
    !letter.notice && !(letter.outgoing && letter.copies.length > 1) && "reply",
    letter.copies.length > 1 && othersOf(letter).length > 0 && "all",
    !letter.inThread && "thread",
    "traced",
    "raw",
    "copy",
    letter.outgoing && canWithdraw && !letter.handout && "withdraw",
    isOwed(letter) && !letter.ordinary && "acknowledge",
  ].filter(Boolean);
}

// The name stands out from its chair's number.
const address = (text) => text.split(/(#.*)/).map((part, at) => (at % 2 ? h("span", { class: "chair" }, part) : part));

function heading(letter) {
  const tag = (word, kind = word) => h("span", { class: `tag ${kind}` }, word);
  const other = (id, words) => h("a", { href: href("conversations", { thread: id, at: id }) }, words);
  const mark = marker(letter.hits);
  const readers = readersOf(letter);
  const lapsed = readers.every((each) => each.lapsed) && letter.lapsed;
  const unseen = letter.crossed.flatMap((id, at) => [at > 0 && ", ", other(id, at ? "another" : "a letter")]);
  return h(
    "header",
    {},
    h(
      "p",
      { class: "parties" },
      h("b", {}, address(letter.from)),
      h("span", { class: "arrow", role: "img", "aria-label": "to" }, "→"),
      h("span", {}, readers.length > 1 ? count(readers.length, "reader") : address(letter.to)),
    ),
    h(
      "p",
      { class: "particulars" },
      when(letter.at),
      h("span", { class: "type" }, letter.type),
      letter.priority === "normal" ? h("span", {}, "normal") : tag(letter.priority),
      readers.some((each) => each.overdue) && tag("Overdue", "overdue"),
      lapsed && !letter.replaced_by && tag(lapsed, "lapsed"),
      letter.replaced_by && h("span", {}, tag("Replaced", "replaced"), " by ", other(letter.replaced_by, "a later letter")),
      letter.replaces && h("span", {}, tag("Replaces", "replaces"), " ", other(letter.replaces, "an earlier letter")),
      unseen.length > 0 && h("span", {}, tag("Crossed", "crossed"), " written without having seen ", unseen),
    ),
    letter.ownSubject && h("p", { class: "subject", dir: "auto" }, mark(letter.subject)),
    letter.passage && h("p", { class: "passage", dir: "auto" }, "… ", mark(letter.passage), " …"),
  );
}

const snag = (why) => h("p", { class: "trouble" }, inline(why), " ", h("a", { href: "#/attention" }, "Free it"));

const timeline = ({ events, why, id }) =>
  h(
    "div",
    { class: "timeline" },
    h(
      "ol",
      { "aria-label": "Timeline" },
      events.map((event) => h("li", {}, when(event.at, true), h("span", {}, event.text))),
      why && h("li", { class: "now" }, h("time", {}, "now"), h("span", {}, inline(why))),
    ),
    h("code", {}, id),
  );
