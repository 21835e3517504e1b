//! The record of what the last build wrote, from which the next one decides what to reuse and what to remove.
//!
//! It is stored in the database as JSON. Without it a build writes every file again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::data_file::DataFile;
use super::size::Size;
use crate::domain::item::Sequence;
use crate::store::Store;
use crate::util::serde_tuple::serialize_as_tuple;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildCache {
    /// The version of Riverlet that wrote it. Another version may use other file formats.
    #[serde(rename = "release")]
    pub riverlet_version: String,
    /// The marker of the audience that the site was built for.
    #[serde(rename = "audience")]
    pub audience_marker: String,
    /// Identifies the boot of the machine during which the site was built.
    #[serde(rename = "boot")]
    pub boot_id: String,
    /// The site covers the sequence numbers below this.
    #[serde(rename = "arrivals")]
    pub next_sequence: Sequence,
    /// By pack index. An entry is `None` if the pack has not been written, or one of its items has changed.
    #[serde(rename = "cards")]
    pub card_packs: Vec<Option<DataFile>>,
    /// Like `card_packs`.
    #[serde(rename = "bodies")]
    pub body_packs: Vec<Option<DataFile>>,
    /// By block index, with `None` as in `card_packs`.
    #[serde(rename = "catalog")]
    pub catalog_blocks: Vec<Option<CachedBlock>>,
    /// The search segments, by their first sequence number.
    pub segments: BTreeMap<Sequence, CachedSegment>,
    /// The items whose text changed after their segment was written.
    #[serde(rename = "edited")]
    pub edited_items: BTreeSet<Sequence>,
    /// The segment that indexes the current text of `edited_items`.
    #[serde(rename = "patch")]
    pub patch_segment: Option<DataFile>,
    /// By the hash of the shard in the store.
    #[serde(rename = "marks")]
    pub mark_shards: BTreeMap<i64, DataFile>,
    /// A hash of the inputs of pages other than items: the theme, the common variables and the feeds.
    #[serde(rename = "look")]
    pub layout_hash: u64,
    /// By a key such as `day/2027-01-04` or `mirror/ID`.
    #[serde(rename = "pages")]
    pub page_sets: BTreeMap<String, PageSet>,
    /// By path.
    #[serde(rename = "superseded")]
    pub superseded_files: BTreeMap<String, SupersededFile>,
    /// True if the next build must remove superseded files without a grace period.
    #[serde(rename = "is_purging")]
    pub must_purge_superseded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct CachedBlock {
    /// A hash of the block's range and of the names of its packs.
    pub input_hash: u64,
    pub file: DataFile,
}

serialize_as_tuple!(CachedBlock, input_hash, file);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct CachedSegment {
    pub sequence_count: u32,
    pub file: DataFile,
}

serialize_as_tuple!(CachedSegment, sequence_count, file);

/// A content-addressed file that the manifest no longer names.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct SupersededFile {
    pub superseded_at: i64,
    pub byte_count: u64,
}

serialize_as_tuple!(SupersededFile, superseded_at, byte_count);

/// Files that are rendered together, such as the pages of one day or the formats of one output feed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PageSet {
    pub files: Vec<PageFile>,
    /// For a day: the number of cards on all its pages.
    #[serde(rename = "cards")]
    pub card_count: usize,
    /// For an output feed: the items that were selected.
    pub items: Vec<Sequence>,
    /// For an output feed: a hash of its settings.
    #[serde(rename = "inputs")]
    pub input_hash: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PageFile {
    pub path: String,
    pub byte_count: u64,
}

serialize_as_tuple!(PageFile, path, byte_count);

impl BuildCache {
    /// Returns the stored cache, reduced to what is valid for `audience_marker` and this version of Riverlet.
    pub fn load(store: &Store, audience_marker: &str) -> Self {
        let mut cache = Self::load_unchecked(store);
        if cache.audience_marker != audience_marker {
            cache = Self { audience_marker: audience_marker.to_owned(), ..Self::default() };
        }
        let current_version = env!("CARGO_PKG_VERSION");
        if cache.riverlet_version != current_version {
            cache.discard_reusable_entries();
            cache.riverlet_version = current_version.to_owned();
        }
        cache
    }

