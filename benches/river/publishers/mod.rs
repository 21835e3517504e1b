//! Generates feeds, serves them on loopback and adds new items to them.

mod feed;
mod server;
mod text_generator;
mod vocabulary;

use anyhow::Result;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

pub use feed::{Feed, RARE_WORD};
pub use server::ResponseCounts;
use server::Server;
use vocabulary::{CJK, LATIN, Vocabulary};

const MAX_HOURLY_ITEMS: usize = 60;
const SECONDS_PER_YEAR: i64 = 365 * 24 * 60 * 60;

#[derive(Clone, Copy)]
pub struct DatasetSize {
    pub feed_count: u16,
    pub item_count: usize,
}

pub enum TextSource {
    Latin,
    Cjk,
    /// Each item has a generated title and one of these HTML bodies.
    Articles(Vec<String>),
}

/// The generated feeds and their server, which stops when this is dropped.
pub struct Publishers {
    pub feeds: Vec<Feed>,
    pub vocabulary: Vocabulary,
    articles: Vec<String>,
    server: Server,
    /// The simulated time minus the system time.
    clock_offset: SignedDuration,
    rng: Rng,
}

impl Publishers {
    /// Generates `size.item_count` items dated within the past year, divided evenly among the feeds.
    pub fn start_serving(size: DatasetSize, text_source: TextSource, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let (writing_system, articles) = match text_source {
            TextSource::Latin => (LATIN, Vec::new()),
            TextSource::Cjk => (CJK, Vec::new()),
            TextSource::Articles(articles) => (LATIN, articles),
        };
        let vocabulary = Vocabulary::new(writing_system, &mut rng);
        let server = Server::new()?;
        let mut feeds = Vec::new();
        for index in 0..size.feed_count {
            feeds.push(Feed::new(index.into(), server.add_host(index)?, &vocabulary, rng.fork()));
        }

        let now = Timestamp::now().as_second();
        let unix_times: Vec<i64> = (0..size.item_count).map(|_| now - rng.i64(0..SECONDS_PER_YEAR)).collect();
        feeds.par_iter_mut().enumerate().for_each(|(index, feed)| {
            let feed_times = unix_times.iter().copied().skip(index).step_by(size.feed_count.into()).collect();
            feed.publish_items(feed_times, &vocabulary, &articles);
        });
        Ok(Self { feeds, vocabulary, articles, server, clock_offset: SignedDuration::ZERO, rng })
    }

    /// Returns the simulated time.
    pub fn get_current_time(&self) -> Timestamp {
        Timestamp::now() + self.clock_offset
    }

    pub fn advance_clock_one_hour(&mut self) {
        self.clock_offset += SignedDuration::from_hours(1);
    }

    /// Adds one item to each of [`count_hourly_items`](Self::count_hourly_items) randomly chosen feeds.
    pub fn publish_hourly_items(&mut self) {
        let item_count = self.count_hourly_items();
        let now = self.get_current_time().as_second();
        for feed in self.rng.choose_multiple(&mut self.feeds, item_count) {
            feed.publish_items(vec![now], &self.vocabulary, &self.articles);
        }
    }

    pub fn count_hourly_items(&self) -> usize {
        MAX_HOURLY_ITEMS.min(self.feeds.len())
    }

    pub fn count_items(&self) -> usize {
        self.feeds.iter().map(|feed| feed.item_count).sum()
    }

    /// Returns the number of items that contain [`RARE_WORD`].
    pub fn count_rare_word_items(&self) -> usize {
        self.feeds.iter().map(|feed| feed.rare_word_item_count).sum()
    }

    /// Returns the total size of the feed documents.
    pub fn count_bytes(&self) -> usize {
        self.feeds.iter().map(|feed| feed.byte_count).sum()
    }

    /// Returns the counts of responses sent since the previous call.
    pub fn take_response_counts(&self) -> ResponseCounts {
        self.server.take_response_counts()
    }
}
