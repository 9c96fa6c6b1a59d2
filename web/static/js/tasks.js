// Tasks: the board.

import { action, get } from "./api.js";
import { inline } from "./body.js";
import { $, count, empty, h, render, renderOne, sentence, slip } from "./dom.js";
import { icon } from "./icons.js";
import { age, named } from "./standing.js";
import { keepOrder, keepPlace } from "./steady.js";
import { addTask, deeds, showTask, taskLink, titleOf } from "./task.js";

const COLUMNS = {
  "To do": ["open", "waiting"],
  "In hand": ["taken"],
  "Stuck or failed": ["stuck", "failed"],
  Ended: ["done", "cancelled"],
};
const MOST = 1_000; // in one state

export const tasks = {
  name: "tasks",
  key: "7",
  title: "Tasks",
  wide: true,
  icon: "board",
  lede: "Each has one owner, and ends in a result.",
  panel: "tasks",
  badge: () => 0,
  show: (_, query) => Promise.all([load(), showTask(query.id)]),
};

let board = null;
let limit = 20;
let loading = null;
let isStale = false;
const chosen = new Set();

const search = h("input", {
  type: "search",
  "aria-label": "Filter the board",
  placeholder: "Subject, name or state",
  autocomplete: "off",
  oninput: draw,
});
const add = h(
  "button",
  { class: "button primary", onclick: action(() => addTask(all().filter((each) => each.may_cancel))) },
  "Add a task",
);
const [columns, bar] = [h("div"), h("div")];
$("tasks").append(h("div", { class: "filters" }, h("label", { class: "search" }, icon("search"), search), add), columns, bar);

const all = () => Object.values(board ?? {}).flatMap((state) => state.tasks);

// One call at a time, and one more if anything has changed meanwhile.
function load() {
  isStale = true;
  loading ??= (async () => {
    while (isStale) {
      isStale = false;
      board = await get(`/api/tasks?limit=${limit}`).catch((error) => (slip(error.message, "alarm"), board));
      keepPlace(draw);
    }
    loading = null;
  })();
  return loading;
}

function draw() {
  if (!board) return;
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = (task) =>
    words.every((word) =>
      [task.id, task.subject, task.gist, task.to, task.owner, task.asker, task.state].join(" ").toLowerCase().includes(word),
    );
  const items = Object.entries(COLUMNS).map(([title, states]) => {
    const loaded = states.flatMap((state) => board[state].tasks);
    const number = states.reduce((sum, state) => sum + board[state].count, 0);
    return {
      title,
      number,
      unloaded: number - loaded.length,
      cards: loaded.filter(matches).map((each) => ({ ...each, chosen: chosen.has(each.id) })),
    };
  });
  columns.className = all().length ? "board" : "";
  if (all().length) render(columns, items, (each) => each.title, column);
  else renderOne(columns, true, nothing);
  const picked = all().filter((each) => chosen.has(each.id) && each.state !== "done");
  renderOne(bar, picked.length && picked, selection);
}

const nothing = () =>
  empty(
    icon("board"),
    "No tasks yet",
    h(
      "p",
      {},
      inline("Add one for a name, or for `any:POOL` to reach whichever member is free. Agents add theirs with the `task` tool."),
    ),
  );

function choose(some, on) {
  for (const { id } of some) chosen[on ? "add" : "delete"](id);
  draw();
}

function column(first) {
  const [head, list, rest] = [h("div"), h("ul"), h("div")];
  const node = h("section", { "aria-label": first.title }, head, list, rest);
  const more = () => ((limit = Math.min(MOST, limit * 5)), load());
  node.update = ({ title, number, unloaded, cards }) => {
    node.choosable = cards.filter((each) => each.state !== "done");
    const chooseAll = h(
      "button",
      { class: "quiet", "aria-label": `Select all under ${title}`, onclick: () => choose(node.choosable, true) },
      "Select all",
    );
    renderOne(head, { number, several: node.choosable.length > 1 }, ({ several }) =>
      h("header", {}, h("h2", {}, title, " ", h("small", {}, number.toLocaleString("en"))), several && chooseAll),
    );
    render(
      list,
      keepOrder(list, cards, (each) => each.id),
      (each) => each.id,
      card,
    );
    const older = `${unloaded.toLocaleString("en")} older`;
    renderOne(rest, unloaded && { unloaded, limit }, () =>
      limit < MOST ? h("button", { class: "quiet", onclick: more }, `Show more of ${older}`) : h("small", {}, `And ${older}`),
    );
  };
  node.update(first);
  return node;
}

function card(task) {
  const { state, owner, priority, after, note_count: notes } = task;
  const box = h("input", {
    type: "checkbox",
    checked: task.chosen,
    "aria-label": `Select ${titleOf(task)}`,
    onchange: ({ target }) => choose([task], target.checked),
  });
  const said = task.result ?? task.last_note;
  return h(
    "li",
    { class: `card sheet ${state}`, "data-place": task.id, tabindex: "-1" },
    h("header", {}, h("h3", {}, taskLink(task)), state !== "done" && box),
    h(
      "p",
      { class: "facts" },
      h("span", { class: `tag ${state}` }, state),
      ["high", "critical"].includes(priority) && h("span", { class: `tag ${priority}` }, priority),
      h("span", { title: owner ?? task.to }, owner ? named(owner.split("#")[0]) : ["for ", named(task.to)]),
      age(task.changed_at),
    ),
    after.length > 0 &&
      h(
        "p",
        { class: "soft" },
        "After ",
        after.slice(0, 3).map((each, at) => [at > 0 && ", ", taskLink(each), ` (${each.state})`]),
        after.length > 3 && ` and ${after.length - 3} more`,
      ),
    task.why && !(state === "waiting" && !task.due_at) && h("p", { class: "soft" }, sentence(task.why)),
    said &&
      h("p", { class: "said" }, h("small", {}, task.result ? "Result" : count(notes, "note")), " ", h("bdi", {}, inline(said))),
  );
}

function selection(picked) {
  const clear = () => choose(all(), false);
  return h(
    "div",
    { class: "selection sheet", role: "group", "aria-label": "Selected tasks" },
    h("b", {}, `${picked.length} selected`),
    deeds(picked, clear),
    h("button", { class: "quiet", onclick: clear }, "Clear"),
  );
}
