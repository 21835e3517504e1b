//! Which entries that resemble a seen one are later posts, and which are edits.

use super::support::*;
use crate::domain::changes::SourceKind;
use crate::domain::entry::Entry;
use crate::util::time::{DAY, HOUR};

/// The date of the first notice.
const FIRST_DATE: i64 = START_TIME - HOUR;

fn create_notice() -> Entry {
    Entry { title: "Widget back in stock".to_owned(), published: Some(FIRST_DATE), ..create_entry(1) }
}

/// One way to derive the `number`th later entry from the first.
type Modifier = fn(&mut Entry, i64);

fn change_id(entry: &mut Entry, number: i64) {
    entry.declared_id = Some(format!("notice-{number}"));
}

fn change_ending(entry: &mut Entry, number: i64) {
    entry.content += &format!(" {}", generate_text(number.cast_unsigned(), 2));
}

fn rewrite_text(entry: &mut Entry, number: i64) {
    entry.content = generate_text(500 + number.cast_unsigned(), 40);
}

fn rewrite_title(entry: &mut Entry, number: i64) {
    entry.title = generate_text(600 + number.cast_unsigned(), 4);
}

fn change_version(entry: &mut Entry, number: i64) {
    entry.title = format!("openssl 3.4.{number}");
}

fn change_county(entry: &mut Entry, number: i64) {
    entry.title = format!("Flood warning for {}", ["Norfolk", "Suffolk", "Essex", "Kent"][number as usize]);
}

fn change_score(entry: &mut Entry, number: i64) {
    entry.title += &format!(" [{number} points]");
}

fn keep_first_date(entry: &mut Entry, _: i64) {
    entry.published = Some(FIRST_DATE);
}

fn remove_id(entry: &mut Entry, _: i64) {
    entry.declared_id = None;
}

fn use_updated_date(entry: &mut Entry, _: i64) {
    entry.updated = entry.published.take();
}

fn remove_date(entry: &mut Entry, _: i64) {
    entry.published = None;
}

fn change_query(entry: &mut Entry, number: i64) {
    entry.url = Some(format!("https://a.test/notice?n={number}"));
}

fn use_revision_id(entry: &mut Entry, number: i64) {
    entry.declared_id = entry.url.as_ref().map(|url| format!("{url}#{number}"));
}

#[derive(Clone, Copy, PartialEq)]
enum Listing {
    /// Each entry replaces the one before it.
    Continuous,
    /// A document without the entry precedes each one.
    Interrupted,
}

struct Case {
    name: &'static str,
    modifiers: &'static [Modifier],
    interval: i64,
    listing: Listing,
}

/// Returns the number of items that four entries give, in a feed that also lists `other_entries`.
fn count_items(case: &Case, other_entries: &[Entry]) -> usize {
    let mut feed = TestFeed::new(SourceKind::Feed);
    let mut item_count = 0;
    for number in 0..4 {
        let mut entry = Entry { published: Some(FIRST_DATE + number * case.interval), ..create_notice() };
        for modify in case.modifiers {
            modify(&mut entry, number);
        }
        if case.listing == Listing::Interrupted && number > 0 {
            feed.fetch_document([other_entries, &[create_entry(900)]].concat());
        }
        feed.now = START_TIME + number * case.interval;
        let changes = feed.fetch_document([&[entry], other_entries].concat());
        assert!(changes.held.is_empty(), "{}", case.name);
        item_count += changes.new_items.len();
    }
    item_count - other_entries.len()
}

fn assert_item_counts(cases: &[Case], expected_count: usize) {
    for case in cases {
        assert_eq!(count_items(case, &[]), expected_count, "{}, alone", case.name);
        assert_eq!(
            count_items(case, &create_entries(11..=13)),
            expected_count,
            "{}, among others",
            case.name
        );
    }
}

fn create_case(name: &'static str, modifiers: &'static [Modifier], interval: i64) -> Case {
    Case { name, modifiers, interval, listing: Listing::Continuous }
}

fn create_interrupted_case(name: &'static str, modifiers: &'static [Modifier], interval: i64) -> Case {
    Case { name, modifiers, interval, listing: Listing::Interrupted }
}

