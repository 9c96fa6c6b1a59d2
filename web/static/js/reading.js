// Tells the door which of the operator's letters have been before their eyes: in My mail or a thread, uncovered, in a visible tab.

import { get } from "./api.js";
import { refresh } from "./live.js";

const DWELL = 500; // scrolling past a letter is not reading it
const ENOUGH = 200; // pixels along its lines, which is a few words
const STEP = 20; // between the points that are tried
const BAND = 300; // a height that any window can show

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

// No event tells of a cover that goes, so the page keeps looking while an unread letter is on screen.
export function schedule() {
  if (!timer && candidates().length) timer = setTimeout(report, DWELL, readable());
}

const isUnread = ({ incoming, clipped, ordinary, stage, seq }) =>
  incoming && !clipped && stage !== "acked" && (ordinary || stage !== "delivered") && !reported.has(seq);

function candidates() {
  for (const text of onScreen) if (!text.isConnected || !isUnread(text.parentNode.letter)) onScreen.delete(text);
  const looking = document.visibilityState === "visible" && ["mine", "conversations"].includes(document.body.dataset.view);
  return looking ? [...onScreen] : [];
}

const readable = () => candidates().filter((text) => text.offsetParent && isLegible(text)).map((text) => text.parentNode.letter.seq);

// The observer knows nothing of what lies on top, and counts one pixel of margin as seen.
function isLegible(text) {
  const slips = [...document.querySelectorAll(".slip")].map((slip) => slip.getBoundingClientRect());
  const shows = (block, x, y) =>
    block.contains(document.elementFromPoint(x, y)) && // which, like a click, goes through a slip
    !slips.some(({ left, right, top, bottom }) => x >= left && x <= right && y >= top && y <= bottom);
  const lines = linesOf(text);
  // A short or sparse letter may never show enough at once: for it, half of what a band holds will do.
  const bands = Math.max(1, (lines.at(-1).box.bottom - lines[0].box.top) / BAND);
  let missing = Math.min(ENOUGH, lines.reduce((sum, { box }) => sum + box.width, 0) / bands / 2);
  for (const { block, box } of lines.filter(({ box }) => box.bottom > 0 && box.top < innerHeight)) {
    const [upper, lower] = [box.top + box.height / 5, box.bottom - box.height / 5];
    for (let x = Math.max(box.left, 0); x < Math.min(box.right, innerWidth); x += STEP) {
      const width = Math.min(STEP, box.right - x);
      if (shows(block, x + width / 2, upper) && shows(block, x + width / 2, lower)) missing -= width;
      if (missing <= 0) return true;
    }
  }
  return false;
}

// Where the words are. A letter that has none, such as an empty code block, is judged by its frame.
function linesOf(text) {
  const range = new Range();
  const fold = text.getBoundingClientRect().bottom;
  const lines = [...text.querySelectorAll("p, pre")].flatMap((block) => {
    const found = [];
    for (const words = document.createTreeWalker(block, NodeFilter.SHOW_TEXT); words.nextNode(); ) {
      range.selectNodeContents(words.currentNode);
      for (const box of range.getClientRects()) if (box.width && box.top < fold) found.push({ block, box });
    }
    return found;
  });
  return lines.length ? lines : [{ block: text, box: text.getBoundingClientRect() }];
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
