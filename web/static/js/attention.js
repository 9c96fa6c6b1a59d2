// Needs attention: what is blocked or stuck, why, and the button that frees it.

import { action, get } from "./api.js";
import { inline } from "./body.js";
import { compose } from "./composer.js";
import { $, count, empty, h, render, renderOne, sentence, slip, when } from "./dom.js";
import { icon } from "./icons.js";
import { WITHDRAWAL } from "./letter.js";
import { desk as currentDesk } from "./live.js";
import { href, queryString } from "./place.js";
import { age, change, designateButton, history, lampOf, nameInput, named, stateOf } from "./standing.js";
import { ask, deed, keepOrder, offerUndo } from "./steady.js";
import { deeds, taskLink } from "./task.js";

// Any other reason is labelled "Held", and explained in the office's own words.
const LABELS = {
  ambiguous: "Ambiguous",
  "ambiguous-address": "Ambiguous",
  "ambiguous-session": "Ambiguous",
  unknown: "Unknown recipient",
  "unknown-chair": "Unknown recipient",
  "no-session": "Unknown recipient",
  away: "Away",
  "link-away": "Away",
  "link-ambiguous": "Ambiguous",
  "link-refused": "Refused",
  "client-refused": "Refused",
  braked: "Braked",
  "braked-until-typed": "Braked",
  "out-of-rings": "Out of rings",
  "out-of-pushes": "Out of rings",
};

// What the office takes: a plain name for a forward, and any one address but a group's for a resend.
const isName = (address) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(address);
const isSingle = (address) => !/^table:|,/i.test(address);

export const attention = {
  name: "attention",
  key: "3",
  title: "Needs attention",
  brief: "Attention",
  icon: "flag",
  lede: "Sessions, tasks and mail that will not move without you. Nothing is lost.",
  panel: "attention",
  badge: (desk) => troubles(desk).length + desk.concern_count,
  show(desk) {
    const unlisted = desk.concern_count - desk.concerns.length;
    const items = [
      ...troubles(desk),
      ...desk.concerns.map((each) => ({
        kind: "mail",
        key: `${each.code} ${each.name}`,
        ...each,
        chairs: each.candidates.map(personAt),
      })),
      ...(unlisted ? [{ kind: "unlisted", key: "unlisted", unlisted }] : []),
    ];
    const keyOf = (item) => item.key;
    if (items.length) render($("attention"), keepOrder($("attention"), items, keyOf), keyOf, (item) => CARDS[item.kind](item));
    else renderOne($("attention"), true, calm);
  },
};

const CARDS = {
  blocked: blockedCard,
  task: taskCard,
  conflict: conflictCard,
  mail: mailCard,
  unlisted: ({ unlisted }) => h("p", {}, `And ${unlisted} more, once these are freed.`),
};

const personAt = (address) => currentDesk().people.find((person) => person.address === address);

// All but the mail. Both sides of a conflict list it, and it is shown once.
function troubles({ people, stuck_tasks }) {
  const pairs = new Map();
  for (const { address, conflicts } of people) {
    for (const [who, files] of Map.groupBy(conflicts, (each) => each.who)) {
      const pair = [address, who].sort();
      if (!pairs.has(`${pair}`)) pairs.set(`${pair}`, { kind: "conflict", key: `conflict ${pair}`, pair, owner: address, files });
    }
  }
  return [
    ...people.filter((each) => each.blocked).map((each) => ({ kind: "blocked", key: `blocked ${each.address}`, ...each })),
    ...stuck_tasks.map((each) => ({ kind: "task", key: each.id, ...each })),
    ...pairs.values(),
  ];
}

const calm = () =>
  empty(
    icon("check"),
    "Nothing is stuck",
    h(
      "p",
      {},
      "A blocked session, a stuck task, a conflict, or mail that is held or overdue would show here, each with its remedy.",
    ),
  );

export function sheet(label, title, rubber, why, ...lines) {
  const stamp = rubber && h("p", { class: "rubbers" }, h("span", { class: "rubber" }, rubber));
  const header = h("header", {}, h("h2", {}, title), stamp, h("p", { class: "why" }, why));
  return h(
    "section",
    { class: "concern sheet", "aria-label": label },
    header,
    h(
      "ul",
      { class: "held" },
      lines.map((line) => h("li", {}, line)),
    ),
  );
}

