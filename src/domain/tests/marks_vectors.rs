//! The vectors that the Rust and JavaScript marks merges share.

use serde::Deserialize;

use super::support::create_header;
use crate::domain::item::{FeedLabel, ItemHeader, ItemId};
use crate::domain::marks::{Marks, Stamped};
use crate::domain::story_members::FormerMember;

#[derive(Deserialize)]
struct Vectors {
    cases: Vec<MergeCase>,
    inheritance: Vec<InheritanceCase>,
    compaction: Vec<CompactionCase>,
}

#[derive(Deserialize)]
struct MergeCase {
    name: String,
    inputs: Vec<Marks>,
    expected: Marks,
}

#[derive(Deserialize)]
struct InheritanceCase {
    name: String,
    inputs: Vec<Marks>,
    former: VectorItem,
    successor: ItemId,
    expected: Option<Stamped<bool>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CompactionCase {
    name: String,
    items: Vec<VectorItem>,
    inputs: Vec<Marks>,
    #[serde(default)]
    orphaned_mark_count: u64,
    expected: Marks,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VectorItem {
    id: ItemId,
    feed: String,
    time: i64,
    removed_at: Option<i64>,
    #[serde(default)]
    deleted: bool,
}

fn load_vectors() -> Vectors {
    let vectors: Vectors = serde_json::from_str(include_str!("../../../tests/vectors/marks.json")).unwrap();
    assert!(!vectors.cases.is_empty() && !vectors.inheritance.is_empty() && !vectors.compaction.is_empty());
    vectors
}

fn merge_all(inputs: Vec<Marks>) -> Marks {
    inputs.into_iter().fold(Marks::default(), Marks::merge_with)
}

/// Merges each permutation of `remaining_inputs` into `merged`, and compares each result with the expected
/// one.
fn assert_every_merge_order(case: &MergeCase, merged: &Marks, remaining_inputs: &[Marks]) {
    if remaining_inputs.is_empty() {
        assert_eq!(*merged, case.expected, "{}", case.name);
    }
    for index in 0..remaining_inputs.len() {
        let mut other_inputs = remaining_inputs.to_vec();
        let input = other_inputs.remove(index);
        assert_every_merge_order(case, &merged.clone().merge_with(input), &other_inputs);
    }
}

#[test]
fn every_merge_order_gives_the_expected_marks() {
    for case in load_vectors().cases {
        assert_every_merge_order(&case, &Marks::default(), &case.inputs);
    }
}

#[test]
fn merged_input_has_no_further_changes() {
    for case in load_vectors().cases {
        for mut input in case.inputs {
            input.retain_changes(&case.expected);
            assert_eq!(input, Marks::default(), "{}", case.name);
        }
    }
}

#[test]
fn a_successor_inherits_the_expected_mark() {
    for case in load_vectors().inheritance {
        let VectorItem { id, feed, time, removed_at, deleted } = case.former;
        let former = FormerMember {
            successor: 0,
            id,
            feed_key: feed,
            time,
            removed_at_millis: removed_at,
            is_deleted: deleted,
        };
        let inherited_mark = merge_all(case.inputs).find_inherited_mark(&former, case.successor);
        assert_eq!(inherited_mark, case.expected, "{}", case.name);
    }
}

#[test]
fn compaction_leaves_the_expected_marks() {
    for case in load_vectors().compaction {
        let mark = Stamped { value: true, stamp: "000000259200000-a".to_owned() };
        let read =
            (0..case.orphaned_mark_count).map(|bits| (ItemId::from_bits(bits), mark.clone())).collect();
        let orphaned_marks = Marks { read, ..Marks::default() };
        let items: Vec<ItemHeader> =
            case.items.iter().map(|item| ItemHeader { id: item.id, ..create_header(0, item.time) }).collect();
        let feed = FeedLabel { key: case.items[0].feed.clone(), ..FeedLabel::default() };

        let mut marks = merge_all(case.inputs).merge_with(orphaned_marks.clone());
        marks.remove_obsolete_marks(&items, [(items[0].feed, &feed)].into_iter());
        assert!(marks == case.expected.merge_with(orphaned_marks), "{}", case.name);
    }
}
