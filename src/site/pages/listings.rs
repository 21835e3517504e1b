//! Selects the items of the pages that list cards, and writes the pages of days and feeds.

use std::ops::Range;

use anyhow::Result;
use jiff::Span;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde_json::json;

use super::renderer::{PageRenderer, create_variable};
use super::view::{FeedView, format_day_label};
use crate::domain::item::Sequence;
use crate::items;
use crate::site::build_cache::PageSet;
use crate::site::paths::format_feed_page_path;
use crate::store::Store;
use crate::util::time::{DAY, to_timestamp};

const MAX_FRONT_PAGE_CARDS: usize = 30;
/// Kept low, because feed pages are half of the bytes that an hourly run writes.
const MAX_FEED_PAGE_CARDS: u32 = 7;
const MAX_DAY_PAGE_CARDS: usize = 200;
const RECENT_DAY_COUNT: usize = 30;
/// The number of listings that a worker thread writes with one database connection.
const LISTINGS_PER_CONNECTION: usize = 4;

/// A calendar day in the site's time zone.
pub struct Day {
    pub date: Date,
    /// The river times that fall on it.
    pub times: Range<i64>,
}

/// The subject of one page set.
#[derive(Clone, Copy)]
pub enum Listing<'a> {
    Day(&'a Day),
    Feed(&'a FeedView<'a>),
}

impl Listing<'_> {
    /// Returns its key in `BuildCache::page_sets`.
    pub fn get_cache_key(self) -> String {
        match self {
            Self::Day(day) => format!("day/{}", day.date),
            Self::Feed(feed) => format!("feed/{}", feed.link.id),
        }
    }

    fn write_pages(self, store: &Store, renderer: &PageRenderer<'_>) -> Result<PageSet> {
        match self {
            Self::Day(day) => write_day_pages(store, renderer, day),
            Self::Feed(feed) => write_feed_page(store, renderer, feed),
        }
    }
}

/// Returns the days that have pages, starting with the day of `now` and going back.
pub fn list_recent_days(timezone: &TimeZone, now: i64) -> Result<Vec<Day>> {
    let get_start_time =
        |date: Date| -> Result<i64> { Ok(date.to_zoned_datetime(timezone.clone())?.timestamp().as_second()) };
    let today = to_timestamp(now).to_zoned_datetime(timezone.clone()).date();
    let mut days = Vec::new();
    for date in today.series(Span::new().days(-1)).take(RECENT_DAY_COUNT) {
        days.push(Day { date, times: get_start_time(date)?..get_start_time(date.tomorrow()?)? });
    }
    Ok(days)
}

/// Returns one item for each of the newest stories, newest first.
pub fn select_front_page_stories(store: &Store, now: i64) -> Result<Vec<Sequence>> {
    let mut stories = Vec::new();
    // The time range is widened in steps, so that a large archive is rarely read in full.
    for start_time in [now - DAY / 8, now - DAY, now - 30 * DAY, i64::MIN] {
        stories = list_stories(store, start_time..i64::MAX)?;
        if stories.len() >= MAX_FRONT_PAGE_CARDS {
            break;
        }
    }
    stories.truncate(MAX_FRONT_PAGE_CARDS);
    Ok(stories)
}

/// Writes the pages of `listings` in parallel, and returns each page set with its cache key.
pub fn write_listings(
    store: &Store,
    renderer: &PageRenderer<'_>,
    listings: &[Listing<'_>],
) -> Result<Vec<(String, PageSet)>> {
    let open_store = store.create_reader_factory();
    let batches = listings.par_chunks(LISTINGS_PER_CONNECTION).map(|batch| {
        let store = open_store()?;
        batch
            .iter()
            .map(|listing| Ok((listing.get_cache_key(), listing.write_pages(&store, renderer)?)))
            .collect()
    });
    Ok(batches.collect::<Result<Vec<Vec<_>>>>()?.concat())
}

/// Returns one item for each story with a river time in `times`, newest first.
fn list_stories(store: &Store, times: Range<i64>) -> Result<Vec<Sequence>> {
    let stories = items::select_stories(store.list_headers_by_time(times)?);
    Ok(stories.iter().map(|story| story.sequence).collect())
}

fn write_feed_page(store: &Store, renderer: &PageRenderer<'_>, feed: &FeedView<'_>) -> Result<PageSet> {
    let path = format_feed_page_path(&feed.link.id);
    let sequences = store.list_newest_unmuted(feed.number, MAX_FEED_PAGE_CARDS)?;
    let variables = [create_variable("feed", feed), renderer.load_cards(store, &sequences, &path)?];
    Ok(PageSet::from_files(vec![renderer.write_page("feed.html", &path, variables)?]))
}

/// Pages are filled from the start of the day, so that a new item changes only the last page.
fn write_day_pages(store: &Store, renderer: &PageRenderer<'_>, day: &Day) -> Result<PageSet> {
    let stories = list_stories(store, day.times.clone())?;
    let page_count = stories.len().div_ceil(MAX_DAY_PAGE_CARDS);
    let paths: Vec<String> =
        (0..page_count).map(|page_index| format_day_path(day.date, page_index)).collect();
    let day_view = json!({ "date": day.date, "label": format_day_label(day.date) });

    let mut files = Vec::new();
    for (page_index, sequences) in stories.rchunks(MAX_DAY_PAGE_CARDS).enumerate() {
        let path = &paths[page_index];
        let variables = [
            create_variable("day", &day_view),
            renderer.load_cards(store, sequences, path)?,
            create_variable("newer", &paths.get(page_index + 1)),
            create_variable("older", &paths[..page_index].last()),
        ];
        files.push(renderer.write_page("day.html", path, variables)?);
    }
    Ok(PageSet { card_count: stories.len(), ..PageSet::from_files(files) })
}

fn format_day_path(date: Date, page_index: usize) -> String {
    match page_index {
        0 => format!("day/{date}.html"),
        _ => format!("day/{date}-{}.html", page_index + 1),
    }
}
