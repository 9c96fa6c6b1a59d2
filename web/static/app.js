// Puts the page together. A view is { name, key, title, icon, lede, panel, badge(desk), show(desk, query) }.
// If `show` has to fetch, it returns a promise, so that the reader's place is restored after it.
// It may add `tab` and `brief`, its name among the views on a wide and on a narrow screen; `under`, the view whose
// tab it shares; and `wide`, to take the room of the rail.

import { attention } from "./js/attention.js";
import * as composer from "./js/composer.js";
import { conversations } from "./js/conversations.js";
import * as counter from "./js/counter.js";
import { $, h, render } from "./js/dom.js";
import { decorate, icon } from "./js/icons.js";
import * as keys from "./js/keys.js";
import { links } from "./js/links.js";
import * as live from "./js/live.js";
import { mine, traffic } from "./js/mail.js";
import { announce } from "./js/news.js";
import { showRail } from "./js/people.js";
import { arrive, here, settle, visit } from "./js/place.js";
import { keepPlace } from "./js/steady.js";
import { tasks } from "./js/tasks.js";
import { team } from "./js/team.js";

const VIEWS = [mine, traffic, conversations, team, tasks, attention, links];

function show() {
  const { name, query } = here();
  const view = VIEWS.find((each) => each.name === name) ?? mine;
  const desk = live.desk();
  document.body.dataset.view = view.name;
  document.body.classList.toggle("wide", Boolean(view.wide));
  document.title = `${desk?.unread ? `(${desk.unread}) ` : ""}${view.title} · VALXOS Messenger`;
  $("heading").textContent = view.title;
  $("lede").textContent = view.lede;
  for (const each of VIEWS) $(each.panel).hidden = each.panel !== view.panel;
  const offered = VIEWS.filter((each) => !each.under && (each !== links || desk?.links));
  const current = view.under ?? view;
  const tabs = offered.map((each) => ({ name: each.name, current: each === current, badge: desk && each.badge(desk) }));
  render($("views"), tabs, (each) => each.name, tab);
  if (desk) {
    const arrival = visit();
    Promise.resolve(view.show(desk, query)).then(() => arrival.settled || settle(arrival));
    showRail(desk);
  }
}

function tab({ name, current, badge }) {
  const view = VIEWS.find((each) => each.name === name);
  return h(
    "a",
    { href: `#/${name}`, "aria-current": current && "page", "data-brief": view.brief },
    icon(view.icon),
    h("span", { class: "label" }, view.tab ?? view.title),
    badge ? h("span", { class: `badge ${name}` }, badge.toLocaleString("en")) : null,
  );
}

decorate();
counter.start();
keys.start(VIEWS);
composer.start();
live.onDesk(() => keepPlace(show));
addEventListener("hashchange", () => {
  arrive();
  announce(null);
  show();
});
arrive();
show();
live.start();
