// Completing the last of the comma-separated recipients in a field.

import { count, h } from "./dom.js";
import { desk } from "./live.js";

const MOST = 8;

function addresses({ people, tables, sessions }) {
  const found = new Map();
  for (const { lineage, project, description } of people) found.set(lineage, description ?? project);
  for (const { address, members } of tables) found.set(address, `group of ${count(members.length, "member")}`);
  for (const { address, title, chair } of people) if (chair) found.set(address, title ?? "this chair alone");
  for (const { address, title, folder } of sessions) found.set(address, title ?? folder);
  return [...found];
}

export function complete(input, list) {
  let offered = [];
  let active = -1;

  function draw() {
    const option = ([address, note], at) =>
      h(
        "li",
        { role: "option", id: `completion-${at}`, "aria-selected": String(at === active), onclick: () => take(at) },
        h("span", { class: "name" }, address),
        h("small", {}, note),
      );
    list.replaceChildren(...offered.map(option));
    list.hidden = !offered.length;
    input.ariaExpanded = String(offered.length > 0);
    input.setAttribute("aria-activedescendant", offered[active] ? `completion-${active}` : "");
  }

  function offer() {
    const earlier = input.value.toLowerCase().split(",").map((part) => part.trim());
    const typed = earlier.pop();
    const place = ([address]) => address.toLowerCase().indexOf(typed);
    const known = desk() ? addresses(desk()) : [];
    offered = known
      .filter((entry) => place(entry) >= 0 && !earlier.includes(entry[0].toLowerCase()))
      .sort((one, other) => place(one) - place(other))
      .slice(0, MOST);
    active = -1; // what was typed is never replaced unasked
    if (offered.length === 1 && offered[0][0].toLowerCase() === typed) offered = [];
    draw();
  }

  function close() {
    offered = [];
    draw();
  }

  function take(at) {
    input.value = [...input.value.split(",").slice(0, -1), offered[at][0]].map((part) => part.trim()).join(", ");
    input.dispatchEvent(new Event("change", { bubbles: true }));
    close();
  }

  input.addEventListener("input", offer);
  input.addEventListener("click", offer);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the field would blur before the click
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      if (!offered.length) offer();
      active = active < 0 && step < 0 ? offered.length - 1 : (active + step + offered.length) % offered.length;
      draw();
    } else if (event.key === "Tab" && offered[active]) return take(active);
    else if (event.key === "Enter" && offered.length) take(Math.max(active, 0));
    else if (event.key === "Escape" && offered.length) close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
