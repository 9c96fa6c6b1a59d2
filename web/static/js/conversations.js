// Conversations: the list of threads, and one thread from top to bottom.

import { Unreachable, action, get } from "./api.js";
import { $, count, empty, h, listed, render, renderOne, when } from "./dom.js";
import { icon } from "./icons.js";
import { isOpen, keyOf, letterNode } from "./letter.js";
import { desk as currentDesk } from "./live.js";
import { failure, pager } from "./mail.js";
import { announce, follower, hasRoomBelow, stateOf } from "./news.js";
import { goTo, href, places, queryString, visit } from "./place.js";
import { schedule } from "./reading.js";
import { isOnScreen, keepPlace } from "./steady.js";

export const conversations = {
  name: "conversations",
  key: "6",
  title: "Conversations",
  icon: "talk",
  lede: "Every thread in the office. Reading an ordinary letter of your own acknowledges it.",
  panel: "conversations",
  badge: () => 0,
  show,
};

const [top, list, bottom] = [h("div"), h("div"), h("nav", { class: "pager", "aria-label": "Pages" })];
const follow = follower(list);
let shown = null; // what this visit has on show
$("conversations").append(top, list, bottom);

function show(desk, query) {
  if (shown?.visit !== visit()) {
    shown = { visit: visit(), id: Math.random(), query, items: new Map() };
    for (const part of [top, list, bottom]) part.replaceChildren();
  }
  schedule();
  return update(stateOf(desk));
}

function update(state) {
  const mine = shown;
  return follow(`${mine.id} ${state}`, async () => {
    try {
      const answer = await get(mine.query.thread ? threadPath(mine) : `/api/threads?${queryString(mine.query)}`);
      if (mine.visit === visit()) keepPlace(() => (mine.query.thread ? drawThread(answer) : drawList(answer)));
      return true;
    } catch (error) {
      const merelyOld = error instanceof Unreachable && mine.items.size;
      if (mine.visit === visit() && !merelyOld) renderOne(list, error.message, failure);
      return false;
    }
  });
}

// A row changes where it stands. A thread that has moved goes to the top only when the reader asks.
function drawList({ threads, before }) {
  const { items, query } = shown;
  if (!items.size) shown.before = before;
  const hasRoom = !items.size || hasRoomBelow(list);
  const recent = threads.filter(({ last }) => last.seq >= (shown.before ?? 0));
  const moved = recent.filter(({ id, last }) => (items.has(id) ? last.seq > items.get(id).listedAt : !hasRoom));
  for (const thread of recent.filter(({ id }) => hasRoom || items.has(id))) {
    items.set(thread.id, { listedAt: thread.last.seq, ...items.get(thread.id), ...thread });
  }
  announce(!hasRoom && moved.length && `↑ News in ${count(moved.length, "conversation")}`, () => {
    items.clear();
    drawList({ threads, before });
    goTo(places()[0]);
    scrollTo(0, 0);
  });
  list.className = items.size ? "sheet topics" : "";
  if (items.size) render(list, [...items.values()], (thread) => `#${thread.id}`, row);
  else renderOne(list, true, nothing);
  pager(bottom, "conversations", query, shown.before);
}

const nothing = () =>
  empty(icon("talk"), "No conversation yet", h("p", {}, "A letter and its replies will be gathered here, in order."));

const row = ({ id, subject, names, count: letters, unread, last }) =>
  h(
    "article",
    { class: "topic", "data-place": id },
    h("h2", { dir: "auto", class: !subject && "soft" }, h("a", { href: href("conversations", { thread: id }) }, subject ?? "No subject")),
    when(last.at),
    h("p", { class: "name" }, listed(names)),
    h("p", { class: "size" }, unread > 0 && h("span", { class: "tag unread" }, `${unread} for you`), count(letters, "letter")),
    h("p", { class: "gist" }, h("b", {}, `${last.from}: `), h("bdi", {}, last.gist)),
  );

// A long thread comes in stretches. Once the reader has the last of them, each new letter is added below.
function threadPath({ query, items, until, atEnd, readOn, visit: { mark } }) {
  const kept = [...items.values()].filter(isOpen).map(({ seq }) => seq);
  const after = until && (atEnd || readOn ? until : Number.MAX_SAFE_INTEGER);
  return `/api/thread?${queryString({ id: query.thread, after, at: mark?.place ?? query.at, kept: kept.slice(-500).join(" ") })}`;
}

function drawThread({ thread, letters, kept, earlier, until }) {
  const { items } = shown;
  const isFirst = !items.size;
  const added = letters.filter((letter) => !items.has(keyOf(letter)));
  const isNews = shown.atEnd && added.length > 0;
  if (isFirst) shown.earlier = earlier;
  if (letters.length) Object.assign(shown, { until, atEnd: until >= thread.last.seq, readOn: false });
  for (const letter of [...kept, ...letters]) items.set(keyOf(letter), letter);
  for (const { id, replaces } of added) {
    const old = replaces && [...items.values()].find((letter) => letter.id === replaces);
    if (old) old.replaced_by = id; // if it was acknowledged, no news of it is asked for
  }

  const inThread = [...items.values()].map((letter) => ({
    ...letter,
    inThread: true,
    ownSubject: letter.subject && letter.subject !== thread.subject,
  }));
  list.className = "sheet thread";
  renderOne(top, { ...thread, last: null, earlier: shown.earlier }, heading);
  render(list, inThread, keyOf, letterNode);
  renderOne(bottom, !shown.atEnd && thread.count - shown.earlier - items.size, readOn);
  if (isNews) shown.below = [...(shown.below ?? []), ...[...list.children].slice(-added.length)];
  announceBelow();
}

function announceBelow() {
  if (shown?.visit !== visit() || !shown.below) return;
  const lastSeen = shown.below.findLastIndex((node) => isOnScreen(node.querySelector(".text")));
  shown.below = shown.below.slice(lastSeen + 1);
  announce(shown.below.length && `↓ ${count(shown.below.length, "new letter")}`, () => goTo(shown.below[0]));
}

const heading = ({ id, subject, names, count: letters, earlier }) =>
  h(
    "header",
    { class: "topic-head" },
    h("a", { href: href("conversations") }, "← All conversations"),
    h("h2", { dir: "auto", class: !subject && "soft" }, subject ?? "No subject"),
    h("p", { class: "soft" }, `${count(letters, "letter")} · `, h("span", { class: "name" }, listed(names))),
    earlier > 0 && h("a", { href: href("conversations", { thread: id }) }, `Read from the start: ${count(earlier, "earlier letter")}`),
  );

function readOn(left) {
  const more = async () => {
    const next = shown.items.size;
    shown.readOn = true;
    await update(`${stateOf(currentDesk())} ${shown.until}`);
    goTo(list.children[next]);
  };
  return h("button", { class: "button", onclick: action(more) }, `Read on: ${count(left, "more letter")}`);
}

addEventListener("scroll", announceBelow, { passive: true });
