//! Maps the feed-rs model to [`FeedDocument`] and [`Entry`].

use std::borrow::Cow;

use feed_rs::model::{self, Feed, FeedType, Link, Person};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::MAX_LIST_LENGTH;
use super::gaps::{Author, AuthorRole, Supplement};
use super::media::is_playable;
use crate::domain::entry::{Enclosure, Entry, FeedDocument};
use crate::domain::html::{extract_text, to_single_line, truncate_line};
use crate::domain::link::canonicalize_url;
use crate::parser::base::Base;
use crate::parser::clean::{
    CleanContext, CleanedBody, TextFormat, clean_body, convert_to_html, convert_to_line,
};

pub const MAX_AUTHOR_CHARACTERS: usize = 300;
const MAX_CATEGORY_CHARACTERS: usize = 100;

/// The properties of a feed, and the defaults that its entries inherit.
pub struct Channel {
    /// The feed's URL, or else its home page.
    pub base: Base,
    title: Option<String>,
    site_url: Option<Url>,
    ttl_minutes: Option<u32>,
    skip_hours: u32,
    author: Option<String>,
    artwork: Option<String>,
}

impl Channel {
    /// `feed` is the parsed head of a document that was fetched from `base`.
    pub fn new(feed: Feed, supplement: Supplement, base: Base) -> Self {
        let site_url = find_page_url(&feed.links, &feed.feed_type);
        // An RSS item does not inherit an author from its channel.
        let author = match feed.feed_type {
            FeedType::Atom | FeedType::JSON => {
                format_byline(feed.authors, supplement.authors, &feed.feed_type)
            }
            _ => None,
        };
        Self {
            base: if base.is_known() { base } else { Base::new(site_url.as_ref()) },
            title: feed.title.map(|title| title.content).filter(|title| !title.is_empty()),
            site_url,
            ttl_minutes: feed.ttl.filter(|minutes| *minutes > 0),
            skip_hours: supplement.skip_hours,
            author,
            artwork: supplement.media.artwork,
        }
    }

    /// Returns the feed's properties as a document with no entries.
    pub fn into_document(self) -> FeedDocument {
        FeedDocument {
            title: self.title,
            site_url: self.site_url.map(String::from),
            ttl: self.ttl_minutes.map(|minutes| u64::from(minutes) * 60),
            skip_hours: self.skip_hours,
            ..FeedDocument::default()
        }
    }

    /// Converts the single entry of `feed`.
    pub fn adapt_entry(&self, mut feed: Feed, supplement: Supplement) -> Entry {
        let Some(mut parsed) = feed.entries.pop() else { return Entry::default() };
        let feed_type = &feed.feed_type;
        if parsed.id.is_empty() {
            parsed.id = supplement.rdf_about.unwrap_or_default().into_owned();
        }
        let url = find_page_url(&parsed.links, feed_type)
            .or(supplement.permalink)
            .or_else(|| self.site_url.as_ref()?.join(&supplement.fragment_link?).ok());
        let title = parsed.title.take().map(|title| title.content).unwrap_or_default();

        let content = get_content_html(&parsed);
        let summary = get_summary_html(&parsed);
        let id_seed = || {
            let key = canonicalize_url(&parsed.id) + &canonicalize_url(url.as_ref().map_or("", Url::as_str));
            let key = if key.is_empty() { [&title, &*content, &*summary].concat() } else { key };
            xxh3_64(key.as_bytes())
        };
        let base = match (supplement.body_base, &url) {
            (Some(base), _) => base,
            (None, Some(url)) => Base::new(Some(url)),
            (None, None) => self.base.clone(),
        };
        let context =
            CleanContext { base, page_url: url.as_ref(), keeps_relative_urls: false, id_seed: &id_seed };
        let mut body;
        let mut warning = None;
        if supplement.is_summary_warning && !content.is_empty() {
            body = clean_body(&content, &context);
            warning = Some(convert_to_line(&summary, TextFormat::Html));
        } else {
            body = select_body(&content, &summary, &context);
            if title.is_empty() {
                warning = extract_mastodon_warning(&mut body.html, url.as_ref());
            }
        }

        let media = supplement.media;
        let mut enclosures = list_enclosures(&parsed, feed_type);
        media.complete_enclosures(&mut enclosures);
        let mut image = media.select_image(&enclosures);
        let enclosures = media.merge_enclosures(enclosures, &title);
        if image.is_none() && enclosures.iter().any(is_playable) {
            image.clone_from(&self.artwork);
        }

        let published = parsed.published.map(|date| date.timestamp());
        // For RSS, feed-rs copies `published` to a missing `updated`.
        let updated = parsed.updated.map(|date| date.timestamp()).filter(|date| Some(*date) != published);
        Entry {
            declared_id: Some(parsed.id.trim().to_owned()).filter(|id| !id.is_empty()),
            title,
            url: url.map(String::from),
            categories: list_categories(&parsed, feed_type),
            author: format_byline(parsed.authors, supplement.authors, feed_type)
                .or_else(|| self.author.clone()),
            published,
            updated,
            content: body.html,
            image: image.or(body.image),
            enclosures,
            warning: warning.filter(|warning| !warning.is_empty()),
        }
    }
}

/// Returns true if a link with the relation `rel` leads to the entry or the site itself.
pub fn is_alternate(rel: Option<&str>) -> bool {
    rel.is_none_or(|rel| rel.to_ascii_lowercase().ends_with("alternate"))
}

/// Returns true if a link with this `type` attribute leads to a web page.
pub fn is_page_type(media_type: Option<&str>) -> bool {
    media_type.is_none_or(|media_type| media_type.contains("html"))
}

