// How far a letter has come: a strip of four steps, or for a letter to several, one stamp for each reader.

import { clock, h } from "./dom.js";

const STEPS = { waiting: "Waiting", carried: "Carried", delivered: "Delivered", acked: "Acked" };
const STAGES = Object.keys(STEPS);

// The steps are changed in place, so that one is seen to fill.
export function strip() {
  const steps = STAGES.map((stage) => h("span", {}, h("b", {}, STEPS[stage]), h("small")));
  const node = h("div", { class: "stamp", role: "img" }, steps);
  node.update = ({ stage, stamps }) => {
    const reached = STAGES.indexOf(stage);
    node.ariaLabel = `${STEPS[stage]}, step ${reached + 1} of 4`;
    STAGES.forEach((step, at) => {
      steps[at].className = stamps[step] ? "done" : at < reached ? "skipped" : "";
      steps[at].lastChild.textContent = stamps[step] ? clock(stamps[step]) : at < reached ? "–" : "";
      steps[at].title = stamps[step] ? new Date(stamps[step]).toLocaleString() : at < reached ? "Not needed" : "Not yet";
    });
  };
  return node;
}

export function sheetOfStamps({ copies }) {
  const stamps = copies.map(({ to }) => h("span", { class: "done" }, h("b", {}, to), h("small")));
  const frames = stamps.map((stamp) => h("div", { class: "stamp", role: "img" }, stamp));
  const node = h("div", { class: "stamps" }, frames);
  node.update = (letter) => {
    letter.copies.slice(0, stamps.length).forEach(({ to, stage, lapsed, why }, at) => {
      const word = lapsed && stage !== "acked" ? lapsed : STEPS[stage];
      Object.assign(frames[at], { ariaLabel: `${to}: ${word}`, title: why ?? "" });
      frames[at].dataset.stage = stage;
      stamps[at].lastChild.textContent = word;
    });
  };
  return node;
}
