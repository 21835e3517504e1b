//! Adding an item to a story, and removing one.

use crate::domain::item::ItemId;
use crate::domain::marks::{Marks, Stamped};
use crate::domain::story_members::{
    FormerMember, StoryMember, accepts_item_from, choose_new_primary, has_alerted, transfer_read_mark,
};

const MEMBERS: [StoryMember; 3] = [
    StoryMember { sequence: 10, feed: 1, alerted: false },
    StoryMember { sequence: 20, feed: 2, alerted: false },
    StoryMember { sequence: 30, feed: 3, alerted: true },
];

#[test]
fn story_accepts_one_item_from_each_feed() {
    for (feed, expected) in [(1, false), (3, false), (4, true)] {
        assert_eq!(accepts_item_from(&MEMBERS, feed), expected, "feed {feed}");
    }
}

#[test]
fn story_has_alerted_if_any_member_has() {
    for (member_count, expected) in [(0, false), (2, false), (3, true)] {
        assert_eq!(has_alerted(&MEMBERS[..member_count]), expected, "{member_count} members");
    }
}

#[test]
fn earliest_remaining_member_becomes_the_primary() {
    for (member_count, leaving, expected) in [(3, 10, Some(20)), (3, 20, Some(10)), (1, 10, None)] {
        assert_eq!(
            choose_new_primary(&MEMBERS[..member_count], leaving),
            expected,
            "item {leaving} of {member_count}"
        );
    }
}

#[test]
fn read_state_moves_to_the_new_primary() {
    let leaving = FormerMember {
        id: ItemId::from_bits(10),
        feed_key: "a".to_owned(),
        time: 100,
        ..FormerMember::default()
    };
    let new_primary = ItemId::from_bits(20);
    let create_read_mark = |id, value| Marks {
        read: [(id, Stamped { value, stamp: "000000000000005-a".to_owned() })].into(),
        ..Marks::default()
    };
    let cases = [
        ("no marks", Marks::default(), false),
        ("marked read", create_read_mark(leaving.id, true), true),
        ("covered by a range", Marks::for_backlog("a", 100), true),
        ("newer than the range", Marks::for_backlog("a", 99), false),
        ("a range of another feed", Marks::for_backlog("b", 100), false),
        (
            "marked unread after a range",
            Marks::for_backlog("a", 100).merge_with(create_read_mark(leaving.id, false)),
            false,
        ),
        (
            "the new primary is marked unread",
            create_read_mark(leaving.id, true).merge_with(create_read_mark(new_primary, false)),
            true,
        ),
    ];
    for (name, marks, expected) in cases {
        let transferred = transfer_read_mark(&marks, &leaving, new_primary);
        assert_eq!(transferred.is_some(), expected, "{name}");
        if let Some(transferred) = transferred {
            assert!(marks.merge_with(transferred).read[&new_primary].value, "{name}");
        }
    }
}
