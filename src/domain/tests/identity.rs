//! Which entries are new items, and which are edits.

use super::support::*;
use crate::domain::changes::SourceKind;
use crate::domain::entry::Entry;
use crate::domain::identity::EntryStatus;
use crate::util::time::DAY;

fn keep_only_link_and_content(entry: &mut Entry, url: String) {
    entry.declared_id = None;
    entry.published = None;
    entry.url = Some(url);
}

#[test]
fn changed_keys_do_not_repeat_an_item() {
    let create_with_scheme = |scheme: &str| {
        create_modified_entries(1..=3, |entry, number| {
            entry.url = Some(format!("{scheme}://a.test/{number}"));
            entry.declared_id = entry.url.clone();
        })
    };
    let create_with_query = |query: &str| {
        create_modified_entries(1..=3, |entry, number| {
            keep_only_link_and_content(entry, format!("https://a.test/{number}?{query}"));
        })
    };
    let edit_second_entry = |edit: fn(&mut Entry)| {
        let mut entries = create_entries(1..=3);
        edit(&mut entries[1]);
        vec![(create_entries(1..=3), expect_new(3)), (entries, expect_edited(1))]
    };
    let cases = [
        FetchCase {
            name: "ids and links go from http to https and back",
            fetches: vec![
                (create_with_scheme("http"), expect_new(3)),
                (create_with_scheme("https"), expect_edited(3)),
                (create_with_scheme("http"), expect_edited(3)),
            ],
        },
        FetchCase {
            name: "an edit changes the id, and the link stays",
            fetches: edit_second_entry(|entry| {
                entry.declared_id = Some("edited".to_owned());
                entry.content.push_str(" correction");
            }),
        },
        FetchCase {
            name: "a slug fix changes the id, the link and one word of the title",
            fetches: edit_second_entry(|entry| {
                entry.url = Some("https://a.test/posts/fixed".to_owned());
                entry.declared_id = entry.url.clone();
                entry.title.push('s');
            }),
        },
        FetchCase {
            name: "the query of each link changes, without ids or dates",
            fetches: vec![
                (create_with_query("t=1000"), expect_new(3)),
                (create_with_query("t=2000"), expect_edited(3)),
            ],
        },
        FetchCase {
            name: "the feed is empty for one fetch",
            fetches: vec![
                (create_entries(1..=8), expect_new(8)),
                (Vec::new(), NO_CHANGES),
                (create_entries(1..=8), NO_CHANGES),
            ],
        },
        FetchCase {
            name: "the document lists one post twice, with different ids",
            fetches: vec![(
                vec![create_entry(1), Entry { declared_id: Some("copy".to_owned()), ..create_entry(1) }],
                expect_new(1),
            )],
        },
    ];
    assert_fetch_cases(SourceKind::Feed, cases);
}

#[test]
fn shared_or_missing_keys_do_not_lose_a_post() {
    let add_fourth_entry = |modify: fn(&mut Entry, u32)| {
        vec![
            (create_modified_entries(1..=3, modify), expect_new(3)),
            (create_modified_entries(1..=4, modify), expect_new(1)),
        ]
    };
    let create_with_query_id = |number| {
        create_modified_entries(number..=number, |entry, number| {
            keep_only_link_and_content(entry, format!("https://a.test/post?id={number}"));
        })
    };
    let create_with_position_ids = |newest_number: u32| {
        create_modified_entries(newest_number - 2..=newest_number, |entry, number| {
            entry.declared_id = Some((newest_number - number).to_string());
        })
    };
    let cases = [
        FetchCase {
            name: "links differ only in the query, and titles differ",
            fetches: vec![(create_with_query_id(1), expect_new(1)), (create_with_query_id(2), expect_new(1))],
        },
        FetchCase {
            name: "all entries have one id",
            fetches: add_fourth_entry(|entry, _| entry.declared_id = Some("same".to_owned())),
        },
        FetchCase {
            name: "all links are the home page, and two entries share an id",
            fetches: add_fourth_entry(|entry, number| {
                entry.url = Some("https://a.test/".to_owned());
                entry.declared_id = Some(format!("#{}", number.min(3)));
            }),
        },
        FetchCase {
            name: "all entries have one title",
            fetches: add_fourth_entry(|entry, _| entry.title = "Weekly notes".to_owned()),
        },
        FetchCase {
            name: "entries have only text",
            fetches: add_fourth_entry(|entry, _| {
                *entry = Entry { content: entry.content.clone(), ..Entry::default() }
            }),
        },
        FetchCase {
            name: "ids are positions in the list",
            fetches: vec![
                (create_with_position_ids(3), expect_new(3)),
                (create_with_position_ids(4), expect_new(1)),
            ],
        },
    ];
    assert_fetch_cases(SourceKind::Feed, cases);
}

#[test]
fn strategy_names_the_usable_key() {
    type Modifier = fn(&mut Entry, u32);
    let cases: [(Modifier, &str, &str); 4] = [
        (|_, _| {}, "id", ""),
        (|entry, _| entry.declared_id = Some("same".to_owned()), "link", "ids repeat"),
        (
            |entry, _| keep_only_link_and_content(entry, "https://a.test/".to_owned()),
            "title+date",
            "ids are missing, links repeat",
        ),
        (
            |entry, _| *entry = Entry { content: entry.content.clone(), ..Entry::default() },
            "content",
            "ids are missing, links are missing, titles and dates are missing",
        ),
    ];
    for (modify, expected_key, expected_reason) in cases {
        let changes = TestFeed::new(SourceKind::Feed).fetch_document(create_modified_entries(1..=4, modify));
        assert_eq!(changes.history.strategy.key, expected_key);
        assert_eq!(changes.history.strategy.reason, expected_reason);
    }
}

#[test]
fn untitled_entry_takes_its_title_from_the_text() {
    let entry = Entry { content: "<p>Only text</p>".to_owned(), ..Entry::default() };
    let changes = TestFeed::new(SourceKind::Feed).fetch_document(vec![entry]);
    assert_eq!(changes.new_items[0].post.entry.title, "Only text");
}

#[test]
fn pruned_entry_is_not_stored_again() {
    let mut feed = TestFeed::new(SourceKind::Feed);
    feed.fetch_document(create_entries(1..=1));
    feed.seen_entries[0].status = EntryStatus::Pruned;
    let edited_entries = create_modified_entries(1..=1, |entry, _| entry.content.push_str(" correction"));
    for entries in [create_entries(1..=1), edited_entries] {
        assert_eq!(count_changes(&feed.fetch_document(entries)), NO_CHANGES);
        assert_eq!(feed.seen_entries[0].status, EntryStatus::Pruned);
    }
}

#[test]
fn future_or_backdated_post_gets_the_time_of_its_fetch() {
    for date in [START_TIME + 365 * DAY, START_TIME - 300 * DAY] {
        let mut feed = TestFeed::new(SourceKind::Feed);
        feed.fetch_document(create_entries(997..=999));
        let mut entries = create_entries(997..=999);
        entries.push(Entry { published: Some(date), ..create_entry(1) });

        let fetch_time = feed.now;
        let changes = feed.fetch_document(entries.clone());
        assert_eq!(count_changes(&changes), expect_new(1));
        assert_eq!(changes.new_items[0].time, fetch_time);
        assert!(!changes.is_backlog);

        feed.now += 400 * DAY;
        assert_eq!(count_changes(&feed.fetch_document(entries)), NO_CHANGES);
    }
}
