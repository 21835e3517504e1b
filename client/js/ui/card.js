// Fills the theme's card template with one story. docs/theming.md lists the parts of a card.

import { createSnippet, findMatchSpans } from "../search/highlight.js";
import { extractText } from "../search/tokenizer.js";
import { formatRoute } from "../views/route.js";
import { findAudioEnclosure } from "./article.js";
import { applyFeedBadge, cloneTemplate, createElement, findElement, toHttpUrl, toImageUrl } from "./dom.js";
import { setImageSource } from "./images.js";

const WORDS_PER_MINUTE = 230;

/** @typedef {import("../model.js").Model} Model */

/**
 * Removes the part if `value` is falsy, and otherwise calls `fill`. Does nothing if the theme omits the part.
 * @template T
 * @param {HTMLElement} card
 * @param {string} selector
 * @param {T} value
 * @param {(part: HTMLElement, value: NonNullable<T>) => void} [fill]
 */
function fillPart(card, selector, value, fill) {
  const part = findElement(selector, card);
  if (part && value) fill?.(part, value);
  else part?.remove();
}

/**
 * Puts `text` in the part, or in its `bdi` if it has one. Removes the part if there is no text.
 * @param {HTMLElement} card
 * @param {string} selector
 * @param {string | undefined} text
 */
function fillTextPart(card, selector, text) {
  fillPart(card, selector, text, (part, value) => (part.querySelector("bdi") ?? part).replaceChildren(value));
}

/**
 * Returns the pieces of `text`, with a `mark` element for each match of the view's search.
 * @param {string} text
 * @param {string} field
 * @param {View} view
 */
function highlightMatches(text, field, { searchResult }) {
  if (!searchResult) return [text];
  const pieces = [];
  let offset = 0;
  for (const { start, end } of findMatchSpans(text, searchResult.highlightQueries, field)) {
    pieces.push(text.slice(offset, start), createElement("mark", {}, text.slice(start, end)));
    offset = end;
  }
  return [...pieces, text.slice(offset)];
}

/**
 * Fills the feed, author, time, reading time and edit label.
 * @param {HTMLElement} card
 * @param {StoryRow} row
 * @param {Item} item
 * @param {View} view
 * @param {Model} model
 */
function fillByline(card, { id, time }, item, view, { river: { catalog }, store, calendar }) {
  const sequence = catalog.findSequence(id);
  const feed = sequence < 0 ? undefined : catalog.getFeed(sequence);
  const feedTitle = feed?.title ?? store.marks.copies.get(id)?.feedTitle ?? "";
  fillPart(card, ".source", feedTitle, (link) => {
    applyFeedBadge(link, feedTitle);
    findElement("bdi", link).textContent = feedTitle;
    link.setAttribute("href", feed ? formatRoute({ view: "feed", name: feed.id }) : "#/starred");
  });
  fillPart(card, ".author", item.author === feedTitle ? "" : item.author, (part, author) => {
    part.replaceChildren(...highlightMatches(author, "author", view));
  });
  card.querySelector(".when")?.setAttribute("href", formatRoute({ view: "item", name: id }));
  const timeElement = card.querySelector("time");
  if (timeElement) {
    timeElement.dateTime = new Date(time * 1000).toISOString();
    timeElement.textContent = view.showsDates ? calendar.formatDate(time) : calendar.formatTime(time);
  }
  const minutes = Math.round(catalog.getWordCount(sequence) / WORDS_PER_MINUTE);
  fillTextPart(card, ".minutes", minutes > 1 ? `${minutes} min` : "");
  fillPart(card, ".revised", item.revised);
}

/**
 * Fills the title and either the summary or the excerpt. A search result shows a snippet instead.
 * @param {HTMLElement} card
 * @param {string} id
 * @param {Item} item
 * @param {View} view
 */
function fillTitleAndExcerpt(card, id, item, view) {
  const { searchResult } = view;
  let { excerpt } = item;
  if (searchResult && item.content && !item.warning) {
    excerpt = createSnippet(extractText(item.content), searchResult.highlightQueries);
  }
  const titleLink = findElement(".title a", card);
  if (item.untitled && excerpt) titleLink.replaceChildren(...highlightMatches(excerpt, "content", view));
  else titleLink.replaceChildren(...highlightMatches(item.title || "Untitled", "title", view));
  titleLink.setAttribute("href", formatRoute({ view: "item", name: id }));
  titleLink.dataset.command = "open";

  const summary = searchResult ? undefined : item.summary;
  let summaryLabel = "";
  if (summary) summaryLabel = "Machine-written summary";
  else if (item.summaryPending && !searchResult) summaryLabel = "Summary pending";
  fillTextPart(card, ".summary", summary);
  fillTextPart(card, ".why", summary ? item.why : "");
  fillTextPart(card, ".machine", summaryLabel);
  fillPart(card, ".excerpt", item.untitled || summary ? "" : excerpt, (part, text) => {
    part.replaceChildren(...highlightMatches(text, "content", view));
  });
}

/**
 * Fills the labels, and removes their container if none is left.
 * @param {HTMLElement} card
 * @param {string} id
 * @param {Item} item
 * @param {Model} model
 */
function fillLabels(card, id, item, { river: { catalog } }) {
  const sequence = catalog.findSequence(id);
  fillPart(card, ".listen", findAudioEnclosure(item), (button, { duration }) => {
    if (duration) button.append(` · ${Math.ceil(duration / 60)} min`);
  });
  fillPart(card, ".muted", catalog.isMuted(sequence));
  fillTextPart(card, ".warning", item.warning);
  fillTextPart(card, ".rule", item.rule);

  const tags = sequence < 0 ? [] : catalog.getTags(sequence);
  const tagLinks = tags.map((name) =>
    createElement("a", { class: "label", href: formatRoute({ view: "tag", name }) }, name),
  );
  fillPart(card, ".tags", tagLinks.length, (part) => part.replaceChildren(...tagLinks));

  const otherFeeds = new Set(catalog.getStoryMembers(sequence).map((member) => catalog.getFeed(member)));
  otherFeeds.delete(catalog.getFeed(sequence));
  fillPart(card, ".also", otherFeeds.size, (part) => {
    const list = findElement("span", part);
    list.replaceChildren();
    for (const feed of otherFeeds) {
      if (list.hasChildNodes()) list.append(", ");
      list.append(createElement("a", { href: formatRoute({ view: "feed", name: feed.id }) }, feed.title));
    }
  });
  fillPart(card, ".labels", card.querySelector(".labels *"));
}

/**
 * Returns the card of a story, without its body and without the state of its marks.
 * @param {StoryRow} row
 * @param {Item} item
 * @param {{model: Model, view: View, layout: string}} context
 */
export function createCard(row, item, { model, view, layout }) {
  const card = cloneTemplate("card");
  card.dataset.id = row.id;
  card.classList.toggle("untitled", Boolean(item.untitled));
  fillByline(card, row, item, view, model);
  fillTitleAndExcerpt(card, row.id, item, view);
  fillPart(card, ".thumb", layout === "cards" ? toImageUrl(item.image) : "", (image, url) => {
    image.onerror = () => {
      image.style.visibility = "hidden";
    };
    setImageSource(image, "src", url);
  });
  fillLabels(card, row.id, item, model);
  fillPart(card, ".original", toHttpUrl(item.url), (link, url) => link.setAttribute("href", url));
  return card;
}
