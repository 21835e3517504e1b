//! Which versions of a scraped page are held as a redesign.

use super::support::*;
use crate::domain::changes::SourceKind;
use crate::domain::entry::Entry;

fn set_recent_date(entry: &mut Entry, number: u32) {
    entry.published = Some(START_TIME + i64::from(number));
}

#[test]
fn only_implausible_pages_are_held() {
    struct Case {
        name: &'static str,
        entries: Vec<Entry>,
        expected_counts: ChangeCounts,
        expected_reason: Option<&'static str>,
    }
    let accept_page =
        |name, entries, expected_counts| Case { name, entries, expected_counts, expected_reason: None };
    let hold_page = |name, entries, held_count, reason| Case {
        name,
        entries,
        expected_counts: expect_held(held_count),
        expected_reason: Some(reason),
    };
    let change_titles =
        |numbers| create_modified_entries(numbers, |entry, _| entry.title = "Read more".to_owned());
    let add_recent_entries = |last_number| {
        [create_modified_entries(5..=last_number, set_recent_date), create_entries(1..=4)].concat()
    };
    let cases = [
        accept_page("unchanged", create_entries(1..=4), NO_CHANGES),
        accept_page("one entry replaces another", create_entries(2..=5), expect_new(1)),
        accept_page(
            "one title changes",
            [change_titles(4..=4), create_entries(1..=3)].concat(),
            expect_edited(1),
        ),
        accept_page(
            "all entries are new and recent",
            create_modified_entries(5..=8, set_recent_date),
            expect_new(4),
        ),
        accept_page("the count triples", create_entries(1..=12), expect_new(8)),
        accept_page("ten recent entries are added", add_recent_entries(14), expect_new(10)),
        hold_page("no entries", Vec::new(), 0, "the page had 4 items and now seems to have none"),
        hold_page("all titles change", change_titles(1..=4), 0, "most titles on the page have changed"),
        hold_page("all entries are new and old", create_entries(5..=8), 4, "every link on the page is new"),
        hold_page(
            "the count more than triples",
            create_entries(1..=13),
            9,
            "the page had 4 items and now seems to have 13",
        ),
        hold_page(
            "eleven recent entries are added",
            add_recent_entries(15),
            11,
            "the page had 4 items and now seems to have 15",
        ),
    ];
    for case in cases {
        let mut page = TestFeed::new(SourceKind::ScrapedPage);
        page.fetch_document(create_entries(1..=4));
        let changes = page.fetch_document(case.entries);
        assert_eq!(count_changes(&changes), case.expected_counts, "{}", case.name);
        assert_eq!(changes.history.hold_reason.as_deref(), case.expected_reason, "{}", case.name);
    }
}

#[test]
fn hold_ends_when_the_page_is_plausible_again() {
    let create_case = |name, entries, expected| FetchCase {
        name,
        fetches: vec![
            (create_entries(1..=4), expect_new(4)),
            (create_entries(11..=14), expect_held(4)),
            (create_entries(11..=14), expect_held(4)),
            (entries, expected),
        ],
    };
    let cases = [
        create_case("the known entries return", create_entries(2..=5), expect_new(1)),
        create_case("an entry is added to the held ones", create_entries(12..=15), expect_new(4)),
    ];
    assert_fetch_cases(SourceKind::ScrapedPage, cases);
}
