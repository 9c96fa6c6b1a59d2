// Puts the page together. A view is { name, title, icon, lede, panel, badge(desk), show(desk, query) }.

import { attention } from "./js/attention.js";
import * as composer from "./js/composer.js";
import * as counter from "./js/counter.js";
import { $, h, render } from "./js/dom.js";
import { decorate, icon } from "./js/icons.js";
import * as keys from "./js/keys.js";
import { links } from "./js/links.js";
import * as live from "./js/live.js";
import { mine, traffic } from "./js/mail.js";
import { directory, showRail } from "./js/people.js";
import { here } from "./js/place.js";

const VIEWS = [mine, traffic, attention, directory, links];

function show() {
  const { name, query } = here();
  const view = VIEWS.find((each) => each.name === name) ?? mine;
  const desk = live.desk();
  document.body.dataset.view = view.name;
  document.title = `${desk?.unread ? `(${desk.unread}) ` : ""}${view.title} · VALXOS Messenger`;
  $("heading").textContent = view.title;
  $("lede").textContent = view.lede;
  for (const each of VIEWS) $(each.panel).hidden = each.panel !== view.panel;
  const offered = VIEWS.filter((each) => each !== links || desk?.links);
  const tabs = offered.map((each) => ({ name: each.name, current: each === view, badge: desk && each.badge(desk) }));
  render($("views"), tabs, (each) => each.name, tab);
  if (desk) {
    view.show(desk, query);
    showRail(desk);
  }
}

function tab({ name, current, badge }) {
  const view = VIEWS.find((each) => each.name === name);
  return h(
    "a",
    { href: `#/${name}`, "aria-current": current && "page" },
    icon(view.icon),
    h("span", {}, view.title),
    badge ? h("span", { class: `badge ${name}` }, badge.toLocaleString("en")) : null,
  );
}

decorate();
counter.start();
keys.start(VIEWS);
composer.start();
live.onDesk(show);
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
show();
live.start();
