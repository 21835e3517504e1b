//! The result of fetching several feeds.

use serde::Serialize;

use crate::domain::feed::FetchRecord;
use crate::domain::item::FeedNumber;

#[derive(Debug)]
pub struct LoggedFetch {
    pub feed_id: String,
    pub record: FetchRecord,
}

/// The first four counts are of feeds, and the next three of items.
#[derive(Debug, Default, Serialize)]
pub struct FetchReport {
    /// Feeds whose document had changed.
    pub fetched: u32,
    pub unchanged: u32,
    pub failed: u32,
    pub deferred: u32,
    pub new: u32,
    pub updated: u32,
    pub held: u32,
    /// No host could be reached, so the local network is assumed to be down.
    pub offline: bool,
    /// One for each feed that was requested.
    #[serde(skip)]
    pub fetches: Vec<LoggedFetch>,
    /// The deferred feeds that can still be fetched in this run by waiting for their hosts.
    #[serde(skip)]
    pub slow_host_feeds: Vec<FeedNumber>,
}

impl FetchReport {
    pub fn add_report(&mut self, other: Self) {
        self.fetched += other.fetched;
        self.unchanged += other.unchanged;
        self.failed += other.failed;
        self.deferred += other.deferred;
        self.new += other.new;
        self.updated += other.updated;
        self.held += other.held;
        self.offline |= other.offline;
        self.fetches.extend(other.fetches);
        self.slow_host_feeds.extend(other.slow_host_feeds);
    }
}
