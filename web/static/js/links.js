// Links: the offices that ask to join this hub, and those that have. It has a tab only on a hub.

import { sheet } from "./attention.js";
import { inline } from "./body.js";
import { $, clock, count, empty, h, render, sentence, slip, when } from "./dom.js";
import { icon } from "./icons.js";
import { change, named } from "./standing.js";
import { ask, deed } from "./steady.js";

export const links = {
  name: "links",
  key: "5",
  title: "Links",
  icon: "link",
  lede: "Other offices that exchange mail with this one. None gets in until you approve it.",
  panel: "links",
  badge: (desk) => desk.links?.requests.length,
  show(desk) {
    const { serving, requests = [], offices = [] } = desk.links ?? {};
    const items = [
      ...(serving ? [] : [{ kind: "stopped" }]),
      ...requests.map((each) => ({ kind: "request", key: each.request_id, ...each })),
      ...offices.map((each) => ({ kind: "office", key: each.name, ...each })),
    ];
    const makers = { stopped, request, office, nobody };
    const shown = items.length ? items : [{ kind: "nobody" }];
    render($("links"), shown, (item) => `${item.kind} ${item.key}`, (item) => makers[item.kind](item));
  },
};

// None of these can be undone, so each asks first, by name.
function decision({ verb, label, look = "button", data, question, meaning, done }) {
  async function decide() {
    if (!(await ask(question, verb, meaning))) return;
    await change(`link/${verb.toLowerCase()}`, data);
    slip(done);
  }
  return deed({ class: look, "aria-label": `${verb} ${label}` }, decide, verb);
}

const stopped = () =>
  h("div", { class: "banner" }, h("p", {}, inline("No office can call: run `valxos-messenger link serve`.")));

const nobody = () =>
  empty(
    icon("link"),
    "No office has asked to join",
    h("p", {}, inline("On the far side, run `valxos-messenger link connect URL --name OFFICE`.")),
  );

function request({ request_id, name, claim, note, asked_at, expires_at }) {
  const button = (verb, words) =>
    decision({ verb, label: request_id, data: { request_id }, question: `${verb} ${name}, request ${request_id}?`, ...words });
  const approval = {
    look: "button primary",
    meaning: "It can then write to every name here, and see who is here.",
    done: `${name} is approved, and attaches by itself.`,
  };
  return sheet(
    `Request ${request_id}`,
    [named(name), " asks to join"],
    { taken: "Name taken", reused: "Old name", renewed: "Renewal" }[claim],
    `${sentence(note)} Anyone can ask under any name: approve only the id that its user gave you.`,
    [
      h("p", {}, h("b", { class: "name" }, request_id), h("small", {}, when(asked_at), ` · expires at ${clock(expires_at)}`)),
      button("Deny", { meaning: "It would have to ask again.", done: `The request of ${name} is denied.` }),
      claim !== "taken" && button("Approve", approval),
    ],
  );
}

function office({ name, state, last_contact, peers, waiting }) {
  const meaning = "It is cut off at once, and must ask again. Its mail stays.";
  const revoking = { verb: "Revoke", label: name, data: { name }, question: `Revoke ${name}?`, meaning, done: `${name} is revoked.` };
  return sheet(
    `Office ${name}`,
    [named(name), ` is ${state}`],
    null,
    `${count(peers, "peer")} · ${count(waiting, "letter")} to send`,
    [
      h("p", {}, h("small", {}, last_contact ? ["Last contact ", when(last_contact)] : "It has not called yet")),
      state !== "revoked" && decision(revoking),
    ],
  );
}