    /// Returns an empty cache if the stored one is missing or unreadable.
    pub fn load_unchecked(store: &Store) -> Self {
        let Ok(Some(json)) = store.get_build_cache_json() else { return Self::default() };
        serde_json::from_str(&json).unwrap_or_default()
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        store.set_build_cache_json(&serde_json::to_string(self)?)
    }

    /// Makes the build generate every file again. Keeps the entries that `remove_stale_files` reads.
    pub fn discard_reusable_entries(&mut self) {
        let previous = std::mem::take(self);
        self.riverlet_version = previous.riverlet_version;
        self.audience_marker = previous.audience_marker;
        self.page_sets = previous.page_sets;
        self.superseded_files = previous.superseded_files;
        self.must_purge_superseded = previous.must_purge_superseded;
    }

    /// Makes the build rewrite the segments that index any of `sequences`, and remove the superseded files.
    pub fn withdraw_items(&mut self, sequences: &[Sequence]) {
        if sequences.is_empty() {
            return;
        }
        self.retain_segments(|range| !sequences.iter().any(|sequence| range.contains(sequence)));
        self.must_purge_superseded = true;
    }

    /// Keeps the segments for whose range of sequence numbers `predicate` returns true.
    pub fn retain_segments(&mut self, predicate: impl Fn(Range<Sequence>) -> bool) {
        self.segments.retain(|&first, segment| predicate(first..first + segment.sequence_count));
    }

    pub fn iter_page_files(&self) -> impl Iterator<Item = &PageFile> {
        self.page_sets.values().flat_map(|page_set| &page_set.files)
    }

    pub fn sum_page_sizes(&self) -> Size {
        self.iter_page_files().map(|file| Size::of_file(file.byte_count)).sum()
    }
}

impl PageSet {
    pub fn from_files(files: Vec<PageFile>) -> Self {
        Self { files, ..Self::default() }
    }
}

impl PageFile {
    pub fn new(path: &str, content: &[u8]) -> Self {
        Self { path: path.to_owned(), byte_count: content.len() as u64 }
    }
}

/// Makes the next build generate every file and keep no superseded one, so that deleted items leave the site.
pub fn invalidate_build_cache(store: &Store) -> Result<()> {
    let mut cache = BuildCache::load_unchecked(store);
    cache.discard_reusable_entries();
    cache.must_purge_superseded = true;
    cache.save(store)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cache in the stored format, with an entry in every collection.
    const STORED_JSON: &str = concat!(
        r#"{"release":"0.1.0","audience":"a1","boot":"b2","arrivals":70,"cards":[[1,1,10],null],"#,
        r#""bodies":[[2,1,20]],"catalog":[[3,[4,1,40]]],"segments":{"0":[70,[5,2,50]]},"edited":[6],"#,
        r#""patch":[7,2,70],"marks":{"-8":[9,1,90]},"look":10,"#,
        r#""pages":{"front":{"files":[["index.html",110]],"cards":12,"items":[13],"inputs":14}},"#,
        r#""superseded":{"data/000000000000000f.bin":[16,170]},"is_purging":true}"#,
    );

    #[test]
    fn stored_json_round_trips() {
        let cache: BuildCache = serde_json::from_str(STORED_JSON).unwrap();

        let segment_file = DataFile { hash: 5, file_count: 2, byte_count: 50 };
        assert_eq!(cache.segments[&0], CachedSegment { sequence_count: 70, file: segment_file });
        assert_eq!(
            cache.superseded_files["data/000000000000000f.bin"],
            SupersededFile { superseded_at: 16, byte_count: 170 }
        );
        assert_eq!(serde_json::to_string(&cache).unwrap(), STORED_JSON);
    }
}
