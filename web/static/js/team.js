// Team: one row a session, by repository, those that need the person first.

import { inline } from "./body.js";
import { $, count, empty, h, render, renderOne, when } from "./dom.js";
import { icon } from "./icons.js";
import { desk as currentDesk } from "./live.js";
import { facteur, lettersLink, unreadTag, writeButton } from "./people.js";
import { here, href } from "./place.js";
import { age, change, designateButton, history as past, lampOf, named, needsYou, rankOf, stateOf } from "./standing.js";
import { deed, keepOrder, offerUndo } from "./steady.js";

const CROWD = 20; // past this many, those that need the person are lifted out of their repositories
const STATES = {
  "": ["Any state", () => true],
  needs: ["Needs you", needsYou],
  busy: ["Working", (each) => each.state === "busy" && !each.blocked],
  idle: ["Idle", (each) => each.state === "idle"],
  unread: ["Has unread", (each) => each.unread],
};

export const team = {
  name: "people",
  key: "4",
  title: "Team",
  wide: true,
  icon: "holes",
  lede: "Each session, and what it is at. Those that need you come first.",
  panel: "directory",
  badge: () => 0,
  show,
};

const [tally, health, groups, extras] = [
  h("p", { class: "tally" }),
  h("div"),
  h("div", { class: "stack", onpointerleave: () => setTimeout(redraw) }),
  h("div", { class: "extras" }),
];
const filters = h(
  "form",
  { class: "filters", role: "search", oninput: refilter, onsubmit: (event) => event.preventDefault() },
  h(
    "label",
    { class: "search" },
    icon("search"),
    h("input", {
      type: "search",
      name: "q",
      "aria-label": "Filter the team",
      placeholder: "Name, branch, task or file",
      autocomplete: "off",
    }),
  ),
  h(
    "select",
    { name: "state", "aria-label": "Filter by state" },
    Object.entries(STATES).map(([value, [text]]) => h("option", { value }, text)),
  ),
);
$("directory").append(filters, h("div", { class: "summary" }, tally, health), groups, extras);

function refilter() {
  history.replaceState(history.state, "", href(team.name, Object.fromEntries(new FormData(filters))));
  redraw();
}

function redraw() {
  if (here().name !== team.name || !currentDesk()) return;
  for (const node of groups.children) node.signature = null; // rows that were held still take their places
  show(currentDesk(), here().query);
}

function show(desk, { q = "", state = "" }) {
  if (filters.elements.q.value !== q) filters.elements.q.value = q;
  filters.elements.state.value = state in STATES ? state : "";
  const everybody = [
    ...desk.people.filter((each) => each.lineage !== desk.operator),
    ...desk.sessions.map((each) => ({ ...each, plain: true })),
  ];
  const words = q.toLowerCase().split(/\s+/);
  const shown = everybody
    .filter(STATES[filters.elements.state.value][1])
    .filter((each) => words.every((word) => textOf(each).includes(word)));
  tally.textContent = summary(everybody.filter((each) => each.chair || each.plain));
  renderOne(health, desk.facteur, facteur);
  if (shown.length)
    render(
      groups,
      keepOrder(groups, grouped(shown, desk), (each) => each.key),
      (each) => each.key,
      group,
    );
  else renderOne(groups, { filtered: everybody.length > 0 }, nobody);
  const lists = ["tables", "forwards", "postmaster"]
    .map((kind) => ({ kind, entries: desk[kind] }))
    .filter((each) => each.entries.length);
  render(extras, lists, (each) => each.kind, extra);
}

function textOf(person) {
  const { address, title, description, project, branch, repository, harness, tasks = [], conflicts = [] } = person;
  const work = [...tasks.flatMap((each) => [each.id, each.subject]), ...conflicts.map((each) => each.path)];
  return [address, title, description, project, branch, repository?.split("/").at(-1), harness, stateOf(person), ...work]
    .join(" ")
    .toLowerCase();
}

function summary(sessions) {
  const parts = ["needs", "busy", "idle"].map((state) => sessions.filter(STATES[state][1]).length);
  const words = [parts[0] === 1 ? "needs you" : "need you", "working", "idle"];
  return [count(sessions.length, "session"), ...parts.map((number, at) => number && `${number} ${words[at]}`)]
    .filter(Boolean)
    .join(" · ");
}

function placeOf({ office, plain, chair, repository, lifted }) {
  if (lifted) return { key: "needs", title: "Need you" };
  if (office) return { key: `office ${office}`, title: office, note: "linked office" };
  if (plain) return { key: "plain", title: "Without the plugin" };
  if (!chair) return { key: "cards", title: "Names with no session", note: "each reads its own inbox" };
  return repository
    ? { key: repository, title: repository.split("/").at(-1), path: repository }
    : { key: "none", title: "In no repository" };
}

