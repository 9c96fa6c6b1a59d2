// One task: its whole story in a dialog, the form for a new one, and what the operator can do to any number.

import { action, get, post } from "./api.js";
import { body } from "./body.js";
import { count, h, listed, renderOne, rescueFocus, sentence, slip, when } from "./dom.js";
import { desk, refresh } from "./live.js";
import { here, href, places } from "./place.js";
import { change, nameInput, named } from "./standing.js";
import { ask, closeWith, deed, showDialog } from "./steady.js";

export const titleOf = (task) => task.subject || task.gist || task.id;

// On the board it opens in place: a new address would scroll the board to its top.
export function taskLink(task) {
  function open(event) {
    if (here().name !== "tasks" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    putInAddress(task.id);
    showTask(task.id);
  }
  return h("a", { href: href("tasks", { id: task.id }), dir: "auto", onclick: open }, titleOf(task));
}

const putInAddress = (id) => here().name === "tasks" && history.replaceState(history.state, "", href("tasks", { id }));

function takers() {
  const { people, tables, operator } = desk();
  return [
    ...tables.map((each) => each.address.replace("table:", "any:")),
    ...people.map((each) => each.lineage).filter((name) => name !== operator),
  ];
}

const which = (tasks) => (tasks.length === 1 ? `“${titleOf(tasks[0])}”` : count(tasks.length, "task"));
const titles = (tasks) => tasks.length > 1 && `${listed(tasks.map((each) => `“${titleOf(each)}”`))}. `;
const inOrder = (tasks) => tasks.toSorted((one, other) => one.order - other.order); // prerequisites first

// One that is refused holds back no other. If all are, this fails.
async function apply(verb, tasks, done, data) {
  const succeeded = [];
  const refusals = new Set();
  for (const { id } of tasks) {
    await post(`/api/task/${verb}`, { id, ...data }).then(
      (changed) => succeeded.push(changed),
      (error) => refusals.add(error.message),
    );
  }
  await refresh();
  if (!succeeded.length) throw new Error(listed([...refusals]));
  report(done, succeeded);
  if (refusals.size) slip(listed([...refusals]), "alarm");
  return true;
}

function report(done, tasks) {
  const { why } = tasks[0];
  slip(`${done} ${which(tasks)}.${why ? ` ${sentence(why)}` : ""}`);
}

// Buttons for those of `tasks` that each applies to. All three set agents going or stop them, so each asks first.
export function deeds(tasks, after = () => {}) {
  function button(verb, work, fits) {
    const fitting = tasks.filter(fits);
    return fitting.length > 0 && deed({}, async () => (await work(fitting)) && after(), verb);
  }
  return [
    button("Retry", retry, (each) => each.may_retry),
    button("Reassign", reassign, (each) => each.state !== "done"),
    button("Cancel task", cancel, (each) => each.may_cancel),
  ];
}

async function retry(tasks) {
  const meaning = "The work is handed out again, with the notes so far.";
  return (await ask(`Retry ${which(tasks)}?`, "Retry", titles(tasks), meaning)) && apply("retry", inOrder(tasks), "Retrying");
}

async function cancel(tasks) {
  const meaning = "Whoever is at it is told to stop, and what depends on it is stuck.";
  return (await ask(`Cancel ${which(tasks)}?`, "Cancel the work", titles(tasks), meaning)) && apply("cancel", tasks, "Cancelled");
}

const reassign = (tasks) =>
  prompt(
    `Reassign ${which(tasks)}`,
    "Reassign",
    ({ to }) => apply("reassign", inOrder(tasks), "Reassigned", { to }),
    h("p", {}, titles(tasks), "Whoever is at it is told to stop. The notes go with it."),
    takerField(),
  );

const takerField = () => field("To", nameInput(takers, { placeholder: "a name, or any:POOL" }));
const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

// A form in a dialog. It resolves to true once `submit` has succeeded, and stays open with what was typed if that fails.
async function prompt(title, verb, submit, ...fields) {
  const trouble = h("p", { class: "trouble", role: "alert", hidden: true });
  async function send(event) {
    try {
      await submit(Object.fromEntries(new FormData(form)));
      closeWith("done")(event);
    } catch (error) {
      Object.assign(trouble, { hidden: false, textContent: error.message });
    }
  }
  const sendOnKeys = ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && form.requestSubmit();
  const close = h("button", { type: "button", class: "button", onclick: closeWith("") }, "Close");
  const footer = h("footer", {}, close, h("button", { class: "button primary", "data-deed": true }, verb));
  const form = h("form", { onsubmit: action(send), onkeydown: sendOnKeys }, fields, trouble, footer);
  return (await showDialog(title, {}, form)) === "done";
}

let blank = null; // the fields of a new task. They outlive their dialog, so Esc loses nothing.

export async function addTask(unfinished) {
  blank ??= {
    key: `page-${Date.now()}-${Math.random().toString(36).slice(2)}`, // a retry after a lost answer makes no twin
    after: h("select", { name: "after" }),
    fields: [
      takerField(),
      field("Subject", h("input", { name: "subject", autocomplete: "off", placeholder: "optional" })),
      field("What to do", h("textarea", { name: "body", rows: "6", required: true })),
      field(
        "Priority",
        h(
          "select",
          { name: "priority" },
          ["low", "normal", "high", "critical"].map((each) => h("option", { selected: each === "normal" }, each)),
        ),
      ),
    ],
  };
  const chosen = blank.after.value;
  blank.after.replaceChildren(
    h("option", { value: "" }, "Nothing"),
    ...unfinished.map((each) => h("option", { value: each.id, selected: each.id === chosen }, titleOf(each))),
  );
  async function add(data) {
    report("Added", [await change("task/add", { ...data, key: blank.key })]);
    blank = null;
  }
  await prompt("New task", "Add", add, blank.fields, field("Start after", blank.after));
}

const [head, words, story, foot] = [h("div"), h("div"), h("div"), h("div")];
const sheet = h("dialog", { class: "story", "aria-label": "Task", tabindex: "-1" }, head, words, story, foot);
document.body.append(sheet);
addEventListener("hashchange", () => location.hash.startsWith("#/tasks") || showTask(null));
let wanted = null;
let shownId = null; // so that an answer on its way does not reopen what Esc has just closed
sheet.onclose = () => {
  if (sheet.open) return;
  rescueFocus(places().find((card) => card.dataset.place === shownId));
  wanted = shownId = null;
  putInAddress(null);
};

// Opens the task of this id, or brings it up to date; with no id, closes it.
export async function showTask(id) {
  wanted = id;
  if (!id) return sheet.close();
  const task = await get(`/api/task?id=${encodeURIComponent(id)}`).catch((error) => void slip(error.message, "alarm"));
  if (wanted !== id) return;
  if (!task) return sheet.open || putInAddress(null);
  const { body: text, attempts, notes, outcome, ...facts } = task;
  renderOne(head, facts, heading);
  renderOne(words, text, (each) => body(each));
  renderOne(story, { attempts, notes, outcome }, events);
  renderOne(foot, facts, () =>
    h("footer", {}, h("a", { href: href("conversations", { thread: task.id }) }, "Its letters"), deeds([facts])),
  );
  if (!sheet.open && shownId !== id) sheet.showModal();
  shownId = id;
}

function heading(task) {
  const fact = (name, ...value) => [h("dt", {}, name), h("dd", {}, value)];
  return h(
    "div",
    {},
    h(
      "header",
      {},
      h("h2", { dir: "auto" }, titleOf(task)),
      h("button", { class: "button", onclick: () => sheet.close() }, "Close"),
    ),
    h(
      "dl",
      {},
      fact("State", h("b", {}, task.state), " since ", when(task.changed_at), task.why && `. ${sentence(task.why)}`),
      fact("For", named(task.to), task.owner && [", taken by ", named(task.owner)]),
      fact("From", named(task.asker), ", ", when(task.created_at), ` · ${task.priority} · `, named(task.id)),
      task.due_at && fact("Not before", when(task.due_at)),
      task.after.length > 0 &&
        fact(
          "After",
          h(
            "ul",
            {},
            task.after.map((each) => h("li", {}, taskLink(each), ` (${each.state})`)),
          ),
        ),
    ),
  );
}

function events({ attempts, notes, outcome }) {
  const said = (letter, what) => ({ seq: letter.seq, at: letter.at, words: [`${what} from `, named(letter.from)], text: letter.body });
  const all = [
    ...attempts.map(({ seq, at, holder, ending }) => ({ seq, at, words: ["Handed to ", named(holder), ending && `; then ${ending}`] })),
    ...notes.map((each) => said(each, "Note")),
    ...(outcome ? [said(outcome, "Result")] : []),
  ];
  all.sort((one, other) => one.seq - other.seq);
  return h(
    "ol",
    {},
    all.map((each) => h("li", {}, h("small", {}, when(each.at), " · ", each.words), each.text && body(each.text))),
  );
}
