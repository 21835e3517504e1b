//! Which entries of a feed are held as a flood.

use super::support::*;
use crate::domain::changes::{ReleaseMode, SourceKind};
use crate::domain::entry::Entry;
use crate::util::time::{DAY, HOUR};

fn create_undated_entries(numbers: std::ops::RangeInclusive<u32>) -> Vec<Entry> {
    create_modified_entries(numbers, |entry, _| entry.published = None)
}

#[test]
fn only_many_stale_entries_are_held() {
    let create_known_entries = || create_entries(500..=509);
    let create_case = |name, later_fetches: Vec<(Vec<Entry>, ChangeCounts)>| FetchCase {
        name,
        fetches: [vec![(create_known_entries(), expect_new(10))], later_fetches].concat(),
    };
    let add_known_entries = |entries: Vec<Entry>| [create_known_entries(), entries].concat();
    let migrated_entries = create_modified_entries(500..=509, |entry, number| {
        entry.url = Some(format!("https://b.test/articles/{number}"));
        entry.declared_id = entry.url.clone();
        entry.published = Some(START_TIME);
    });
    let cases = [
        create_case("all entries are newer", vec![(create_entries(510..=529), expect_new(20))]),
        create_case("four older entries replace the feed", vec![(create_entries(1..=4), expect_new(4))]),
        create_case("five older entries replace the feed", vec![(create_entries(1..=5), expect_held(5))]),
        create_case(
            "undated entries replace the feed",
            vec![(create_undated_entries(1..=10), expect_held(10))],
        ),
        create_case(
            "five older entries join the feed",
            vec![(add_known_entries(create_entries(1..=5)), expect_new(5))],
        ),
        create_case(
            "six older entries join the feed",
            vec![(add_known_entries(create_entries(1..=6)), expect_held(6))],
        ),
        create_case(
            "a newer entry arrives with a flood",
            vec![(
                [create_entries(510..=510), create_entries(1..=8)].concat(),
                ChangeCounts { new: 1, edited: 0, held: 8 },
            )],
        ),
        create_case(
            "the flood continues, then the feed recovers and lists two held entries",
            vec![
                (create_entries(1..=8), expect_held(8)),
                (create_entries(1..=8), expect_held(8)),
                (add_known_entries(create_entries(1..=2)), expect_new(2)),
            ],
        ),
        create_case(
            "newer entries displace a flood",
            vec![
                (create_entries(1..=8), expect_held(8)),
                (
                    [create_entries(510..=513), create_entries(5..=8)].concat(),
                    ChangeCounts { new: 4, edited: 0, held: 4 },
                ),
                ([create_entries(510..=513), create_entries(6..=8)].concat(), expect_held(3)),
            ],
        ),
        create_case(
            "a migration changes all ids, links and dates",
            vec![(migrated_entries, expect_edited(10))],
        ),
    ];
    assert_fetch_cases(SourceKind::Feed, cases);
}

#[test]
fn old_entries_of_an_initially_empty_feed_are_backlog() {
    let mut feed = TestFeed::new(SourceKind::Feed);
    feed.fetch_document(Vec::new());
    let changes = feed.fetch_document(create_entries(1..=10));
    assert_eq!(count_changes(&changes), expect_new(10));
    assert!(changes.is_backlog);
}

#[test]
fn releasing_undated_entries_as_unread_prevents_the_next_hold() {
    for (mode, expected) in [(ReleaseMode::AsUnread, expect_new(10)), (ReleaseMode::AsRead, expect_held(10))]
    {
        let mut feed = TestFeed::new(SourceKind::Feed);
        feed.fetch_document(create_undated_entries(1..=10));
        let held_items = feed.fetch_document(create_undated_entries(11..=20)).held;
        assert!(feed.history.hold_reason.is_some());

        assert_eq!(count_changes(&feed.release_items(held_items, mode)), expect_new(10));
        assert_eq!(feed.history.hold_reason, None);
        assert_eq!(count_changes(&feed.fetch_document(create_undated_entries(21..=30))), expected);
    }
}

#[test]
fn undated_entries_are_held_only_if_they_cannot_be_news() {
    let cases = [
        ("nine tenths are replaced in an hour", 10..=19, HOUR, expect_new(9)),
        ("all are replaced in a day", 11..=20, DAY, expect_new(10)),
        ("all are replaced in three months", 11..=60, 90 * DAY, expect_new(50)),
        ("all are replaced in an hour", 11..=20, HOUR, expect_held(10)),
        ("the archive appears", 1..=100, DAY, expect_held(90)),
    ];
    for (name, numbers, interval, expected) in cases {
        let mut feed = TestFeed::new(SourceKind::Feed);
        feed.fetch_document(create_undated_entries(1..=10));
        feed.now = START_TIME + interval;
        assert_eq!(count_changes(&feed.fetch_document(create_undated_entries(numbers))), expected, "{name}");
    }
}

#[test]
fn bookmarks_with_old_dates_are_news() {
    let on_other_sites = create_modified_entries(1..=8, |entry, number| {
        entry.url = Some(format!("https://site{number}.test/page"))
    });
    let above_known_entries = [create_entries(1..=8), create_entries(500..=509)].concat();
    let cases = [("they link to many sites", on_other_sites), ("they are listed first", above_known_entries)];
    assert_fetch_cases(
        SourceKind::Feed,
        cases.map(|(name, entries)| FetchCase {
            name,
            fetches: vec![(create_entries(500..=509), expect_new(10)), (entries, expect_new(8))],
        }),
    );
}

#[test]
fn a_migration_that_changes_every_field_repeats_nothing() {
    type Modifier = fn(&mut Entry);
    let cases: [(&str, Modifier, ChangeCounts); 4] = [
        ("a suffix", |entry| entry.title += " | Site name", expect_edited(10)),
        ("a prefix", |entry| entry.title.insert_str(0, "Site name: "), expect_edited(10)),
        ("the same titles", |_| {}, expect_edited(10)),
        ("other titles", |entry| entry.title = entry.title.replace(' ', "x"), expect_held(10)),
    ];
    for (name, change_title, expected) in cases {
        let mut feed = TestFeed::new(SourceKind::Feed);
        feed.fetch_document(create_entries(500..=509));
        let changes = feed.fetch_document(create_modified_entries(500..=509, |entry, number| {
            entry.url = Some(format!("https://b.test/a{number}"));
            entry.declared_id = entry.url.clone();
            entry.published = Some(START_TIME + i64::from(number));
            entry.content = format!("{}… Read more", &entry.content[..100]);
            change_title(entry);
        }));
        assert_eq!(count_changes(&changes), expected, "{name}");
    }
}

#[test]
fn a_migration_of_entries_without_text_repeats_nothing() {
    let create_for_host = |host: &str, first_date: i64| {
        create_modified_entries(1..=10, |entry, number| {
            entry.url = Some(format!("https://{host}/watch?v={number}"));
            entry.declared_id = entry.url.clone();
            entry.published = Some(first_date + i64::from(number));
            entry.content.clear();
        })
    };
    let fetches = vec![
        (create_for_host("a.test", START_TIME - 9 * DAY), expect_new(10)),
        (create_for_host("b.test", START_TIME), expect_held(10)),
    ];
    assert_fetch_cases(SourceKind::Feed, [FetchCase { name: "another host", fetches }]);
}