function blockedCard(person) {
  const { address, since, folder, title, harness, branch, tasks } = person;
  const why = ["It has been ", stateOf(person), " for ", age(since), ". Answer it in its own terminal."];
  const where = h("small", {}, [harness, title, branch].filter(Boolean).join(" · "));
  const held = tasks.map((task) => h("p", {}, taskLink(task), h("small", {}, "the task that it holds")));
  return sheet(
    `Session ${address}`,
    [named(address), " waits for you"],
    "Blocked",
    why,
    h("p", {}, h("code", {}, folder), where),
    ...held,
  );
}

function taskCard(task) {
  const about = h("small", {}, `${task.id}, from `, named(task.asker), " · ", when(task.changed_at));
  const line = [h("p", {}, taskLink(task), about), deeds([task])];
  return sheet(
    `Task ${task.id}`,
    ["A task for ", named(task.to)],
    task.state === "stuck" ? "Stuck" : "Waiting",
    sentence(task.why),
    line,
  );
}

function conflictCard({ pair, owner, files }) {
  const write = h("button", { class: "button", onclick: () => compose(pair.join(", ")) }, "Write to both");
  const lines = files.map(({ path, lines, at }, place) => [
    h("p", {}, h("code", {}, path), h("small", {}, lines && [`at line ${lines} for `, named(owner), " · "], "found ", when(at))),
    place === 0 && write,
  ]);
  const title = [named(pair[0]), " and ", named(pair[1])];
  return sheet(
    `Conflict of ${pair.join(" and ")}`,
    title,
    "Conflict",
    "Their changes will not merge. Tell them whose stands.",
    ...lines,
  );
}

function mailCard(concern) {
  const [head, cure, rest] = [h("div"), h("div"), h("div")];
  const letters = h("ul", { class: "held" });
  const node = h("section", { class: "concern sheet" }, head, cure, letters, rest);
  let latest, unfolded;
  const list = (shown) =>
    render(
      letters,
      shown,
      (letter) => letter.seq,
      (letter) => row(letter, latest),
    );
  async function unfold() {
    const asked = (unfolded = latest);
    const found = await get(`/api/stuck?${queryString({ name: asked.name, code: asked.code })}`);
    if (asked === latest) list(found.letters);
  }
  node.update = (changed) => {
    const { name, remedies, chairs, suggestions } = (latest = changed);
    node.ariaLabel = `Mail for ${name}`;
    renderOne(head, changed, heading);
    if (remedies.includes("designate")) renderOne(cure, chairs.filter(Boolean), designation);
    if (remedies.includes("forward")) renderOne(cure, { name, suggestions }, forwarding);
    if (unfolded) unfold().catch(() => list(changed.letters));
    else list(changed.letters);
    renderOne(rest, changed.count > 1, () => wholeHeap(() => latest, unfold));
    rest.querySelector(".others")?.toggleAttribute("hidden", changed.count <= changed.letters.length);
  };
  node.update(concern);
  return node;
}

function heading({ name, code, stuck, why, count: letters, overdue, at_least }) {
  return h(
    "header",
    {},
    h("h2", {}, `${at_least ? "At least " : ""}${count(letters, "letter")} for `, h("span", { class: "name" }, name)),
    h(
      "p",
      { class: "rubbers" },
      stuck && h("span", { class: "rubber" }, LABELS[code] ?? "Held"),
      overdue > 0 && h("span", { class: "rubber" }, "Overdue"),
    ),
    h("p", { class: "why" }, inline(why)),
  );
}

function designation(chairs) {
  const choice = (person) => {
    const about = [stateOf(person), person.title, person.project, person.branch].filter(Boolean).join(" · ");
    const words = h(
      "p",
      {},
      h("b", { class: "name standing" }, lampOf(person), person.address),
      h("small", {}, about),
      person.started && history(person),
    );
    return h("div", { class: "choice" }, words, designateButton(person, "button primary"));
  };
  return h("div", { class: "cure" }, chairs.map(choice));
}

