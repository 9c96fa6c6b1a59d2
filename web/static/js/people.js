// Who is here: the wall of pigeonholes. It is a view of its own, and a rail beside the others.

import { designate } from "./attention.js";
import { inline } from "./body.js";
import { compose } from "./composer.js";
import { $, count, h, render, when } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./place.js";

const FACTEUR = {
  running: ["on its round", "It wakes idle sessions that have mail."],
  silent: ["has gone silent", "It is running, but has not finished a round lately. Run `valxos-doctor`."],
  stopped: ["is not running", "Sessions with the plugin wake by themselves. For the others, run `facteur`."],
};
const STATES = { idle: "idle", busy: "working", interrupted: "interrupted" };

export const directory = {
  name: "people",
  title: "Who is here",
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
  ];
  const makers = { facteur, lineage, session, table, forwards };
  render(wall, holes, (hole) => `${hole.kind} ${hole.name}`, (hole) => makers[hole.kind](hole, inFull));
}

function facteur({ state, since }, inFull) {
  const [brief, long] = FACTEUR[state];
  return h(
    "section",
    { class: `hole facteur ${state}` },
    h("p", { class: "standing" }, h("i", { class: `lamp ${state}` }), h("b", {}, `The Facteur ${state === "running" ? "is " : ""}${brief}`)),
    (inFull || state !== "running") && h("p", { class: "soft" }, inline(long)),
    inFull && since && h("p", { class: "soft" }, "Since ", when(since)),
  );
}

function hole(name, note, ...content) {
  const link = h("a", { class: "name", href: href("all", { peer: name }), title: "See its letters" }, name);
  const write = h("button", { class: "quiet", "aria-label": `Write to ${name}`, onclick: () => compose(name) }, icon("pen"));
  const title = h("h3", {}, name.startsWith("table:") ? h("span", { class: "name" }, name) : link);
  return h("section", { class: "hole" }, h("header", {}, title, note && h("span", { class: "tag" }, note), write), content);
}

function lineage({ name, people, own }, inFull) {
  const chairs = people.filter((person) => person.harness);
  const seats = (chairs.length ? chairs : people).map((person) => seat(person, { own, inFull, rivals: chairs.length > 1 }));
  return hole(name, own ? "you" : chairs.length > 1 && count(chairs.length, "chair"), seats);
}

function seat(person, { own, inFull, rivals }) {
  const { address, harness, wake, unread, overdue } = person;
  const state = own ? "at the counter" : harness ? (STATES[person.state] ?? "state unknown") : "no session";
  const reach = harness ? (wake.ok ? "can be woken" : "cannot be woken") : !own && "reads its inbox";
  const details = [person.title, !own && person.project, !own && person.branch, inFull && harness, inFull && person.model];
  return h(
    "div",
    { class: "seat" },
    h(
      "p",
      { class: "standing" },
      h("i", { class: `lamp ${own ? "idle" : (person.state ?? "")}` }),
      h("span", { title: wake.message }, [state, reach].filter(Boolean).join(" · ")),
      unread > 0 && h("span", { class: `tag ${overdue ? "overdue" : "unread"}` }, `${unread.toLocaleString("en")} unread`),
    ),
    harness && (rivals || inFull) && h("p", { class: "name" }, address, person.designated && h("span", { class: "tag" }, "designated")),
    details.some(Boolean) && h("p", { class: "soft" }, details.filter(Boolean).join(" · ")),
    person.description && h("p", { class: "soft said", dir: "auto" }, person.description),
    inFull && harness && !wake.ok && h("p", { class: "soft" }, inline(wake.message ?? "")),
    inFull &&
      rivals &&
      !person.designated &&
      h("button", { class: "button", "aria-label": `Designate ${address}`, onclick: designate(person.lineage, address) }, "Designate"),
  );
}

const session = ({ address, state, reachable, title, folder }) =>
  hole(
    address,
    "no plugin",
    h(
      "div",
      { class: "seat" },
      h(
        "p",
        { class: "standing" },
        h("i", { class: `lamp ${state}` }),
        `${STATES[state] ?? "state unknown"} · ${reachable ? "can be written to" : "has no socket"}`,
      ),
      h("p", { class: "soft" }, [title, folder].filter(Boolean).join(" · ")),
    ),
  );

const table = ({ address, members }) =>
  hole(address, "group", h("p", { class: "soft" }, members.join(", ") || "No members yet"));

const forwards = ({ forwards }) =>
  h(
    "section",
    { class: "hole" },
    h("header", {}, h("h3", {}, "Forwarded names")),
    forwards.map((forward) => h("p", { class: "name" }, `${forward.old} → ${forward.new}`)),
  );
