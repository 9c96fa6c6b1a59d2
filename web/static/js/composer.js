// The composer. All tabs share the kept drafts; each also holds the one it has open, which no other can take from it.
// An edit gives a draft a new id, until Send has been tried: from then on, sending it twice makes one letter.

import { Unreachable, action, post } from "./api.js";
import { complete } from "./completion.js";
import { $, h, recall, remember, slip } from "./dom.js";
import { refresh } from "./live.js";
import { offerUndo } from "./steady.js";

const FIELDS = ["to", "subject", "body", "priority", "type"];

const form = $("composer");
let draft = null; // while the composer is open
let opener = null;
const posted = new Set();

// Not randomUUID, which a page behind a plain HTTP proxy does not have.
const newId = () =>
  `msg-${[...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;

export function compose(to) {
  resume((each) => !each.answers && (!to || each.to.trim() === to), { to: to ?? "", type: "message" });
}

// A letter between two others. What the operator writes about it is a comment, unless it is meant as the answer.
export const isOverheard = (letter) => !letter.incoming && !letter.outgoing;

// Everybody on a letter to several, but the operator.
export function othersOf({ from, outgoing, copies }) {
  const readers = copies.filter(({ incoming }) => !incoming).map(({ to }) => to);
  return [...new Set(outgoing ? readers : [from, ...readers])];
}

export function reply(letter, { toAll = false } = {}) {
  resume((each) => each.answers === letter.id && Boolean(each.toAll) === toAll, {
    answers: letter.id,
    toAll,
    thread: letter.thread,
    asker: isOverheard(letter) ? letter.from : null,
    quote: `${letter.from}: ${letter.gist}`,
    to: toAll ? othersOf(letter).join(", ") : letter.outgoing ? letter.to : letter.from,
    subject: letter.subject ?? "",
    inherited: letter.subject,
    type: letter.incoming && !letter.outgoing ? "response" : "message",
  });
}

// The copies of a send to several have its id, then "#" and their reader.
export const wasPostedHere = (letter) => posted.has(letter.id.split("#")[0]);

export function start() {
  complete($("to"), $("completions"));
  $("write").onclick = () => compose();
  $("composer-close").onclick = close;
  $("composer-discard").onclick = discard;
  $("drafts").onclick = listDrafts;
  $("drafts-close").onclick = () => $("drawer").close();
  addEventListener("storage", countDrafts);
  countDrafts();
  form.addEventListener("input", edit);
  form.addEventListener("change", edit);
  form.addEventListener("submit", action(send));
  form.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      form.requestSubmit();
    } else if (event.key === "Enter" && event.target.matches("input")) {
      event.preventDefault(); // Enter in a field must not post a letter half written
      form.elements.body.focus();
    }
  });
  const interrupted = recall("composing", "sessionStorage");
  if (interrupted) open(interrupted);
}

const drafts = () => Object.values(recall("drafts") ?? []); // the latest comes last
const same = (one, other) => ["id", "asAnswer", ...FIELDS].every((name) => one[name] === other[name]);
const others = () => drafts().filter((each) => !same(each, draft));
const isBlank = ({ body, subject, answers }) => !body && (answers || !subject);

const isComment = ({ asker, asAnswer }) => Boolean(asker) && !asAnswer;
const kindOf = (each) => (isComment(each) ? "Comment" : each.answers ? "Reply" : "New letter");

function hold(chosen) {
  draft = chosen;
  remember("composing", draft, "sessionStorage");
  if (draft) $("composer-heading").textContent = kindOf(draft);
  countDrafts();
}

function countDrafts() {
  $("drafts").lastChild.textContent = drafts().length ? `Drafts (${drafts().length})` : "Drafts";
}

function listDrafts() {
  const choose = (chosen) => {
    $("drawer").close();
    resume((each) => same(each, chosen), chosen);
  };
  const row = (each) => {
    const title = `${kindOf(each)} to ${each.to || "nobody yet"}${each.subject ? `: ${each.subject}` : ""}`;
    return h("li", {}, h("button", { onclick: () => choose(each) }, h("b", {}, title), h("small", {}, each.body.slice(0, 200))));
  };
  const none = h("li", { class: "soft" }, "None. A letter that you close unsent is kept here.");
  $("drawer-list").replaceChildren(...(drafts().length ? drafts().toReversed().map(row) : [none]));
  $("drawer").showModal();
}

// Opens the latest draft that fits, or else a fresh one.
function resume(fits, fresh) {
  if (draft) keep();
  const found = [...drafts(), ...(draft ? [draft] : [])].findLast(fits);
  open(found ?? { id: newId(), subject: "", body: "", priority: "normal", ...fresh });
}

function open(chosen) {
  hold(chosen);
  opener = form.contains(document.activeElement) ? opener : document.activeElement;
  for (const name of FIELDS) form.elements[name].value = draft[name];
  form.elements.asAnswer.checked = Boolean(draft.asAnswer);
  $("composer-answer").hidden = !draft.asker;
  $("composer-asker").textContent = draft.asker ?? "";
  $("composer-quote").textContent = draft.quote ?? "";
  $("composer-quote").hidden = !draft.answers;
  say("");
  form.hidden = false;
  form.elements[draft.to ? "body" : "to"].focus();
}

function close() {
  keep();
  if (!isBlank(draft)) slip("Kept in Drafts.");
  hide();
}

function discard() {
  const discarded = draft;
  remember("drafts", others());
  hide();
  if (isBlank(discarded)) return;
  offerUndo(`Discarded the draft to ${discarded.to || "nobody yet"}.`, () => {
    resume(() => false, discarded);
    keep();
  });
}

function hide() {
  hold(null);
  form.hidden = true;
  (opener?.isConnected ? opener : $("main")).focus({ preventScroll: true });
}

function edit() {
  if (!draft) return;
  const typed = { ...draft, ...Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value])) };
  if (draft.asker) typed.asAnswer = form.elements.asAnswer.checked || undefined;
  if (!same(typed, draft)) keep(draft.tried ? typed : { ...typed, id: newId() });
}

function keep(next = draft) {
  if (!remember("drafts", isBlank(next) ? others() : [...others(), next])) say("The browser could not save this draft.");
  hold(next);
}

function say(trouble) {
  $("composer-trouble").textContent = trouble;
  $("composer-trouble").hidden = !trouble;
}

function showBusy(busy) {
  $("send").ariaDisabled = String(busy); // not `disabled`, which would drop the focus
  $("send").lastChild.textContent = busy ? "Sending…" : "Send";
}

async function send() {
  say("");
  edit();
  keep({ ...draft, tried: true });
  const sent = draft;
  const { to, subject, inherited, body, priority, type, id, answers, thread } = sent;
  // A comment only joins the thread, so it ends nobody's wait.
  const ties = isComment(sent) ? { thread_id: thread } : { reply_to: answers };
  const objet = ties.reply_to && subject === inherited ? null : subject; // the page has it with escapes, and the office as it was written
  const whom = to || "its sender";
  let result;
  posted.add(id);
  showBusy(true);
  try {
    const letter = { a: to, objet, corps: body, priorite: priority, type, msg_id: id, ...ties };
    result = await post("/api/poster", letter);
  } catch (error) {
    if (draft?.id !== id) return slip(`Your letter to ${whom} may not have gone: ${error.message}`, "alarm");
    const unsure = "The door did not answer. Your draft is kept, and sending it again cannot make a second letter.";
    return say(error instanceof Unreachable ? unsure : `Not sent: ${error.message}.`);
  } finally {
    showBusy(false);
  }
  const successor = settle(sent, result.unchanged);
  const again = "Your changes have not: send again to post them as a new letter.";
  if (!successor) slip(`Posted to ${whom}.`);
  else if (draft?.id === successor) say(`An earlier version of this letter has gone. ${again}`);
  else slip(`An earlier version of your letter to ${whom} has gone. Your changes are kept as a draft.`, "warning");
  for (const warning of result.warnings) slip(`It waits: ${warning}`, "warning");
  refresh();
}

// Forgets what has gone. Changes that have not gone become a new letter, whose id is returned.
function settle(sent, unchanged) {
  const id = newId();
  const remainder = (each) => {
    if (each.id !== sent.id) return each;
    return unchanged || !same(each, sent) ? { ...each, id, tried: false } : null;
  };
  const kept = drafts().map(remainder).filter(Boolean);
  remember("drafts", kept);
  hold(draft && remainder(draft));
  if (!draft && !form.hidden) hide();
  return [...kept, draft].some((each) => each?.id === id) && id;
}
