//! The keys that identify an entry. They are stored, so their computation must not change.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::sketch::{are_similar, compute_sketch, count_term_bits};
use crate::domain::entry::Entry;
use crate::domain::link::{canonicalize_url, is_home_page, strip_query_and_fragment};
use crate::domain::tokenizer;

const MIN_LONG_TEXT_TERM_COUNT: u32 = 8;

/// Hashes of the fields of an entry. A key is 0 if the entry lacks that field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IdentityKeys {
    #[serde(rename = "declared")]
    pub declared_id: u64,
    pub link: u64,
    /// The hash of the link without its host and query; 0 for a home page.
    pub path: u64,
    pub title: u64,
    /// The Unix time itself, not a hash.
    pub date: u64,
    /// The hash of the visible text, or of the media URL if there is no text.
    pub text: u64,
    /// The hash of the path of the first enclosure, or else of the image.
    pub media: u64,
    pub title_sketch: u64,
    pub text_sketch: u64,
    #[serde(rename = "links_home")]
    pub links_to_home_page: bool,
    /// True if `date` is the time of the last edit, or is relative, so that it can change for the same post.
    #[serde(rename = "date_moves")]
    pub has_mutable_date: bool,
}

impl IdentityKeys {
    /// `text` is the visible text of the entry's content.
    pub fn from_entry(entry: &Entry, text: &str) -> Self {
        let link = entry.url.as_deref().map(canonicalize_url).unwrap_or_default();
        let media_url = entry.enclosures.first().map(|enclosure| &enclosure.url).or(entry.image.as_ref());
        let media_url = media_url.map(|url| canonicalize_url(url)).unwrap_or_default();
        Self {
            declared_id: entry.declared_id.as_deref().map_or(0, |id| hash_text(&canonicalize_url(id))),
            link: hash_text(&link),
            path: hash_path(&link),
            title: hash_title(&entry.title),
            date: entry.display_date().unwrap_or(0).cast_unsigned(),
            text: hash_text(if text.is_empty() { &media_url } else { text }),
            media: hash_path(&media_url),
            title_sketch: compute_sketch(&entry.title),
            text_sketch: compute_sketch(text),
            links_to_home_page: !link.is_empty() && is_home_page(&link),
            has_mutable_date: entry.published.is_none(),
        }
    }

    /// Returns true if the text has enough distinct terms that two posts are unlikely to share it by chance.
    pub(super) fn has_long_text(&self) -> bool {
        count_term_bits(self.text_sketch) >= MIN_LONG_TEXT_TERM_COUNT
    }

    /// Returns true if both texts are long and start with nearly the same terms, or if the titles are equal and the
    /// texts start alike.
    pub fn resembles(&self, other: &Self) -> bool {
        let has_same_title = self.title != 0 && self.title == other.title;
        let are_texts_long = self.has_long_text() && other.has_long_text();
        (has_same_title && self.text_sketch == other.text_sketch)
            || ((are_texts_long || has_same_title) && are_similar(self.text_sketch, other.text_sketch))
    }

    /// Returns `date`, or 0 if it can change for the same post.
    pub(super) fn get_stable_date(&self) -> u64 {
        if self.has_mutable_date { 0 } else { self.date }
    }

    /// Returns one or two keys. Two entries of one document that share either key are the same post.
    pub(super) fn compute_duplicate_keys(&self) -> impl Iterator<Item = u64> + Clone + use<> {
        let base_key = combine_keys(&[self.title, self.link, self.media]);
        let has_own_page = self.link != 0 && !self.links_to_home_page;
        let id_key = if has_own_page && self.declared_id != 0 && self.title != 0 {
            Some(combine_keys(&[base_key, self.get_stable_date(), self.declared_id]))
        } else {
            None
        };
        let is_identified_by_content = has_own_page && self.text != 0 && self.date != 0;
        let required_id = if is_identified_by_content { 0 } else { self.declared_id };
        let content_key = combine_keys(&[base_key, self.date, self.text, required_id]);
        id_key.into_iter().chain([content_key])
    }
}

/// Returns 0 for empty `text`.
pub(super) fn hash_text(text: &str) -> u64 {
    if text.is_empty() { 0 } else { xxh3_64(text.as_bytes()) }
}

pub(super) fn hash_title(title: &str) -> u64 {
    hash_text(&tokenizer::fold_text(title))
}

/// Returns one hash of `keys` that depends on their order.
pub(super) fn combine_keys(keys: &[u64]) -> u64 {
    keys.iter().fold(0, |seed, key| xxh3_64_with_seed(&key.to_le_bytes(), seed))
}

fn hash_path(canonical_url: &str) -> u64 {
    strip_query_and_fragment(canonical_url).split_once('/').map_or(0, |(_, path)| hash_text(path))
}
