//! Asks `domain::changes` what a document changes, and takes over the feed's metadata.

use std::borrow::Cow;

use anyhow::Result;

use super::FeedUpdate;
use super::ingest::create_diff_context;
use super::redact::{StoredPosts, prepare_metadata};
use crate::domain::changes::{Changes, SourceKind, compute_changes};
use crate::domain::entry::FeedDocument;
use crate::domain::identity::SeenEntry;
use crate::http::Response;

impl FeedUpdate<'_> {
    pub(super) fn decide_changes(
        &mut self,
        response: &Response,
        mut document: FeedDocument,
        seen_entries: &[SeenEntry],
        now: i64,
    ) -> Result<Changes> {
        let http = &mut self.feed.state.http;
        http.ttl = document.ttl.map_or(0, |ttl| i64::try_from(ttl).unwrap_or(i64::MAX));
        http.skip_hours = document.skip_hours;
        http.is_truncated = document.is_truncated;

        let secrets = &self.settings.secrets;
        let stored_secrets = &mut self.feed.state.stored_secrets;
        prepare_metadata(secrets, &mut document, stored_secrets);
        let entries = document.entries.iter_mut().filter_map(|listed| listed.entry.as_mut());
        let stored_posts = StoredPosts::extract_from(entries, secrets, stored_secrets);

        // Rules see the feed's new title.
        let mut retitled_feed = self.feed.clone();
        let state = &mut retitled_feed.state;
        state.title = document.title.or(state.title.take());
        state.site_url = document.site_url.or(state.site_url.take());
        let label = retitled_feed.to_label();

        let source_kind =
            if self.settings.scrape.is_some() { SourceKind::ScrapedPage } else { SourceKind::Feed };
        let selectors = self.settings.scrape.as_ref().map(|scrape| &scrape.selectors);
        let held_selectors = self.feed.state.held_selectors.as_ref();
        let has_new_selectors =
            held_selectors.zip(selectors).is_some_and(|(held, current)| !held.selects_same_entries(current));
        // What other selectors held is not among the page's posts.
        let seen_entries = if has_new_selectors {
            Cow::Owned(seen_entries.iter().filter(|entry| entry.was_published()).cloned().collect())
        } else {
            Cow::Borrowed(seen_entries)
        };
        let context = create_diff_context(self.config, &self.feed, &label, &seen_entries, now);
        let mut changes = compute_changes(&context, document.entries, source_kind);
        changes.has_new_selectors = has_new_selectors;
        stored_posts.restore_in(&mut changes, &context);

        // A held document may be another site's, so its title and home page are not kept.
        let is_held = changes.history.hold_reason.is_some();
        if !is_held {
            self.feed = retitled_feed;
        }
        if is_held {
            self.feed.state.held_selectors = selectors.cloned();
        } else if has_new_selectors {
            self.feed.state.held_selectors = None;
        }
        match source_kind {
            SourceKind::ScrapedPage if is_held => self.save_broken_page(response)?,
            SourceKind::ScrapedPage => self.save_good_page(response)?,
            SourceKind::Feed => {}
        }
        Ok(changes)
    }
}
