//! Finds the stored items that match a query.

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::ItemIndex;
use crate::domain::item::{Item, ItemHeader, Post, Sequence};
use crate::domain::query::{ItemState, Matcher, Query};
use crate::domain::revisions::get_searchable_content;
use crate::store::{ItemDetail, Store};

const ITEMS_PER_CONNECTION: usize = 512;
const ITEMS_PER_QUERY: usize = 64;
const BATCH_GROWTH_FACTOR: usize = 8;

impl ItemIndex {
    /// Returns the newest `limit` items that match `query`, in river order. A query for `is:starred` returns one
    /// item of each starred story.
    pub fn search_items(&self, store: &Store, query: Query, limit: usize) -> Result<Vec<Sequence>> {
        let header_matcher = Matcher::new([query.to_header_filter()])?;
        let empty_post = Post::default();
        let may_match = |header: &ItemHeader| {
            header_matcher.for_item(self.create_header_subject(header, &empty_post)).matches(0)
        };
        let lists_stars = selects_starred_items(&query);
        let matcher = Matcher::new([query])?;
        let detail = if matcher.reads_content() { ItemDetail::Full } else { ItemDetail::Card };
        let find_matches = |headers: &[ItemHeader]| {
            let candidates = headers.par_iter().copied().filter(may_match).collect();
            scan_items(store, candidates, detail, |mut item| {
                if let Some(content) = get_searchable_content(&item.post.entry.content, &item.revisions) {
                    item.post.entry.content = content;
                }
                let is_match = matcher.for_item(self.create_subject(&item)).matches(0);
                if is_match { Some(item.to_header()) } else { None }
            })
        };

        let mut headers = self.items.clone();
        if lists_stars {
            let duplicates = self.select_duplicates(find_matches(&self.list_shared_star_items())?);
            headers.retain(|header| !duplicates.contains(&header.sequence));
        }

        // The batches grow. The first usually fills a small limit, and then the older items are never sorted.
        let mut remaining = headers.as_mut_slice();
        let mut batch_size = limit.max(ITEMS_PER_CONNECTION);
        let mut results = Vec::new();
        while results.len() < limit && !remaining.is_empty() {
            if batch_size < remaining.len() {
                remaining.select_nth_unstable_by_key(batch_size, ItemHeader::river_order);
            }
            let (batch, older) = remaining.split_at_mut(batch_size.min(remaining.len()));
            let mut matches = find_matches(batch)?;
            matches.sort_unstable_by_key(ItemHeader::river_order);
            results.extend(matches.iter().map(|header| header.sequence));
            remaining = older;
            batch_size = batch_size.saturating_mul(BATCH_GROWTH_FACTOR);
        }
        results.truncate(limit);
        Ok(results)
    }

    /// Returns the items of the starred stories that have several items.
    fn list_shared_star_items(&self) -> Vec<ItemHeader> {
        let starred_items = self.items.iter().filter(|item| self.is_starred(item));
        let shared_stories: HashSet<Sequence> = starred_items.clone().filter_map(|item| item.story).collect();
        starred_items.filter(|item| shared_stories.contains(&item.story_key())).copied().collect()
    }

    /// Returns all `matches` but one of each story: the earliest with a star of its own, or else the earliest.
    fn select_duplicates(&self, mut matches: Vec<ItemHeader>) -> HashSet<Sequence> {
        matches.sort_unstable_by_key(|item| (!self.marks.is_starred(item.id), item.sequence));
        let mut seen_stories = HashSet::default();
        matches
            .iter()
            .filter(|item| !seen_stories.insert(item.story_key()))
            .map(|item| item.sequence)
            .collect()
    }
}

/// Returns true if `query` has an `is:starred` that is not negated.
fn selects_starred_items(query: &Query) -> bool {
    match query {
        Query::All(operands) | Query::Any(operands) => operands.iter().any(selects_starred_items),
        Query::Is(ItemState::Starred) => true,
        _ => false,
    }
}

/// Reads the items of `headers` on all cores, and returns what `visit` keeps, in sequence order.
pub(super) fn scan_items<T: Send>(
    store: &Store,
    mut headers: Vec<ItemHeader>,
    detail: ItemDetail,
    visit: impl Fn(Item) -> Option<T> + Sync,
) -> Result<Vec<T>> {
    headers.sort_unstable_by_key(|header| header.sequence);
    let open_reader = store.create_reader_factory();
    let batches = headers.par_chunks(ITEMS_PER_CONNECTION).map(|batch| {
        let store = open_reader()?;
        let mut results = Vec::new();
        for consecutive in batch.chunk_by(|left, right| left.sequence + 1 == right.sequence) {
            for chunk in consecutive.chunks(ITEMS_PER_QUERY) {
                let first = chunk[0].sequence;
                let items = store.list_items(first..first + chunk.len() as u32, detail)?;
                results.extend(items.into_iter().filter_map(&visit));
            }
        }
        Ok(results)
    });
    Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
