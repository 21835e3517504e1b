//! What matching needs to know about a changed entry of a document.

use super::keys::{IdentityKeys, hash_title};
use crate::domain::counters::has_counter;
use crate::domain::entry::Entry;
use crate::domain::link::canonicalize_url;

/// A date this close to the time of the request may be that time.
const MAX_REQUEST_TIME_DIFFERENCE_SECONDS: u64 = 600;
const TITLE_SEPARATORS: &[&str] = &[" | ", " - ", " – ", " — ", " · ", " • ", " » ", " :: ", ": "];

/// An entry of the document whose fingerprint is not that of a published or pruned entry.
#[derive(Clone, Copy, Default)]
pub struct IncomingEntry {
    pub keys: IdentityKeys,
    pub word_count: u32,
    /// The entry is dated after every seen entry.
    pub is_newer: bool,
    /// The entry is dated at the time of the request.
    pub is_dated_now: bool,
    /// The id is the link followed by a small number as its fragment, which publishers raise when they edit.
    pub has_revision_id: bool,
    /// The title has a score or a count, so a change in it means nothing.
    pub has_title_counter: bool,
    /// The title has a number such as 3.4.0.
    pub has_title_version: bool,
    /// The entry comes from another reader, which has its own ids and dates.
    pub is_imported: bool,
    /// The title keys without the title's last part, and without its first. That part may be the site's name.
    pub bare_titles: [u64; 2],
}

impl IncomingEntry {
    /// `now` is the time of the request. `is_newer` is left false.
    pub fn from_fetched_entry(entry: &Entry, keys: IdentityKeys, word_count: u32, now: i64) -> Self {
        Self {
            keys,
            word_count,
            is_dated_now: entry
                .display_date()
                .is_some_and(|date| date.abs_diff(now) <= MAX_REQUEST_TIME_DIFFERENCE_SECONDS),
            has_revision_id: has_revision_id(entry),
            has_title_counter: has_counter(&entry.title),
            has_title_version: has_version(&entry.title),
            bare_titles: hash_bare_titles(&entry.title),
            ..Self::default()
        }
    }
}

fn has_revision_id(entry: &Entry) -> bool {
    let (Some(id), Some(url)) = (&entry.declared_id, &entry.url) else { return false };
    let Some((page, fragment)) = id.rsplit_once('#') else { return false };
    fragment.parse::<u8>().is_ok() && canonicalize_url(page) == canonicalize_url(url)
}

fn has_version(title: &str) -> bool {
    let is_number = |part: &str| part.ends_with(|character: char| character.is_ascii_digit());
    title.split_whitespace().any(|word| word.split('.').filter(|part| is_number(part)).count() >= 3)
}

fn hash_bare_titles(title: &str) -> [u64; 2] {
    let without_suffix = TITLE_SEPARATORS.iter().find_map(|separator| title.rsplit_once(separator));
    let without_prefix = TITLE_SEPARATORS.iter().find_map(|separator| title.split_once(separator));
    [
        without_suffix.map_or(0, |(rest, _)| hash_title(rest)),
        without_prefix.map_or(0, |(_, rest)| hash_title(rest)),
    ]
}