// A label, a name and a button.
function nameForm({ label, verb, suggestions, fits, hidden }, work) {
  const names = () =>
    currentDesk()
      .people.map((person) => person.lineage)
      .filter(fits);
  return h(
    "form",
    { class: "cure", hidden, onsubmit: action(({ target }) => work(target.elements.to.value.trim())) },
    h("label", {}, label, nameInput(names, { value: suggestions.find(fits) })),
    h("button", { class: "button primary", "data-deed": true }, verb),
  );
}

// Ending a forward does not bring back the letters that it has carried, so it is asked about too.
const forwarding = ({ name, suggestions }) =>
  nameForm({ label: "Send this name’s mail on to", verb: "Forward", suggestions, fits: isName }, async (to) => {
    const lasts = `It covers later letters too, whenever nobody has the name ${name}, until you end it under Team.`;
    if (!(await ask(`Forward the mail of ${name} to ${to}?`, "Forward", lasts))) return;
    await change("forward", { old: name, new: to });
    offerUndo(`Mail for ${name} goes to ${to}, while nobody has that name.`, () => change("unforward", { old: name }));
  });

// The buttons for one letter, or for all. `target()` says what a click would act on now; `act` does it.
function remedyButtons({ remedies, suggestions, name }, suffix, target, act) {
  async function confirmed(verb, ending, meaning, to) {
    const { words, ...data } = target();
    if (await ask(`${verb} ${words}${ending}?`, verb, meaning)) await act(verb.toLowerCase(), { ...data, to });
  }
  const resend = (to) => confirmed("Resend", ` to ${to}`, "What was sent first is withdrawn.", to);
  const again = nameForm(
    { label: "Send again to", verb: "Send again", suggestions: [...suggestions, name], fits: isSingle, hidden: true },
    resend,
  );
  const toggle = ({ currentTarget }) => {
    again.hidden = !again.hidden;
    currentTarget.ariaExpanded = String(!again.hidden);
    again.elements.to.focus();
  };
  const buttons = {
    acknowledge: deed(
      {},
      () => confirmed("Acknowledge", "", "The sender takes that to mean that you have read it."),
      `Acknowledge${suffix}`,
    ),
    resend: h("button", { class: "button", "aria-expanded": "false", onclick: toggle }, `Resend${suffix}`),
    withdraw: deed({}, () => confirmed("Withdraw", "", WITHDRAWAL), `Withdraw${suffix}`),
  };
  return [remedies.map((remedy) => buttons[remedy]), again];
}

const DONE = { acknowledge: "Acknowledged", resend: "Sent again", withdraw: "Withdrawn" };

function wholeHeap(latest, unfold) {
  const target = () => {
    const { name, code, through, count: number, at_least } = latest();
    return { words: `all ${number.toLocaleString("en")}${at_least ? " or more" : ""} letters for ${name}`, name, code, through };
  };
  async function act(remedy, data) {
    const { count: number, refusals, more } = await change(`stuck/${remedy}`, data);
    slip(`${DONE[remedy]}: ${count(number, "letter")}.${more ? " More are left." : ""}`);
    if (refusals.length) slip(`${count(refusals.length, "letter")} left: ${refusals[0]}`, "warning");
  }
  const others = h("button", { class: "quiet others", onclick: action(unfold) }, "See the others");
  return h("div", { class: "all" }, h("span", {}, others), ...remedyButtons(latest(), " all", target, act));
}

function row(letter, concern) {
  const title = letter.subject ?? letter.gist;
  const target = () => ({ words: `“${title}” for ${letter.to}`, msg_id: letter.id });
  async function act(remedy, data) {
    await change(remedy === "acknowledge" ? "accuser" : remedy, data);
    slip(`${DONE[remedy]}.`);
  }
  const link = h("a", { href: href("conversations", { thread: letter.thread, at: letter.id }), dir: "auto" }, title);
  const words = h("p", {}, link, h("small", {}, "from ", named(letter.from), " · ", when(letter.at)));
  return h("li", {}, words, ...remedyButtons({ ...concern, name: letter.to }, "", target, act));
}