#[test]
fn each_recurrence_is_a_new_item() {
    let cases = [
        create_case("a monthly release", &[change_id, change_version], 30 * DAY),
        create_case("releases on one day", &[change_id, change_version], 2 * HOUR),
        create_case("undated releases", &[change_id, change_version, remove_date], 30 * DAY),
        create_case("releases without ids", &[remove_id, change_version], 30 * DAY),
        create_case("releases under one id", &[change_version], 30 * DAY),
        create_case("warnings for several counties", &[change_id, change_county], 2 * HOUR),
        create_case("daily warnings without ids", &[remove_id, change_county], DAY),
        create_case("daily posts under one id", &[change_county, rewrite_text], DAY),
        create_case(
            "daily posts with a date of update",
            &[rewrite_title, rewrite_text, use_updated_date],
            DAY,
        ),
        create_case("jobs of one day", &[change_id, change_query, change_ending, keep_first_date], HOUR),
        create_case("the same words", &[change_id], 21 * DAY),
        create_case("the same words daily", &[change_id], DAY),
        create_case("nearly the same words", &[change_id, change_ending], 21 * DAY),
        create_case("only a date of update", &[change_id, change_ending, use_updated_date], 21 * DAY),
        create_case("the same path", &[change_id, change_query], 21 * DAY),
        create_case("nearly the same words without ids", &[remove_id, change_ending], 21 * DAY),
        create_case("the same words without ids", &[remove_id], 21 * DAY),
        create_interrupted_case("the same words without ids, daily", &[remove_id], DAY),
        create_interrupted_case(
            "undated releases without ids",
            &[remove_id, remove_date, change_version],
            DAY,
        ),
        create_interrupted_case("an id returns with a new text", &[rewrite_text], 70 * DAY),
        create_interrupted_case(
            "an id returns with a date of update",
            &[rewrite_text, use_updated_date],
            70 * DAY,
        ),
    ];
    assert_item_counts(&cases, 4);
}

#[test]
fn an_edit_with_a_later_date_is_no_recurrence() {
    let cases = [
        create_case("a correction changes the id", &[change_id, change_ending], 2 * HOUR),
        create_case("the id counts revisions", &[use_revision_id, change_ending], DAY),
        create_case("a listed post is rewritten", &[rewrite_text], 70 * DAY),
        create_case("a headline is changed", &[change_county], DAY),
        create_case("a score changes the id", &[change_id, change_score], 2 * HOUR),
        create_case("only the date changes, without ids", &[remove_id], DAY),
        create_interrupted_case("an old post is listed again", &[], 70 * DAY),
        create_interrupted_case("an old post returns with a correction", &[change_ending], 70 * DAY),
    ];
    assert_item_counts(&cases, 1);
}

#[test]
fn random_ids_and_the_date_of_the_request_repeat_nothing() {
    for (entry_count, interval) in [(1, HOUR), (1, DAY), (2, DAY), (3, 90 * DAY), (20, DAY), (20, 90 * DAY)] {
        let mut feed = TestFeed::new(SourceKind::Feed);
        for fetch_index in 0..4 {
            let now = START_TIME + fetch_index * interval;
            feed.now = now;
            let changes = feed.fetch_document(create_modified_entries(1..=entry_count, |entry, number| {
                entry.declared_id = Some(format!("{fetch_index}-{number}"));
                entry.published = Some(now);
            }));
            let expected_count = if fetch_index == 0 { entry_count as usize } else { 0 };
            assert_eq!(
                count_changes(&changes),
                expect_new(expected_count),
                "{entry_count} entries, {interval} s"
            );
        }
    }
}

#[test]
fn a_post_that_reuses_an_id_can_be_edited() {
    let mut feed = TestFeed::new(SourceKind::Feed);
    feed.fetch_document(vec![create_notice(), create_entry(2)]);
    feed.fetch_document(vec![create_entry(2)]);
    feed.now += 70 * DAY;
    let mut entry = Entry { published: Some(feed.now), ..create_notice() };
    rewrite_text(&mut entry, 1);
    let id = feed.fetch_document(vec![entry.clone(), create_entry(2)]).new_items[0].seen_entry.id;

    entry.title = "Sold out".to_owned();
    rewrite_text(&mut entry, 2);
    let changes = feed.fetch_document(vec![entry, create_entry(2)]);
    assert_eq!((count_changes(&changes), changes.edits[0].seen_entry.id), (expect_edited(1), id));
}

#[test]
fn many_recurrences_at_once_are_published_or_held_but_never_dropped() {
    let cases: [(&str, Modifier, ChangeCounts); 3] = [
        ("the same words", |_, _| {}, expect_held(6)),
        (
            "a forecast",
            |entry, day| entry.content.insert_str(0, &format!("High of {day} degrees. ")),
            expect_new(6),
        ),
        ("versions", |entry, day| entry.title += &format!(" {day}"), expect_new(6)),
    ];
    for (name, modify, expected) in cases {
        let mut feed = TestFeed::new(SourceKind::Feed);
        let mut fetch_on_day = |day: i64| {
            feed.now = START_TIME + day * DAY;
            count_changes(&feed.fetch_document(create_modified_entries(1..=6, |entry, number| {
                change_id(entry, day * 10 + i64::from(number));
                entry.published = Some(FIRST_DATE + day * DAY);
                modify(entry, day);
            })))
        };
        fetch_on_day(0);
        assert_eq!(
            [fetch_on_day(30), fetch_on_day(60)].map(|counts| counts.new),
            [expected.new; 2],
            "{name}"
        );
        assert_eq!(fetch_on_day(90), expected, "{name}");
    }
}

#[test]
fn a_quote_of_the_day_is_a_new_item_each_day() {
    assert_eq!(count_items(&create_case("quotes", &[remove_id, remove_date, rewrite_text], DAY), &[]), 4);
}