/// feed-rs lists a JSON Feed attachment as a link with a media type.
fn is_enclosure(link: &Link, feed_type: &FeedType) -> bool {
    match feed_type {
        FeedType::JSON => link.media_type.is_some(),
        _ => link.rel.as_deref() == Some("enclosure"),
    }
}

/// Returns the first alternate link to a web page, or else the first to another media type.
fn find_page_url(links: &[Link], feed_type: &FeedType) -> Option<Url> {
    let link = links
        .iter()
        .filter(|link| link.target.is_none() && is_alternate(link.rel.as_deref()))
        .filter(|link| !is_enclosure(link, feed_type))
        .min_by_key(|link| !is_page_type(link.media_type.as_deref()))?;
    Url::parse(&link.href).ok()
}

/// Returns the entry's RSS enclosures, Atom enclosure links or JSON Feed attachments.
fn list_enclosures(entry: &model::Entry, feed_type: &FeedType) -> Vec<Enclosure> {
    let mut enclosures = Vec::new();
    for content in entry.media.iter().flat_map(|object| &object.content) {
        if let Some(url) = &content.url {
            let media_type = content.content_type.as_ref().map(ToString::to_string);
            enclosures.push(Enclosure { url: url.to_string(), media_type, duration: None });
        }
    }
    for link in entry.links.iter().filter(|link| is_enclosure(link, feed_type)) {
        let media_type = link.media_type.clone().filter(|media_type| !media_type.is_empty());
        enclosures.push(Enclosure { url: link.href.clone(), media_type, duration: None });
    }
    enclosures
}

/// Returns the content as unsanitised HTML, or `""`.
fn get_content_html(entry: &model::Entry) -> Cow<'_, str> {
    let Some(content) = &entry.content else { return Cow::Borrowed("") };
    let format =
        if content.content_type.as_str() == "text/plain" { TextFormat::Plain } else { TextFormat::Html };
    convert_to_html(content.body.as_deref().unwrap_or_default().into(), format)
}

/// Returns the summary as unsanitised HTML, or `""`.
fn get_summary_html(entry: &model::Entry) -> Cow<'_, str> {
    let Some(summary) = &entry.summary else { return Cow::Borrowed("") };
    // A JSON Feed summary is plain text by the specification, but publishers also put HTML there.
    let format = if summary.content_type.as_str() == "text/plain" {
        TextFormat::Unspecified
    } else {
        TextFormat::Html
    };
    convert_to_html(summary.content.as_str().into(), format)
}

/// Returns the sanitised `content`. If that has no text, `summary` replaces it or is appended to it.
fn select_body(content: &str, summary: &str, context: &CleanContext) -> CleanedBody {
    let body = clean_body(content, context);
    if body.has_text || summary.is_empty() {
        return body;
    }
    let summary = clean_body(summary, context);
    if body.html.is_empty() || (summary.has_text && summary.image.is_some()) {
        summary
    } else if summary.has_text {
        CleanedBody { html: body.html + &summary.html, ..body }
    } else {
        body
    }
}

/// Removes Mastodon's content warning from the start of `html` and returns its text.
///
/// The markup is `<p><strong>label</strong> warning</p><hr>`, with the label in the author's language.
fn extract_mastodon_warning(html: &mut String, url: Option<&Url>) -> Option<String> {
    let (paragraph, remainder) = html.strip_prefix("<p><strong>")?.split_once("</p>")?;
    let (label, warning) = paragraph.split_once("</strong>")?;
    let remainder = remainder.trim_start().strip_prefix("<hr>")?;
    let is_mastodon_url = url.is_some_and(|url| url.path().starts_with("/@"));
    if !is_mastodon_url && !label.to_ascii_lowercase().starts_with("content warning") {
        return None;
    }
    let warning = to_single_line(&extract_text(warning));
    *html = remainder.trim_start().to_owned();
    Some(warning)
}

fn list_categories(entry: &model::Entry, feed_type: &FeedType) -> Vec<String> {
    collect_distinct(entry.categories.iter().map(|category| {
        let name = category.label.as_ref().unwrap_or(&category.term);
        match feed_type {
            FeedType::JSON => truncate_line(name, MAX_CATEGORY_CHARACTERS),
            _ => truncate_line(&convert_to_line(name, TextFormat::Unspecified), MAX_CATEGORY_CHARACTERS),
        }
    }))
}

/// Joins the names of the authors with commas. In XML only the authors in the best role count, and a
/// bare e-mail address counts only if no author has a name.
fn format_byline(persons: Vec<Person>, mut authors: Vec<Author>, feed_type: &FeedType) -> Option<String> {
    for person in persons {
        let is_creator = person.role.as_deref() == Some("creator");
        let role = if is_creator { AuthorRole::Creator } else { AuthorRole::Author };
        if let Some(name) = person.name.or(person.email) {
            authors.push(Author { role, name });
        }
    }
    if *feed_type != FeedType::JSON {
        let get_rank = |author: &Author| (author.name.contains('@'), author.role);
        let best_rank = authors.iter().map(get_rank).min()?;
        authors.retain(|author| get_rank(author) == best_rank);
    }
    let names = collect_distinct(authors.into_iter().map(|author| author.name));
    if names.is_empty() { None } else { Some(truncate_line(&names.join(", "), MAX_AUTHOR_CHARACTERS)) }
}

/// Returns the distinct values among the first [`MAX_LIST_LENGTH`] non-empty ones, in order.
fn collect_distinct(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for value in values.filter(|value| !value.is_empty()).take(MAX_LIST_LENGTH) {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}
