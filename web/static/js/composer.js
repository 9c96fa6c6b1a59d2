// The composer. There is one draft for a new letter and one for each reply; each keeps its id until it is
// sent, so that sending it twice makes one letter.

import { Unreachable, action, post } from "./api.js";
import { complete } from "./completion.js";
import { $, recall, remember, slip } from "./dom.js";
import { refresh } from "./live.js";

const FIELDS = ["to", "subject", "body", "priority", "type"];
const NEW = "new";

const form = $("composer");
let draft = null;
let opener = null;

const slotOf = ({ answers }) => (answers ? `reply ${answers}` : NEW);

// Not randomUUID, which a page behind a plain HTTP proxy does not have.
const newId = () =>
  `msg-${[...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;

export function compose(to) {
  const kept = drafts()[NEW];
  const recipients = new Set([...(kept?.to.split(",") ?? []), to ?? ""].map((part) => part.trim()).filter(Boolean));
  open({ type: "message", ...kept, to: [...recipients].join(", ") });
}

export function reply(letter) {
  const fresh = {
    answers: letter.id,
    quote: `${letter.from}: ${letter.gist}`,
    to: letter.outgoing ? letter.to : letter.from,
    subject: letter.subject ?? "",
    type: letter.outgoing ? "message" : "response",
  };
  open(drafts()[slotOf(fresh)] ?? fresh);
}

export function start() {
  complete($("to"), $("completions"));
  $("write").onclick = () => compose();
  $("composer-close").onclick = close;
  $("composer-discard").onclick = () => finish(draft);
  form.addEventListener("input", keep);
  form.addEventListener("change", keep);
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
  const interrupted = drafts()[recall("composing")];
  if (interrupted) open(interrupted);
}

const drafts = () => recall("drafts") ?? {};

function open(chosen) {
  draft = { id: newId(), subject: "", body: "", priority: "normal", ...chosen };
  opener = form.contains(document.activeElement) ? opener : document.activeElement;
  for (const name of FIELDS) form.elements[name].value = draft[name];
  $("composer-heading").textContent = draft.answers ? "Reply" : "New letter";
  $("composer-quote").textContent = draft.quote ?? "";
  $("composer-quote").hidden = !draft.answers;
  say("");
  form.hidden = false;
  remember("composing", slotOf(draft));
  form.elements[draft.to ? "body" : "to"].focus();
}

function close() {
  const blank = !draft.body && !(draft.subject && !draft.answers);
  if (blank) forget(draft);
  form.hidden = true;
  remember("composing", null);
  (opener?.isConnected ? opener : $("main")).focus({ preventScroll: true });
}

function keep() {
  if (form.hidden) return;
  for (const name of FIELDS) draft[name] = form.elements[name].value;
  if (!remember("drafts", { ...drafts(), [slotOf(draft)]: draft })) say("The browser could not save this draft.");
}

function forget(ended) {
  const { [slotOf(ended)]: _, ...others } = drafts();
  remember("drafts", others);
}

function finish(ended) {
  if (ended.id === draft.id) close();
  forget(ended);
}

function say(trouble) {
  $("composer-trouble").textContent = trouble;
  $("composer-trouble").hidden = !trouble;
}

async function send() {
  keep();
  say("");
  const sent = { ...draft };
  const { to, subject, body, priority, type, id, answers } = sent;
  let result;
  try {
    const letter = { a: to, objet: subject, corps: body, priorite: priority, type, msg_id: id, reply_to: answers };
    result = await post("/api/poster", letter);
  } catch (error) {
    const unsure = "The door did not answer. Your draft is kept, and sending it again cannot make a second letter.";
    return say(error instanceof Unreachable ? unsure : `Not sent: ${error.message}.`);
  }
  if (draft.id === id && (result.unchanged || draft.body !== body)) {
    draft.id = newId();
    keep();
    say("An earlier version of this letter has gone. Your changes have not: send again to post them as a new letter.");
  } else {
    finish(sent);
    slip(`Posted to ${to || "its sender"}.`);
  }
  for (const warning of result.warnings) slip(`It waits: ${warning}`, "warning");
  refresh();
}
