//! Selects the stories of the digest.

use anyhow::Result;
use foldhash::HashMap;

use super::select_stories;
use crate::config::Config;
use crate::domain::digest::{self, DigestCandidate};
use crate::domain::item::{ItemHeader, Sequence};
use crate::store::{ItemDetail, Store};
use crate::util::time::DAY;

/// Returns the primary items of the top stories of the last 24 hours, best first.
pub fn rank_digest(config: &Config, store: &Store, now: i64) -> Result<Vec<Sequence>> {
    let boosts = &config.digest.boosts;
    let headers = store.list_headers_by_time(now - DAY..now + DAY)?;
    let mut copy_counts: HashMap<Sequence, usize> = HashMap::default();
    for primary in headers.iter().filter_map(|header| header.story) {
        *copy_counts.entry(primary).or_default() += 1;
    }

    let mut candidates = Vec::new();
    for ItemHeader { sequence, feed, time, .. } in select_stories(headers) {
        let tags = if boosts.tags.is_empty() {
            Vec::new()
        } else {
            store.get_item(sequence, ItemDetail::Card)?.rule_effects.tags
        };
        let source_count = 1 + copy_counts.get(&sequence).unwrap_or(&0);
        candidates.push(DigestCandidate { sequence, feed, time, tags, source_count });
    }
    Ok(digest::rank_stories(&candidates, boosts, now))
}
