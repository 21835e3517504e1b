// An HTML page without a feed, for the tests of scraping and selector repair.

import { startRiver } from "./fixtures.js";

const DAY_MS = 86_400_000;

export const NOTICE_TITLES = [
  "The harbour wall is mended",
  "Ferry times change for the winter",
  "A new roof for the lifeboat shed",
  "Mooring fees stay as they are",
  "Dredging starts in the outer basin",
  "The fish market opens on Sundays",
];

/** Two layouts with no selector in common. */
const LAYOUTS = {
  original: {
    renderList: (entries) => `<main>${entries}</main>`,
    renderEntry: ({ title, link, date, text }) =>
      `<article class="post"><h2><a href="${link}">${title}</a></h2><time datetime="${date}">${date}</time><p>${text}</p></article>`,
  },
  redesigned: {
    renderList: (entries) => `<div id="board"><ul class="tiles">${entries}</ul></div>`,
    renderEntry: ({ title, link, date, text }) =>
      `<li class="tile"><a class="headline" href="${link}">${title}</a> <span class="day">${date}</span>` +
      `<div class="blurb"><b>Notice:</b> ${text}</div><span class="by">The harbour master</span></li>`,
  },
};

/** Publishes one notice for each of `titles` at /board. `layout` is "original" or "redesigned". */
export function publishBoard({ publisher }, layout, titles = NOTICE_TITLES) {
  const { renderList, renderEntry } = LAYOUTS[layout];
  const entries = titles.map((title, index) =>
    renderEntry({
      title: title.replaceAll("<", "&lt;"),
      link: `/notices/${title.toLowerCase().replace(/\W+/g, "-")}`,
      date: new Date(Date.now() - (index + 1) * DAY_MS).toISOString().slice(0, 10),
      text: `What the harbour office has to say about notice number ${index + 1}, for all who keep a boat here.`,
    }),
  );
  const lines = [
    "<!doctype html><html lang=en><title>Harbour notices</title>",
    "<style>h1 { text-transform: uppercase }</style>",
    `<link rel="stylesheet" href="${publisher.origin}/tracked.css">`,
    `<meta http-equiv="refresh" content="0; url=${publisher.origin}/tracked">`,
    '<body onload="window.top.attacked=1"><script>window.top.attacked=1</script>',
    `<header><h1>Harbour notices</h1><img alt="" src="${publisher.origin}/tracked.png" onerror="window.top.attacked=1">`,
    '<a href="javascript:window.top.attacked=1">About us</a> <a href="/contact" target="_top">Contact</a></header>',
    renderList(entries.join("")),
  ];
  publisher.files.set("/board", { type: "text/html; charset=utf-8", body: lines.join("\n") });
}

/** Starts a river whose scraped feed `board` is held, because the page changed to the redesigned layout. */
export async function startRedesignedRiver(t, titles) {
  const river = await startRiver(t, { feeds: {} });
  publishBoard(river, "original");
  const feedTable = [
    "# The harbour office has no feed.",
    "[[feed]]",
    'id = "board"',
    `url = "${river.publisher.origin}/board"`,
    "[feed.scrape]",
    'item = ["article.post"]',
    'title = ["h2"]',
    'link = ["h2 a"]',
    'render = "never"',
  ].join("\n");
  await river.writeFile("feeds.toml", `${await river.readFile("feeds.toml")}\n${feedTable}\n`);
  await river.runCommand("run", "--force");
  publishBoard(river, "redesigned", titles);
  await river.runCommand("run", "--force");
  return river;
}
