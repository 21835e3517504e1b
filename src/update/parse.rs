//! Turns a response into entries.

use anyhow::Result;
use reqwest::StatusCode;

use super::FeedUpdate;
use crate::domain::changes::index_by_fingerprint;
use crate::domain::entry::FeedDocument;
use crate::domain::identity::SeenEntry;
use crate::http::Response;
use crate::parser::{ParseError, parse_feed, scrape};

/// Why a successful response yields no entries.
#[derive(Debug, thiserror::Error)]
pub(super) enum DocumentError {
    #[error(transparent)]
    Invalid(ParseError),
    #[error("no list of items was found on the page; select one with `riverlet repair {feed_id}`")]
    NoItemList { feed_id: String },
}

impl FeedUpdate<'_> {
    /// An unchanged body counts as changed until the feed is mended.
    pub(super) fn is_body_changed(&self, response: &Response, body_hash: u64) -> bool {
        let http = &self.feed.state.http;
        response.status != StatusCode::NOT_MODIFIED && (body_hash != http.body_hash || !self.is_mended())
    }

    /// Parses the entries whose source text is not among `seen_entries`, or all of them until the feed is
    /// mended. The outer error is the database's.
    pub(super) fn parse_document(
        &mut self,
        response: &Response,
        seen_entries: &[SeenEntry],
        now: i64,
    ) -> Result<Result<FeedDocument, DocumentError>> {
        let content_type = response.get_content_type();
        let base_url = Some(&response.url);
        let parsed = match &self.settings.scrape {
            None => {
                let seen_fingerprints = index_by_fingerprint(seen_entries);
                let is_mended = self.is_mended();
                let is_seen = |fingerprint| is_mended && seen_fingerprints.contains_key(&fingerprint);
                parse_feed(&response.body, content_type, base_url, &is_seen)
            }
            Some(settings) => {
                scrape::scrape_page(&response.body, content_type, base_url, &settings.selectors, now)
                    .map(|page| page.document)
            }
        };
        let document = match parsed {
            Ok(document) => document,
            Err(error) => return Ok(Err(DocumentError::Invalid(error))),
        };
        if self.settings.scrape.is_some() && document.entries.is_empty() && !self.feed.has_items() {
            self.save_broken_page(response)?;
            return Ok(Err(DocumentError::NoItemList { feed_id: self.feed.id.clone() }));
        }
        Ok(Ok(document))
    }
}
