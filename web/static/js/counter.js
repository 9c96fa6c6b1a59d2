// What stands around the views: the operator's own switches, notifications, and the footer.

import { action, post } from "./api.js";
import { $, h, recall, remember, renderOne, slip } from "./dom.js";
import { onDesk } from "./live.js";
import { href } from "./place.js";

const THEMES = ["system", "light", "dark"];

let newestSeen = null;

export function start() {
  showTheme(recall("theme") ?? THEMES[0]);
  showNotifying();
  $("skip").onclick = () => $("main").focus();
  $("theme").onclick = () => showTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % 3]);
  $("notify").onclick = action(toggleNotifying);
  $("sign-out").onclick = action(() => post("/api/sign-out").then(() => location.replace("/")));
  onDesk(({ operator, demo, version, licence, source, office, newest }) => {
    $("operator").textContent = operator;
    $("demo").hidden = !demo;
    renderOne($("about"), { version, licence, source, office }, about);
    if (newest && newestSeen !== null && newest.seq > newestSeen) announce(newest);
    newestSeen = Math.max(newestSeen ?? 0, newest?.seq ?? 0);
  });
}

const about = ({ version, licence, source, office }) =>
  h(
    "p",
    {},
    h("span", {}, `VALXOS Messenger ${version}`),
    h("span", {}, `Free software, under the ${licence} licence`),
    h("span", {}, "Source: ", h("code", {}, source)),
    h("span", {}, "Office: ", h("code", {}, office)),
  );

function showTheme(theme) {
  remember("theme", theme);
  document.documentElement.dataset.theme = theme;
  $("theme").lastChild.textContent = `Theme: ${theme}`;
}

const isNotifying = () => Boolean(recall("notify")) && window.Notification?.permission === "granted";

function showNotifying() {
  $("notify").ariaPressed = String(isNotifying());
}

async function toggleNotifying() {
  const wanted = !isNotifying();
  if (wanted && (await window.Notification?.requestPermission()) !== "granted") {
    throw new Error("The browser does not allow notifications from this page: see its site settings.");
  }
  remember("notify", wanted);
  showNotifying();
  slip(wanted ? "You will be told of new mail while you are elsewhere." : "Notifications are off.");
}

function announce(letter) {
  const title = `A letter from ${letter.from}`;
  if (!document.hidden && document.hasFocus()) return slip(`${title}.`);
  if (!isNotifying()) return;
  const notification = new Notification(title, { body: letter.subject ?? letter.gist, tag: letter.id });
  notification.onclick = () => {
    focus();
    location.assign(href("conversations", { thread: letter.thread, at: letter.id }));
  };
}
