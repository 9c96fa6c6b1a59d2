// A letter's text. Code is set apart; nothing else is interpreted, and no link is live.

import { action } from "./api.js";
import { h, slip } from "./dom.js";

const OPENING = /^ {0,3}(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/;
const LONGEST_OPENING = 200;
const CHANGES = { "+": "added", "-": "removed" };

export function body(text, { clipped = false } = {}) {
  const parts = [{ lines: [] }];
  for (const line of text.split("\n")) {
    const part = parts.at(-1);
    const opening = !part.fence && line.length < LONGEST_OPENING && line.match(OPENING);
    if (opening) parts.push({ fence: opening[1], language: opening[2], lines: [] });
    else if (part.fence && closes(line.trim(), part.fence)) parts.push({ lines: [] });
    else part.lines.push(line);
  }
  const node = (part) => (part.fence ? code(part, clipped && part === parts.at(-1)) : prose(part.lines.join("\n")));
  return h("div", { class: "body" }, parts.map(node));
}

// Words in which `this` is code.
export const inline = (text) => text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));

const closes = (line, fence) => line.startsWith(fence) && !line.replaceAll(fence[0], "");

const prose = (text) => text.trim() && h("p", { dir: "auto" }, inline(text.replace(/^\n+/, "").trimEnd()));

function code({ language, lines }, cutShort) {
  const text = lines.join("\n");
  const marked = language === "diff" ? lines.map((line) => h("span", { class: CHANGES[line[0]] }, `${line}\n`)) : text;
  const button = !cutShort && h("button", { class: "quiet", onclick: action(() => copy(text)) }, "Copy");
  return h(
    "figure",
    { class: "code" },
    h("figcaption", {}, h("span", {}, language || "code"), button),
    h("pre", { tabindex: "0" }, h("code", {}, marked)),
  );
}

async function copy(text) {
  if (!navigator.clipboard) throw new Error("The browser allows copying only over HTTPS or on localhost.");
  await navigator.clipboard.writeText(text);
  slip("Copied.");
}
