// Needs attention: what is stuck, why, and the button that frees it.

import { action, post } from "./api.js";
import { inline } from "./body.js";
import { $, count, empty, h, render, renderOne, slip, when } from "./dom.js";
import { icon } from "./icons.js";
import { acknowledge } from "./letter.js";
import { desk as currentDesk, refresh } from "./live.js";
import { href } from "./place.js";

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
  lede: "Mail and tasks that will not move without you. None of it is lost.",
  panel: "attention",
  badge: (desk) => desk.concern_count + desk.stuck_tasks.length,
  show(desk) {
    const unlisted = desk.concern_count - desk.concerns.length;
    const items = [...desk.stuck_tasks, ...desk.concerns, ...(unlisted ? [{ unlisted }] : [])];
    const make = (item) => {
      if (item.unlisted) return h("p", {}, `And ${item.unlisted} more, once these are freed.`);
      return item.task_id ? taskCard(item) : card(item);
    };
    if (items.length) render($("attention"), items, (item) => item.task_id ?? `${item.code} ${item.name}`, make);
    else renderOne($("attention"), true, calm);
  },
};

const calm = () =>
  empty(
    icon("check"),
    "Nothing is stuck",
    h("p", {}, "Mail that is overdue, misaddressed, held or braked would show here, each with its remedy."),
  );

const remedy = (path, data, done) =>
  action(async (event) => {
    const { warnings = [] } = await post(path, data(event));
    slip(done);
    for (const warning of warnings) slip(`It waits: ${warning}`, "warning");
    await refresh();
  });

function taskCard({ task_id: id, state, to, asker, subject, changed_at, remedy: advice }) {
  const rubber = h("span", { class: "rubber" }, state === "stuck" ? "Stuck" : "Waiting");
  const about = h("small", {}, `${id}, from `, h("span", { class: "name" }, asker), " · ", when(changed_at));
  return h(
    "section",
    { class: "concern sheet", "aria-label": `Task ${id}` },
    h(
      "header",
      {},
      h("h2", {}, "A task for ", h("span", { class: "name" }, to)),
      h("p", { class: "rubbers" }, rubber),
      h("p", { class: "why" }, inline(advice[0].toUpperCase() + advice.slice(1))),
    ),
    h("ul", { class: "held" }, h("li", {}, h("p", {}, h("span", { dir: "auto" }, subject ?? "No subject"), about))),
  );
}

function card(concern) {
  const [head, cure, rest] = [h("div"), h("div"), h("div")];
  const letters = h("ul", { class: "held" });
  const node = h("section", { class: "concern sheet" }, head, cure, letters, rest);
  node.update = (changed) => {
    const { name, remedies, candidates, suggestions } = changed;
    const others = changed.count - changed.letters.length;
    node.ariaLabel = `Mail for ${name}`;
    renderOne(head, changed, heading);
    if (remedies.includes("designate")) renderOne(cure, { name, chairs: candidates.map(chairAt) }, designation);
    if (remedies.includes("forward")) renderOne(cure, { name, suggestions }, forwarding);
    render(letters, changed.letters, (letter) => letter.seq, (letter) => row(letter, changed));
    const all = h("a", { href: href("all", { peer: name, state: "open" }) }, "See the others");
    renderOne(rest, others, () => h("p", { class: "others" }, all));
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

function chairAt(address) {
  const { title, project, branch } = currentDesk().people.find((person) => person.address === address) ?? {};
  return { address, about: [title, project, branch].filter(Boolean).join(" · ") };
}

export function designateButton(lineage, chair, look) {
  const onclick = remedy("/api/designate", () => ({ lineage, chair }), `${chair} now gets the mail of ${lineage}.`);
  return h("button", { class: look, "aria-label": `Designate ${chair}`, onclick }, "Designate");
}

const designation = ({ name, chairs }) =>
  h(
    "div",
    { class: "cure" },
    chairs.map(({ address, about }) =>
      h(
        "div",
        { class: "choice" },
        h("p", {}, h("b", { class: "name" }, address), h("small", {}, about)),
        designateButton(name, address, "button primary"),
      ),
    ),
  );

function forwarding({ name, suggestions }) {
  const data = ({ target }) => ({ old: name, new: target.elements.to.value });
  return h(
    "form",
    { class: "cure", onsubmit: remedy("/api/forward", data, `Mail for ${name} is now forwarded.`) },
    h("label", {}, "Send this name’s mail on to", nameInput(suggestions, isName)),
    h("button", { class: "button primary" }, "Forward"),
  );
}

function nameInput(suggestions, fits) {
  const value = suggestions.find(fits);
  const list = `names-${Math.random().toString(36).slice(2)}`;
  const names = new Set(currentDesk().people.map((person) => person.lineage).filter(fits));
  return [
    h("input", { name: "to", value, list, required: true, autocomplete: "off", spellcheck: "false" }),
    h("datalist", { id: list }, [...names].map((name) => h("option", { value: name }))),
  ];
}

function row(letter, { remedies, suggestions }) {
  const data = ({ target }) => ({ msg_id: letter.id, to: target.elements.to.value });
  const again = h(
    "form",
    { class: "cure", hidden: true, onsubmit: remedy("/api/resend", data, "Sent again; the first is withdrawn.") },
    h("label", {}, "Send it again to", nameInput([...suggestions, letter.to], isSingle)),
    h("button", { class: "button primary" }, "Send again"),
  );
  const toggle = ({ currentTarget }) => {
    again.hidden = !again.hidden;
    currentTarget.ariaExpanded = String(!again.hidden);
    again.elements.to.focus();
  };
  const withdraw = remedy("/api/withdraw", () => ({ msg_id: letter.id }), "Withdrawn: it will wake nobody.");
  const buttons = {
    acknowledge: h("button", { class: "button", onclick: acknowledge(letter.id) }, "Acknowledge"),
    resend: h("button", { class: "button", "aria-expanded": "false", onclick: toggle }, "Resend"),
    withdraw: h("button", { class: "button", onclick: withdraw }, "Withdraw"),
  };
  return h(
    "li",
    {},
    h(
      "p",
      {},
      h("a", { href: href("all", { thread: letter.thread }), dir: "auto" }, letter.subject ?? letter.gist),
      h("small", {}, "from ", h("span", { class: "name" }, letter.from), " · ", when(letter.at)),
    ),
    remedies.map((name) => buttons[name]),
    again,
  );
}
