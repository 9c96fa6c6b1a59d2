// How a session stands, in words that Team, the rail and Needs attention share.

import { post } from "./api.js";
import { h, slip } from "./dom.js";
import { desk, refresh } from "./live.js";
import { deed, offerUndo } from "./steady.js";

const STATES = { idle: "idle", busy: "working", interrupted: "interrupted" };

export const named = (name) => h("span", { class: "name" }, name);

export function stateOf({ chair, state, blocked, linked, wake }) {
  if (linked && wake.reason?.startsWith("link-")) return "out of reach";
  if (chair === false) return "no session";
  if (!blocked) return STATES[state] ?? "state unknown";
  if (blocked.on !== "permission") return "blocked at a question";
  return `blocked at a permission prompt${blocked.tool ? ` for ${blocked.tool}` : ""}`;
}

export const lamp = (kind) => h("i", { class: `lamp ${kind ?? ""}` });
export const lampOf = (person) => lamp(person.blocked ? "blocked" : person.state);

const NEEDS = [
  (each) => each.blocked,
  (each) => each.conflict_count,
  (each) => each.overdue,
  (each) => each.state === "interrupted",
];
export const needsYou = (person) => NEEDS.some((has) => has(person));

// The lower, the sooner it is listed.
export const rankOf = (person) =>
  [...NEEDS, (each) => each.state === "busy", (each) => each.chair, () => true].findIndex((has) => has(person));

function span(at) {
  const seconds = Math.max(0, Math.floor((Date.now() - new Date(at)) / 1000));
  const units = [
    [172_800, 86_400, "days"],
    [7_200, 3_600, "h"],
    [60, 60, "min"],
    [0, 1, "s"],
  ];
  const [, size, unit] = units.find(([least]) => seconds >= least);
  return `${Math.floor(seconds / size)}\u00a0${unit}`;
}

export const age = (at) => h("time", { class: "age", datetime: at, title: new Date(at).toLocaleString() }, span(at));

setInterval(() => {
  for (const node of document.querySelectorAll(".age")) {
    if (node.firstChild.data !== span(node.dateTime)) node.firstChild.data = span(node.dateTime);
  }
}, 1_000);

// What tells apart the chairs of one name.
export function history({ started, last_deed: last }) {
  const did = last ? [`last ${last.verb} “`, h("bdi", {}, last.what), "” ", age(last.at), " ago"] : ["no letter or edit yet"];
  return h("small", {}, "Started ", age(started), " ago · ", did);
}

export async function change(path, data) {
  const answer = await post(`/api/${path}`, data);
  for (const warning of answer.warnings ?? []) slip(`Note: ${warning}`, "warning");
  await refresh();
  return answer;
}

export function designateButton({ lineage, address, designated }, look = "button") {
  async function choose() {
    const before = desk().people.find((each) => each.lineage === lineage && each.designated)?.address;
    const set = (chair) => change(chair ? "designate" : "release", { lineage, chair });
    await set(designated ? null : address);
    offerUndo(designated ? `${lineage} has no designated chair now.` : `${address} now gets the mail of ${lineage}.`, () =>
      set(before),
    );
  }
  const verb = designated ? "Release" : "Designate";
  return deed({ class: look, "aria-label": `${verb} ${address}` }, choose, verb);
}

// A field that offers these names, and takes any.
export function nameInput(names, attributes) {
  const list = `names-${Math.random().toString(36).slice(2)}`;
  const options = h("datalist", { id: list });
  const offer = () => options.replaceChildren(...[...new Set(names())].map((name) => h("option", { value: name })));
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return [h("input", { name: "to", list, required: true, onfocus: offer, ...plain, ...attributes }), options];
}
