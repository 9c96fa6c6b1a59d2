// Who is here: the wall of pigeonholes. It is a view of its own, and a rail beside the others.

import { designateButton } from "./attention.js";
import { inline } from "./body.js";
import { compose } from "./composer.js";
import { $, count, h, render, when } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./place.js";

const FACTEUR = {
  running: ["is on its round", "It wakes idle sessions that have mail."],
  silent: ["has gone silent", "It is running, but has not finished a round lately. Run `valxos-doctor`."],
  stopped: ["is not running", "Sessions with the plugin wake by themselves. For the others, run `facteur`."],
};
const STATES = { idle: "idle", busy: "working", interrupted: "interrupted" };

export const directory = {
  name: "people",
  key: "4",
  title: "Team",
  wide: true,
  icon: "holes",
  lede: "Each name has a pigeonhole, and each live session a chair behind it.",
  panel: "directory",
  badge: () => 0,
  show: (desk) => showWall($("directory"), desk, true),
};

export const showRail = (desk) => showWall($("rail-people"), desk, false);

function showWall(wall, desk, inFull) {
  const lineages = new Map();
  for (const each of desk.people) lineages.set(each.lineage, [...(lineages.get(each.lineage) ?? []), each]);
  const holes = [
    { kind: "facteur", ...desk.facteur },
    ...[...lineages].map(([name, people]) => ({ kind: "lineage", name, people, own: name === desk.operator })),
    ...desk.sessions.map((session) => ({ kind: "session", name: session.address, ...session })),
    ...desk.tables.map((table) => ({ kind: "table", name: table.address, ...table })),
    ...(inFull && desk.forwards.length ? [{ kind: "forwards", forwards: desk.forwards }] : []),
    ...(inFull && desk.postmaster.length ? [{ kind: "postmaster", entries: desk.postmaster }] : []),
  ];
  const makers = { facteur, lineage, session, table, forwards, postmaster };
  render(wall, holes, (hole) => `${hole.kind} ${hole.name}`, (hole) => makers[hole.kind](hole, inFull));
}

const standing = (lamp, ...words) => h("p", { class: "standing" }, h("i", { class: `lamp ${lamp ?? ""}` }), words);

const aside = (...parts) => parts.some(Boolean) && h("p", { class: "soft" }, parts.filter(Boolean).join(" · "));

function facteur({ state, since }, inFull) {
  const [brief, long] = FACTEUR[state];
  return h(
    "section",
    { class: `hole facteur ${state}` },
    standing(state, h("b", {}, `The Facteur ${brief}`)),
    (inFull || state !== "running") && h("p", { class: "soft" }, inline(long)),
    inFull && since && h("p", { class: "soft" }, "Since ", when(since)),
  );
}

function hole(name, note, ...content) {
  const link = h("a", { class: "name", href: href("all", { peer: name }), title: "See its letters" }, name);
  const write = { class: "quiet", "aria-label": `Write to ${name}`, onclick: () => compose(name) };
  const title = h("h3", {}, name.startsWith("table:") ? h("span", { class: "name" }, name) : link);
  const header = h("header", {}, title, note && h("span", { class: "tag" }, note), h("button", write, icon("pen")));
  return h("section", { class: "hole" }, header, content);
}

function lineage({ name, people, own }, inFull) {
  const chairs = people.filter((person) => person.chair);
  const rivals = chairs.length > 1;
  const seats = (chairs.length ? chairs : people).map((person) => seat(person, { own, inFull, rivals }));
  return hole(name, own ? "you" : people[0].linked ? "linked office" : rivals && count(chairs.length, "chair"), seats);
}

function blockedAt(dialog) {
  if (!dialog) return null;
  if (dialog.on !== "permission") return "blocked at a question";
  return `blocked at a permission prompt${dialog.tool ? ` for ${dialog.tool}` : ""}`;
}

function seat(person, { own, inFull, rivals }) {
  const { address, chair, harness, wake, unread, overdue, designated } = person;
  const state = chair ? (blockedAt(person.blocked) ?? STATES[person.state] ?? "state unknown") : "no session";
  const reach = chair ? (wake.ok ? "can be woken" : "cannot be woken") : "reads its inbox";
  const tag = (kind, text) => h("span", { class: `tag ${kind}` }, text);
  return h(
    "div",
    { class: "seat" },
    standing(
      own ? "idle" : person.blocked ? "blocked" : person.state,
      h("span", { title: !own && wake.message }, own ? "at the counter" : `${state} · ${reach}`),
      unread > 0 && tag(overdue ? "overdue" : "unread", `${unread.toLocaleString("en")} unread`),
    ),
    chair && (rivals || inFull) && h("p", { class: "name" }, address, designated && tag("", "designated")),
    !own && aside(person.title, person.project, chair && person.branch, inFull && harness, inFull && person.model),
    person.description && h("p", { class: "soft said", dir: "auto" }, person.description),
    inFull && !wake.ok && wake.reason !== "card" && h("p", { class: "soft" }, inline(wake.message ?? "")),
    inFull && rivals && !designated && !person.linked && designateButton(person.lineage, address, "button"),
  );
}

function session({ address, state, reachable, title, folder }) {
  const words = `${STATES[state] ?? "state unknown"} · ${reachable ? "can be written to" : "has no socket"}`;
  return hole(address, "no plugin", h("div", { class: "seat" }, standing(state, words), aside(title, folder)));
}

const table = ({ address, members }) =>
  hole(address, "group", h("p", { class: "soft" }, members.join(", ") || "No members yet"));

const forwards = ({ forwards }) =>
  h(
    "section",
    { class: "hole" },
    h("header", {}, h("h3", {}, "Forwarded names")),
    forwards.map((forward) => h("p", { class: "name" }, `${forward.old} → ${forward.new}`)),
  );

function postmaster({ entries }) {
  const row = ({ at, from, session_id, id, outcome, detail }) =>
    h(
      "div",
      { class: "seat" },
      h("p", { class: "standing" }, when(at), h("b", {}, outcome), h("span", { class: "name" }, id)),
      aside(from && `from ${from}`, session_id && `to session ${session_id}`, detail),
    );
  const header = h("header", {}, h("h3", {}, "Lately through the postmaster folder"));
  return h("section", { class: "hole wide" }, header, entries.map(row));
}
