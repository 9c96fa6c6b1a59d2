// Who is here, in brief: the rail beside the mail.

import { inline } from "./body.js";
import { compose } from "./composer.js";
import { $, count, h, render } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./place.js";
import { age, lamp, lampOf, rankOf, stateOf } from "./standing.js";
import { keepOrder } from "./steady.js";

const ON_THE_RAIL = 10;
const FACTEUR = {
  running: ["is on its round"],
  silent: ["has gone silent", "It is running, but has not finished a round lately. Run `valxos-doctor`."],
  stopped: ["is not running", "Sessions with the plugin wake by themselves. For the others, run `facteur`."],
};

export function showRail(desk) {
  const people = desk.people.filter((each) => each.lineage !== desk.operator).sort((one, other) => rankOf(one) - rankOf(other));
  const listed = keepOrder($("rail-people"), people, (each) => each.address).slice(0, ON_THE_RAIL);
  const items = [{ address: " facteur", ...desk.facteur }, ...listed, { address: " rest", rest: people.length - listed.length }];
  const make = (item) => ("rest" in item ? rest(item) : item.lineage ? hole(item) : facteur(item));
  render($("rail-people"), items, (each) => each.address, make);
}

export function facteur({ state }) {
  const [brief, advice] = FACTEUR[state];
  const standing = h("p", { class: "standing" }, lamp(state), h("b", {}, `The Facteur ${brief}`));
  return h("div", { class: `hole facteur ${state}` }, standing, advice && h("p", { class: "soft" }, inline(advice)));
}

export const lettersLink = (peer, ...label) =>
  h("a", { class: "name", href: href("all", { peer }), title: "See its letters" }, label);

export const writeButton = (to) =>
  h("button", { class: "quiet", "aria-label": `Write to ${to}`, onclick: () => compose(to) }, icon("pen"));

export const unreadTag = ({ unread, overdue }) =>
  unread > 0 &&
  h(
    "span",
    { class: `tag ${overdue ? "overdue" : "unread"}` },
    `${unread.toLocaleString("en")} ${overdue ? "unread, overdue" : "unread"}`,
  );

function hole(person) {
  const { lineage, address, description, as_of } = person;
  const place = [...new Set([person.title, person.project, person.chair && person.branch])].filter(Boolean).join(" · ");
  return h(
    "div",
    { class: "hole" },
    h(
      "header",
      {},
      h("h3", {}, lettersLink(address, lineage, h("small", {}, address.slice(lineage.length)))),
      writeButton(address),
    ),
    h(
      "p",
      { class: "standing" },
      lampOf(person),
      h("span", {}, stateOf(person), as_of && [", heard ", age(as_of), " ago"]),
      unreadTag(person),
    ),
    place && h("p", { class: "soft" }, place),
    description && h("p", { class: "soft said", dir: "auto" }, description),
  );
}

const rest = ({ rest }) =>
  h("p", { class: "hole" }, h("a", { href: href("people") }, rest ? `And ${count(rest, "other")}` : "See everybody"));
