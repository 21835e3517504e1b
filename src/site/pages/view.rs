//! The template variables for items and feeds. The serialised names are those that `docs/theming.md` lists.

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::markdown::render_markdown;
use crate::domain::images::use_local_images;
use crate::domain::item::{FeedNumber, Sequence, Summary};
use crate::feeds::Subscription;
use crate::site::paths::format_feed_page_url;
use crate::store::{ItemDetail, Store};
use crate::util::time::to_timestamp;

const WORDS_PER_MINUTE: u32 = 230;

/// Returns a label such as "Monday 4 January 2027".
pub fn format_day_label(date: Date) -> String {
    date.strftime("%A %-d %B %Y").to_string()
}

#[derive(Clone, Default, Serialize)]
pub struct FeedLink {
    pub id: String,
    title: String,
    #[serde(rename = "path")]
    page_url: String,
}

#[derive(Serialize)]
pub struct FeedView<'a> {
    #[serde(skip)]
    pub number: FeedNumber,
    #[serde(flatten)]
    pub link: FeedLink,
    folders: &'a [String],
    #[serde(rename = "site")]
    site_url: Option<&'a str>,
    #[serde(rename = "note")]
    note_html: String,
}

impl<'a> FeedView<'a> {
    pub fn new(subscription: &'a Subscription<'_>) -> Self {
        let feed = &subscription.feed;
        Self {
            number: feed.number,
            link: FeedLink {
                id: feed.id.clone(),
                title: feed.display_title().to_owned(),
                page_url: format_feed_page_url(&feed.id),
            },
            folders: &feed.folders,
            site_url: feed.state.site_url.as_deref(),
            note_html: subscription
                .settings
                .map(|settings| render_markdown(&settings.note))
                .unwrap_or_default(),
        }
    }
}

/// An item in a list.
#[derive(Default, Serialize)]
pub struct Card {
    id: String,
    title: String,
    untitled: bool,
    url: Option<String>,
    author: Option<String>,
    excerpt: Option<String>,
    image: Option<String>,
    warning: Option<String>,
    rule: Option<String>,
    summary: Option<String>,
    why: Option<String>,
    summary_pending: bool,
    /// The publisher has changed its title or text.
    revised: bool,
    tags: Vec<String>,
    feed: FeedLink,
    /// The feeds of the other items in its story.
    #[serde(rename = "also")]
    other_feeds: Vec<FeedLink>,
    datetime: String,
    day: String,
    day_label: String,
    #[serde(rename = "clock")]
    time_of_day: String,
    #[serde(rename = "minutes")]
    reading_minutes: u32,
    #[serde(rename = "audio")]
    audio_url: Option<String>,
}

/// Reads items from the store and converts them to cards.
pub struct CardLoader<'a> {
    feed_links: HashMap<FeedNumber, FeedLink>,
    timezone: &'a TimeZone,
}

impl<'a> CardLoader<'a> {
    pub fn new(feed_views: &[FeedView<'_>], timezone: &'a TimeZone) -> Self {
        Self {
            feed_links: feed_views.iter().map(|feed| (feed.number, feed.link.clone())).collect(),
            timezone,
        }
    }

    /// Returns a card for each of `sequences`. `root_url` is prefixed to the paths of stored images.
    pub fn load_cards(&self, store: &Store, sequences: &[Sequence], root_url: &str) -> Result<Vec<Card>> {
        sequences.iter().map(|&sequence| self.load_card(store, sequence, root_url)).collect()
    }

    fn load_card(&self, store: &Store, sequence: Sequence, root_url: &str) -> Result<Card> {
        let item = use_local_images(store.get_item(sequence, ItemDetail::Card)?, root_url);
        let other_feeds = store
            .list_story_members(item.story_key())?
            .iter()
            .filter(|member| member.sequence != sequence)
            .map(|member| self.get_feed_link(member.feed))
            .collect();
        let local_time = to_timestamp(item.time).to_zoned_datetime(self.timezone.clone());
        let post = item.post;
        Ok(Card {
            id: item.id.to_string(),
            image: post.get_thumbnail().map(str::to_owned),
            audio_url: post.find_enclosure_url("audio").map(str::to_owned),
            reading_minutes: (post.word_count + WORDS_PER_MINUTE / 2) / WORDS_PER_MINUTE,
            title: post.entry.title,
            untitled: post.untitled,
            url: post.entry.url,
            author: post.entry.author,
            excerpt: if post.excerpt.is_empty() { None } else { Some(post.excerpt) },
            warning: post.entry.warning,
            rule: item.rule_effects.rule,
            summary: item.summary.get_text().map(str::to_owned),
            why: item.summary.get_why().map(str::to_owned),
            summary_pending: item.summary == Summary::Pending,
            revised: item.edited_at.is_some(),
            tags: item.rule_effects.tags,
            feed: self.get_feed_link(item.feed),
            other_feeds,
            datetime: local_time.timestamp().to_string(),
            day: local_time.date().to_string(),
            day_label: format_day_label(local_time.date()),
            time_of_day: local_time.strftime("%H:%M").to_string(),
        })
    }

    /// Returns a link with empty fields for a feed that the site does not list.
    fn get_feed_link(&self, feed_number: FeedNumber) -> FeedLink {
        self.feed_links.get(&feed_number).cloned().unwrap_or_default()
    }
}
