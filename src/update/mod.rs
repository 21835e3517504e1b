//! How a publisher's entry becomes an item. The stages, in order:
//!
//! 1. [`register`]: each feed in `feeds.toml` gets a database row.
//! 2. [`fetch`]: the due feeds are requested concurrently.
//! 3. `parse`: a changed response is parsed into entries. Once for each source, `mend` corrects the stored ones.
//! 4. `decide`: `domain::changes` classifies each entry as new, edited or held, and evaluates the rules.
//!    It sees the entries without their credentials ([`redact`]).
//! 5. `save`: the items ([`ingest`]), their alerts and the feed's state are written in one transaction.
//! 6. [`enrich`]: the full text and images of stored items are downloaded.
//!
//! [`FeedUpdate::process_response`] runs stages 3 to 5 for one feed. [`discovery`] precedes them for a new
//! subscription.

mod decide;
pub mod discovery;
pub mod enrich;
pub mod fetch;
pub mod ingest;
mod mend;
mod parse;
pub mod redact;
pub mod register;
mod report;
mod save;
mod shared_store;

use anyhow::Result;
use tracing::debug;

pub use report::{FetchReport, LoggedFetch};

use crate::config::{Config, FeedConfig};
use crate::domain::feed::Feed;
use crate::http::{Response, headers};
use crate::store::Store;
use shared_store::SharedStore;

/// One fetch of one feed.
struct FeedUpdate<'a> {
    config: &'a Config,
    store: &'a SharedStore<'a>,
    settings: &'a FeedConfig,
    feed: Feed,
    /// The system time at which the response arrived, or of the request where none did.
    fetch_time: i64,
}

impl FeedUpdate<'_> {
    fn process_response(mut self, response: &Response) -> Result<FetchReport> {
        let now = self
            .feed
            .state
            .choose_trusted_time(self.fetch_time, headers::parse_server_time(&response.headers));
        let body_hash = response.compute_body_hash();
        if !self.is_body_changed(response, body_hash) {
            debug!("document is unchanged");
            return self.save_success(response, body_hash, None, now);
        }

        let mut seen_entries = self.store.read_with(|store| store.list_seen_entries(self.feed.number))?;
        let document = match self.parse_document(response, &seen_entries, now)? {
            Ok(document) => document,
            Err(error) => return self.save_unusable_document(response, &error),
        };
        if !self.is_mended() {
            self.mend_items(&document, &mut seen_entries, body_hash)?;
        }
        let changes = self.decide_changes(response, document, &seen_entries, now)?;
        self.save_success(response, body_hash, Some(changes), now)
    }
}

/// Stores the response that discovery received, so that subscribing takes no second request.
pub fn store_first_response(
    config: &Config,
    store: &mut Store,
    settings: &FeedConfig,
    feed: Feed,
    response: &Response,
    fetch_time: i64,
) -> Result<()> {
    let _span = tracing::debug_span!("feed", id = feed.id).entered();
    let store = SharedStore::new(store);
    FeedUpdate { config, store: &store, settings, feed, fetch_time }.process_response(response)?;
    store.write_with(Store::commit_transaction)
}