function grouped(people, desk) {
  const namesakes = Map.groupBy(
    desk.people.filter((each) => each.chair),
    (each) => each.lineage,
  );
  const rows = people.map((each) => ({
    ...each,
    rivals: each.chair && namesakes.get(each.lineage)?.length > 1,
    lifted: people.length > CROWD && needsYou(each),
  }));
  rows.sort((one, other) => rankOf(one) - rankOf(other) || one.address.localeCompare(other.address, "en", { numeric: true }));
  const found = [...Map.groupBy(rows, (each) => placeOf(each).key).values()].map((members) => ({
    ...placeOf(members[0]),
    members,
  }));
  const hasTwin = (one) => found.some((other) => other !== one && other.title === one.title);
  return found.map((each) => ({ ...each, note: each.note ?? (hasTwin(each) && each.path) }));
}

function group(first) {
  const [note, sum, rows] = [h("small"), h("small"), h("ul")];
  const node = h("section", { class: "crew sheet" }, h("header", {}, h("h2", { title: first.path }, first.title), note, sum), rows);
  node.update = (changed) => {
    note.textContent = changed.note || "";
    sum.textContent = changed.members.length > CROWD / 2 && changed.members[0].chair ? summary(changed.members) : "";
    render(
      rows,
      keepOrder(rows, changed.members, (each) => each.address),
      (each) => each.address,
      row,
    );
  };
  node.update(first);
  return node;
}

function row(person) {
  const { address, lineage, rivals, plain, since, as_of, tasks = [], conflict_count: conflicts, wake } = person;
  const to = rivals || plain ? address : lineage;
  const branch = [person.lifted && person.repository?.split("/").at(-1), person.branch ?? (person.linked && person.project)];
  const place = branch.filter(Boolean).join(" · ");
  const tag = (kind, text, title) => h("span", { class: `tag ${kind}`, title }, text);
  const asleep = plain ? !person.reachable : person.chair && !wake.ok;
  const work = tasks.length
    ? [
        h("a", { href: href("tasks", { id: tasks[0].id }) }, tasks[0].subject || tasks[0].id),
        tasks.length > 1 && ` and ${tasks.length - 1} more`,
      ]
    : h("span", { class: "said soft" }, [person.title, person.description, plain && person.folder].filter(Boolean).join(" · "));
  return h(
    "li",
    { class: needsYou(person) ? "mate needy" : "mate", "data-place": address, tabindex: "-1" },
    h(
      "h3",
      { title: [address, person.harness, person.model, person.folder].filter(Boolean).join("\n") },
      lampOf(person),
      lettersLink(to, to),
    ),
    h(
      "p",
      { class: "state" },
      stateOf(person),
      since && h("small", {}, " ", age(since)),
      as_of && h("small", {}, " heard ", age(as_of), " ago"),
    ),
    h("p", { class: "branch name", title: place }, place),
    h("p", { class: "work", dir: "auto", title: tasks[0]?.subject ?? person.description }, work),
    h(
      "p",
      { class: "tags" },
      conflicts > 0 &&
        h(
          "a",
          {
            class: "tag overdue",
            href: href("attention"),
            title: person.conflicts.map((each) => `${each.path}, with ${each.who}`).join("\n"),
          },
          count(conflicts, "conflict"),
        ),
      unreadTag(person),
      person.designated && tag("", "designated"),
      asleep && tag("", "cannot be woken", wake?.message),
    ),
    writeButton(to),
    rivals && !person.linked && h("p", { class: "more" }, past(person), designateButton(person, "quiet")),
    asleep && person.unread > 0 && h("p", { class: "more" }, h("small", {}, inline(wake.message ?? ""))),
  );
}

const nobody = ({ filtered }) =>
  filtered
    ? empty(icon("search"), "Nobody matches", h("p", {}, h("a", { href: href(team.name) }, "Show everybody")))
    : empty(
        icon("holes"),
        "Nobody is here yet",
        h("p", {}, inline("Run `valxos-messenger install`, then start an agent. It shows here at once.")),
      );

function forward({ old, new: to, always, note, applies }) {
  const lasts = always
    ? "An alias: it lasts until it is ended."
    : applies
      ? `It applies while nobody has the name ${old}.`
      : `Resting: somebody has the name ${old}.`;
  async function end() {
    await change("unforward", { old });
    offerUndo(`Mail for ${old} is no longer forwarded.`, () => change("forward", { old, new: to, note, always }));
  }
  return [
    h("p", {}, named(`${old} → ${to}`), h("small", {}, lasts)),
    deed({ "aria-label": `End the forward of ${old}` }, end, "End"),
  ];
}

const EXTRAS = {
  tables: [
    "Groups",
    ({ address, members }) => [
      h("p", {}, named(address), h("small", {}, members.join(", ") || "No members yet")),
      writeButton(address),
    ],
  ],
  forwards: ["Forwarded names", forward],
  postmaster: [
    "Lately through the postmaster folder",
    ({ at, from, session_id, id, outcome, detail }) => {
      const about = [from && `from ${from}`, session_id && `to session ${session_id}`, detail].filter(Boolean).join(" · ");
      return h("p", {}, when(at), " ", h("b", {}, outcome), " ", named(id), h("small", {}, about));
    },
  ],
};

function extra({ kind, entries }) {
  const [title, line] = EXTRAS[kind];
  return h(
    "section",
    { class: "concern sheet" },
    h("h2", {}, title),
    h(
      "ul",
      { class: "held" },
      entries.map((each) => h("li", {}, line(each))),
    ),
  );
}
