// Links: the offices that ask to join this hub, and those that have. It has a tab only on a hub.

import { action, post } from "./api.js";
import { inline } from "./body.js";
import { $, clock, count, empty, h, render, slip, when } from "./dom.js";
import { icon } from "./icons.js";
import { refresh } from "./live.js";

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

const decide = (verb, data, done, question) =>
  action(async () => {
    if (question && !confirm(question)) return;
    await post(`/api/link/${verb}`, data);
    slip(done);
    await refresh();
  });

const stopped = () =>
  h("div", { class: "banner" }, h("p", {}, inline("No office can call: run `valxos-messenger link serve`.")));

const nobody = () =>
  empty(
    icon("link"),
    "No office has asked to join",
    h("p", {}, inline("On the far side, run `valxos-messenger link connect URL --name OFFICE`.")),
  );

function card(label, title, stamp, words, ...row) {
  const header = h(
    "header",
    {},
    h("h2", {}, title),
    stamp && h("p", { class: "rubbers" }, h("span", { class: "rubber" }, stamp)),
    h("p", { class: "why" }, words),
  );
  const foot = h("ul", { class: "held" }, h("li", {}, row));
  return h("section", { class: "concern sheet", "aria-label": label }, header, foot);
}

const named = (name) => h("span", { class: "name" }, name);

function request({ request_id, name, claim, note, asked_at, expires_at }) {
  const button = (look, text, done) => {
    const onclick = decide(text.toLowerCase(), { request_id }, done);
    return h("button", { class: look, "aria-label": `${text} ${request_id}`, onclick }, text);
  };
  return card(
    `Request ${request_id}`,
    [named(name), " asks to join"],
    { taken: "Name taken", reused: "Old name", renewed: "Renewal" }[claim],
    `${note[0].toUpperCase()}${note.slice(1)}. Anyone can ask under any name: approve only the id that its user gave you.`,
    h("p", {}, h("b", { class: "name" }, request_id), h("small", {}, when(asked_at), ` · expires at ${clock(expires_at)}`)),
    button("button", "Deny", `The request of ${name} is denied.`),
    claim !== "taken" && button("button primary", "Approve", `${name} is approved, and attaches by itself.`),
  );
}

function office({ name, state, last_contact, peers, waiting }) {
  const question = `Revoke ${name}? It is cut off at once, and must ask again. Its mail stays.`;
  const onclick = decide("revoke", { name }, `${name} is revoked.`, question);
  return card(
    `Office ${name}`,
    [named(name), ` is ${state}`],
    null,
    `${count(peers, "peer")} · ${count(waiting, "letter")} to send`,
    h("p", {}, h("small", {}, last_contact ? ["Last contact ", when(last_contact)] : "It has not called yet")),
    state !== "revoked" && h("button", { class: "button", "aria-label": `Revoke ${name}`, onclick }, "Revoke"),
  );
}
