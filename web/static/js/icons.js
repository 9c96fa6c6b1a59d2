const PATHS = {
  letter: "M3 6h18v13H3zM3 7l9 7 9-7",
  talk: "M3 4h13v9H8l-5 4zM19 9h2v12l-4-3h-7v-2",
  board: "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
  flag: "M6 21V4M6 5h13l-3 4.5 3 4.5H6",
  holes: "M3 4h18v16H3zM3 12h18M9 4v16M15 4v16",
  link: "M10 14a4 4 0 005.7 0l3.3-3.3A4 4 0 0013.3 5L12 6.3M14 10a4 4 0 00-5.7 0L5 13.3a4 4 0 005.7 5.7l1.3-1.3",
  pen: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  send: "M21 3L3 10.5l7 3.5 3.5 7zM21 3L10 14",
  search: "M4 10.5a6.5 6.5 0 1013 0 6.5 6.5 0 10-13 0M15.5 15.5L20 20",
  bell: "M5 17h14l-1.5-2.5V10a5.5 5.5 0 00-11 0v4.5zM10 20h4",
  moon: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  keys: "M3 7h18v11H3zM7 11h.01M12 11h.01M17 11h.01M8 14.5h8",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  close: "M6 6l12 12M18 6L6 18",
  reply: "M9 5l-5 5 5 5M4 10h10a6 6 0 016 6v3",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: "M4 12a8 8 0 1016 0 8 8 0 10-16 0M12 7.5V12l3 2",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

export function decorate() {
  for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
}
