//! Builds entries, and applies changes to an in-memory feed as the store would.

use std::ops::RangeInclusive;

use xxhash_rust::xxh3::xxh3_64;

use crate::domain::changes::{
    Changes, DiffContext, FeedHistory, PendingItem, ReleaseMode, SourceKind, compute_changes,
    release_held_entries,
};
use crate::domain::entry::{Entry, ListedEntry};
use crate::domain::identity::SeenEntry;
use crate::domain::item::{FeedLabel, ItemHeader, ItemId, Sequence};
use crate::domain::rules::Rules;
use crate::util::time::{DAY, HOUR};

/// The time of a test feed's first fetch.
pub const START_TIME: i64 = 1_800_000_007;

/// Returns `word_count` words without digits. Each `seed` gives different words.
pub fn generate_text(seed: u64, word_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let words: Vec<String> = (0..word_count).map(|_| (0..7).map(|_| rng.lowercase()).collect()).collect();
    words.join(" ")
}

/// Returns an entry with its own id, link, title and text, dated `number` days after 1000 days before the
/// start.
pub fn create_entry(number: u32) -> Entry {
    Entry {
        declared_id: Some(format!("id-{number}")),
        url: Some(format!("https://a.test/posts/{number}")),
        title: generate_text(u64::from(number), 5),
        content: generate_text(u64::from(number) + 10_000, 40),
        published: Some(START_TIME + (i64::from(number) - 1000) * DAY),
        ..Entry::default()
    }
}

/// Returns the entries with `numbers`, newest first.
pub fn create_entries(numbers: RangeInclusive<u32>) -> Vec<Entry> {
    numbers.rev().map(create_entry).collect()
}

/// Like [`create_entries`], after `modify` has been called with each entry and its number.
pub fn create_modified_entries(numbers: RangeInclusive<u32>, modify: impl Fn(&mut Entry, u32)) -> Vec<Entry> {
    let create_modified_entry = |number| {
        let mut entry = create_entry(number);
        modify(&mut entry, number);
        entry
    };
    numbers.rev().map(create_modified_entry).collect()
}

pub fn create_header(sequence: Sequence, time: i64) -> ItemHeader {
    ItemHeader { sequence, id: ItemId::from_bits(sequence.into()), feed: 0, time, muted: false, story: None }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChangeCounts {
    pub new: usize,
    /// Counts only edits of displayed fields.
    pub edited: usize,
    pub held: usize,
}

pub const NO_CHANGES: ChangeCounts = ChangeCounts { new: 0, edited: 0, held: 0 };

pub fn expect_new(new: usize) -> ChangeCounts {
    ChangeCounts { new, ..NO_CHANGES }
}

pub fn expect_edited(edited: usize) -> ChangeCounts {
    ChangeCounts { edited, ..NO_CHANGES }
}

pub fn expect_held(held: usize) -> ChangeCounts {
    ChangeCounts { held, ..NO_CHANGES }
}

pub fn count_changes(changes: &Changes) -> ChangeCounts {
    ChangeCounts {
        new: changes.new_items.len(),
        edited: changes.edits.iter().filter(|edit| edit.post.is_some()).count(),
        held: changes.held.len(),
    }
}

/// Consecutive documents of one feed, each with the changes that it should cause.
pub struct FetchCase {
    pub name: &'static str,
    pub fetches: Vec<(Vec<Entry>, ChangeCounts)>,
}

pub fn assert_fetch_cases(source_kind: SourceKind, cases: impl IntoIterator<Item = FetchCase>) {
    for case in cases {
        let mut feed = TestFeed::new(source_kind);
        for (index, (entries, expected)) in case.fetches.into_iter().enumerate() {
            assert_eq!(
                count_changes(&feed.fetch_document(entries)),
                expected,
                "{}, fetch {index}",
                case.name
            );
        }
    }
}

pub struct TestFeed {
    pub seen_entries: Vec<SeenEntry>,
    pub history: FeedHistory,
    /// The time of the next fetch. Each fetch advances it by an hour.
    pub now: i64,
    source_kind: SourceKind,
    last_success: Option<i64>,
    label: FeedLabel,
    rules: Rules,
}

impl TestFeed {
    pub fn new(source_kind: SourceKind) -> Self {
        Self {
            seen_entries: Vec::new(),
            history: FeedHistory::default(),
            now: START_TIME,
            source_kind,
            last_success: None,
            label: FeedLabel::default(),
            rules: Rules::new(Vec::new()).unwrap(),
        }
    }

    pub fn fetch_document(&mut self, entries: Vec<Entry>) -> Changes {
        let listed_entries = entries
            .into_iter()
            .map(|entry| ListedEntry {
                fingerprint: xxh3_64(&serde_json::to_vec(&entry).unwrap()),
                entry: Some(entry),
            })
            .collect();
        let changes = compute_changes(&self.create_context(), listed_entries, self.source_kind);
        self.apply_changes(&changes);
        self.last_success = Some(self.now);
        self.now += HOUR;
        changes
    }

    pub fn release_items(&mut self, held_items: Vec<PendingItem>, mode: ReleaseMode) -> Changes {
        let changes = release_held_entries(&self.create_context(), held_items, mode);
        self.apply_changes(&changes);
        changes
    }

    fn create_context(&self) -> DiffContext<'_> {
        DiffContext {
            feed: &self.label,
            rules: &self.rules,
            seen_entries: &self.seen_entries,
            history: &self.history,
            last_success: self.last_success,
            now: self.now,
        }
    }

    fn apply_changes(&mut self, changes: &Changes) {
        let new_entries = changes.new_items.iter().map(|item| &item.seen_entry);
        let edited_entries = changes.edits.iter().map(|edit| &edit.seen_entry);
        let held_entries = changes.held.iter().map(|item| &item.seen_entry);
        for seen_entry in
            changes.seen_entries.iter().chain(new_entries).chain(edited_entries).chain(held_entries)
        {
            self.seen_entries.retain(|stored_entry| stored_entry.id != seen_entry.id);
            self.seen_entries.push(seen_entry.clone());
        }
        self.history = changes.history.clone();
    }
}
