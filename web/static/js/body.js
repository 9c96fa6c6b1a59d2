// A letter's text, built from the tree of plain nodes that the door has made of it.

import { action, post } from "./api.js";
import { h, slip } from "./dom.js";

const TAGS = ["p", "em", "strong", "s", "code", "blockquote", "ul", "ol", "hr", "thead", "tbody", "tr"];
const UNCOLOURED = ["", "text", "script", "as typed"];
const MOST_PIECES = 10_000; // a text that would take more elements goes unmarked
const LINE_KINDS = {
  diff: { file: /^(diff |index |--- \S|\+\+\+ \S)/, hunk: /^@@/, added: /^\+/, removed: /^-/ },
  log: { removed: /\b(ERROR|FATAL|FAILED|CRITICAL)\b|^\w*(Error|Exception)\b/, warned: /\bWARN(ING)?\b/ },
};
LINE_KINDS.patch = LINE_KINDS.diff;

// `hits` are the words that a search found. The last block of a `clipped` letter may be cut short.
export function body(tree, { hits = [], clipped = false } = {}) {
  const mark = marker(hits);
  function build(node, isLast) {
    if (typeof node === "string") return mark(node);
    if (node.tag === "pre") return code(node.label, node.children[0], mark, clipped && isLast);
    const children = node.children.flatMap((child, at) => build(child, isLast && at === node.children.length - 1));
    if (node.tag === "a") return link(node.address, children);
    if (node.tag === "li") return h("li", { value: node.number }, children);
    if (node.tag === "table") return h("div", { class: "table", tabindex: "0" }, h("table", {}, children));
    if (["th", "td"].includes(node.tag)) return h(node.tag, { class: node.side }, h("p", { dir: "auto" }, children));
    if (/^h\d$/.test(node.tag)) return h("p", { class: `heading ${node.tag}`, dir: "auto" }, children);
    return h(TAGS.includes(node.tag) ? node.tag : "span", { dir: ["ul", "ol", "blockquote"].includes(node.tag) && "auto" }, children);
  }
  return h("div", { class: "body" }, tree.flatMap((node, at) => build(node, at === tree.length - 1)));
}

export const asTyped = (text) => [{ tag: "pre", label: "as typed", children: [text] }];

// Words of the office's own, in which `this` is code.
export const inline = (text) => text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));

// Gives a function that cuts a text into pieces, with each hit marked.
export function marker(hits = []) {
  if (!hits.length) return (text) => [text];
  const literal = (hit) => `${/^[a-z\d]/i.test(hit) ? "(?<![A-Za-z\\d])" : ""}${hit.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`;
  const pattern = new RegExp(`(${hits.toSorted((one, other) => other.length - one.length).map(literal).join("|")})`);
  return (text) => {
    const pieces = text.split(pattern);
    return pieces.length > MOST_PIECES ? [text] : pieces.map((piece, at) => (at % 2 ? h("mark", {}, piece) : piece));
  };
}

// The address is shown as the browser reads it, so a look-alike host appears in its true spelling.
function link(address, children) {
  const url = URL.canParse(address) && new URL(address);
  if (!["http:", "https:", "mailto:"].includes(url.protocol)) return [...children, ` (${address})`];
  const anchor = h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, children);
  const isItsOwnText = [anchor.textContent, `${anchor.textContent}/`].includes(url.href);
  if (!anchor.textContent) anchor.append(url.href);
  else if (!isItsOwnText) return [anchor, " ", h("bdi", { class: "goes", dir: "ltr" }, `(${url.href})`)];
  return anchor;
}

function code(label, text, mark, cutShort) {
  const language = label.split(/\s/)[0].toLowerCase();
  const kinds = Object.hasOwn(LINE_KINDS, language) && LINE_KINDS[language];
  const content = h("code");
  const lines = kinds && text.split("\n");
  if (lines && lines.length <= MOST_PIECES) {
    const kindOf = (line) => Object.keys(kinds).find((kind) => kinds[kind].test(line)) ?? "";
    content.append(...lines.map((line) => h("span", { class: `row ${kindOf(line)}` }, mark(`${line}\n`))));
  } else content.append(...mark(text));
  if (!kinds && !UNCOLOURED.includes(label.toLowerCase())) colourOnSight(content, language, text, mark);
  const copying = { class: "quiet", "aria-label": "Copy the code", onclick: action(() => copy(text)) };
  return h(
    "figure",
    { class: `code ${["text", "as typed"].includes(label) ? "wrapped" : ""}` },
    h("figcaption", {}, h("span", {}, label || "code"), !cutShort && label !== "as typed" && h("button", copying, "Copy")),
    h("pre", { tabindex: "0" }, content),
  );
}

// Colours move nothing, so they can come later, for one block at a time.
let colouring = Promise.resolve();

function colourOnSight(content, language, text, mark) {
  const colour = async () => {
    const { runs } = content.isConnected ? await post("/api/colours", { language, code: text }) : { runs: [] };
    if (!runs.length || getSelection().containsNode(content, true)) return;
    content.replaceChildren(...runs.map(([kind, run]) => h("span", { class: kind && `is-${kind}` }, mark(run))));
  };
  const observer = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    observer.disconnect();
    colouring = colouring.then(colour).catch(() => {}); // it reads well enough without
  });
  observer.observe(content);
}

export async function copy(text) {
  if (!navigator.clipboard) throw new Error("The browser allows copying only over HTTPS or on localhost.");
  await navigator.clipboard.writeText(text);
  slip("Copied.");
}
