// Keeping a list up to date. What is new comes in only where it moves nothing; otherwise it is announced, and waits.

import { $ } from "./dom.js";

// Gives follow(state, load), which calls `load` unless `state` is the one last loaded, and resolves when the list
// has been drawn. One request goes at a time: under a flood of changes, the last one wins.
export function follower(panel) {
  let wanted = null;
  let running = null;
  async function run() {
    panel.ariaBusy = "true";
    for (let asked; asked !== wanted; ) {
      asked = wanted;
      if (!(await asked.load())) asked.state = null; // it failed, so the next news from the door tries again
    }
    panel.ariaBusy = "false";
    running = null;
  }
  return (state, load) => {
    if (state === wanted?.state) return running;
    wanted = { state, load };
    return (running ??= run());
  };
}

// Age and reach change a letter with no new revision, and then show in the rest of the desk.
export const stateOf = (desk) => JSON.stringify([desk.revision, desk.concerns, desk.people]);

export const hasRoomBelow = (list) => list.getBoundingClientRect().bottom < innerHeight;

// With no words, the announcement goes.
export function announce(words, show) {
  $("news").hidden = !words;
  $("news").onclick = show;
  if ($("news").textContent !== (words || "")) $("news").textContent = words || "";
}
