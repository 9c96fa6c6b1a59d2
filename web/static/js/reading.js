// Tells the door which of the operator's letters have been before their eyes: in My mail, on screen, in a visible tab.

import { get } from "./api.js";
import { refresh } from "./live.js";

const DWELL = 500; // scrolling past a letter is not reading it

const onScreen = new Set();
const reported = new Set();
let timer = null;

const observer = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) onScreen[isIntersecting ? "add" : "delete"](target);
  schedule();
});

// `node` is a letter's element. Its text is what has to be seen.
export function watch(node) {
  observer[isUnread(node.letter) ? "observe" : "unobserve"](node.querySelector(".text"));
  schedule();
}

export function schedule() {
  const due = readable();
  if (due.length) timer ??= setTimeout(report, DWELL, due);
}

const isUnread = ({ incoming, clipped, ordinary, stage, seq }) =>
  incoming && !clipped && stage !== "acked" && (ordinary || stage !== "delivered") && !reported.has(seq);

function readable() {
  for (const text of onScreen) if (!text.isConnected || !isUnread(text.parentNode.letter)) onScreen.delete(text);
  const looking = document.visibilityState === "visible" && document.body.dataset.view === "mine";
  return looking ? [...onScreen].map((text) => text.parentNode.letter.seq) : [];
}

async function report(earlier) {
  const seqs = readable().filter((seq) => earlier.includes(seq));
  try {
    if (seqs.length) {
      await get("/api/fil", { "X-Valxos-On-Screen": seqs.join(" ") });
      for (const seq of seqs) reported.add(seq);
      refresh();
    }
    timer = null;
    schedule();
  } catch {
    timer = null; // the next news from the door tries again
  }
}

document.addEventListener("visibilitychange", schedule);
