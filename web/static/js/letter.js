// One letter: who and when, its stamp, its text, and what can be done with it.

import { action, get, post } from "./api.js";
import { body, inline } from "./body.js";
import { reply } from "./composer.js";
import { clock, h, renderOne, when } from "./dom.js";
import { icon } from "./icons.js";
import { refresh } from "./live.js";
import { watch } from "./reading.js";

const STEPS = { waiting: "Waiting", carried: "Carried", delivered: "Delivered", acked: "Acked" };

export const acknowledge = (id) => action(() => post("/api/accuser", { msg_id: id }).then(refresh));

export const wholeLetter = (id) => get(`/api/letter?${new URLSearchParams({ id })}`);

export function letterNode(letter) {
  const [head, text, foot, history] = ["head", "text", "foot", "history"].map((name) => h("div", { class: name }));
  const stamp = stampNode();
  const node = h("article", { class: "letter", tabindex: "-1" }, head, stamp, text, foot, history);
  let whole = null; // with all of its body, and its timeline
  let expanded = false;
  let traced = false;

  const load = async () => {
    whole = await wholeLetter(letter.id);
    draw();
  };
  const expand = action(() => {
    expanded = true;
    return load();
  });
  const trace = action(() => {
    traced = !traced;
    return traced ? load() : draw();
  });

  function draw() {
    const shown = expanded && whole ? whole : letter;
    node.letter = { ...letter, clipped: shown.clipped };
    node.dataset.stage = letter.stage;
    node.ariaLabel = `From ${letter.from} to ${letter.to}`;
    node.classList.toggle("outgoing", letter.outgoing);
    if (letter.incoming && letter.stage !== "acked") node.classList.add("fresh"); // it stays, once read
    stamp.update(letter);
    renderOne(head, letter, heading);
    renderOne(text, { body: shown.body, clipped: shown.clipped }, (data) => body(data.body, data));
    renderOne(foot, { ...node.letter, traced }, (data) => actions(data, expand, trace));
    renderOne(history, traced && whole, timeline);
    watch(node);
  }

  node.update = (changed) => {
    letter = changed;
    draw();
    if (traced) load().catch(() => {}); // the banner reports a door that has gone
  };
  draw();
  return node;
}

// The name stands out from its chair's number.
const address = (text) => text.split(/(#.*)/).map((part, at) => (at % 2 ? h("span", { class: "chair" }, part) : part));

function heading(letter) {
  const tag = (word, kind = word) => h("span", { class: `tag ${kind}` }, word);
  return h(
    "header",
    {},
    h(
      "p",
      { class: "parties" },
      h("b", {}, address(letter.from)),
      h("span", { class: "arrow", role: "img", "aria-label": "to" }, "→"),
      h("span", {}, address(letter.to)),
    ),
    h(
      "p",
      { class: "particulars" },
      when(letter.at),
      h("span", { class: "type" }, letter.type),
      letter.priority === "normal" ? h("span", {}, "normal") : tag(letter.priority),
      letter.overdue && tag("Overdue", "overdue"),
      letter.lapsed && tag(letter.lapsed, "lapsed"),
    ),
    letter.ownSubject && h("p", { class: "subject", dir: "auto" }, letter.subject),
  );
}

// The steps are changed in place, so that one is seen to fill.
function stampNode() {
  const steps = Object.keys(STEPS).map((stage) => h("span", {}, h("b", {}, STEPS[stage]), h("small")));
  const node = h("div", { class: "stamp", role: "img" }, steps);
  node.update = ({ stage, stamps }) => {
    const reached = Object.keys(STEPS).indexOf(stage);
    node.ariaLabel = `${STEPS[stage]}, step ${reached + 1} of 4`;
    Object.keys(STEPS).forEach((step, at) => {
      steps[at].className = stamps[step] ? "done" : at < reached ? "skipped" : "";
      steps[at].lastChild.textContent = stamps[step] ? clock(stamps[step]) : at < reached ? "–" : "";
      steps[at].title = stamps[step] ? new Date(stamps[step]).toLocaleString() : at < reached ? "Not needed" : "Not yet";
    });
  };
  return node;
}

function actions(letter, expand, trace) {
  const owed = letter.incoming && letter.stage !== "acked";
  const answer = h("button", { class: "quiet reply", onclick: () => reply(letter) }, icon("reply"), "Reply");
  return h(
    "footer",
    {},
    letter.stuck && h("p", { class: "trouble" }, inline(letter.why), " ", h("a", { href: "#/attention" }, "Free it")),
    letter.clipped && h("button", { class: "button", onclick: expand }, "Read the whole letter"),
    owed &&
      !letter.ordinary &&
      h("button", { class: "button primary", onclick: acknowledge(letter.id) }, icon("check"), "Acknowledge"),
    answer,
    h("button", { class: "quiet", "aria-expanded": String(letter.traced), onclick: trace }, icon("clock"), "Timeline"),
  );
}

const timeline = (letter) =>
  h(
    "div",
    { class: "timeline" },
    h(
      "ol",
      { "aria-label": "Timeline" },
      letter.timeline.map((event) => h("li", {}, when(event.at, true), h("span", {}, event.text))),
      letter.why && h("li", { class: "now" }, h("time", {}, "now"), h("span", {}, inline(letter.why))),
    ),
    h("code", {}, letter.id),
  );
