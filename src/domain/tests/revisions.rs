//! How an edit is classified, and which versions are kept.

use crate::domain::entry::Entry;
use crate::domain::item::Post;
use crate::domain::revisions::{EditKind, Revision, add_revision};

fn create_post(content: &str) -> Post {
    Post::from_entry(Entry { title: "Notice".to_owned(), content: content.to_owned(), ..Entry::default() })
}

#[test]
fn edits_are_classified_by_what_a_reader_would_notice() {
    let cases = [
        (
            "<p>Points: 12</p><p># Comments: 3</p>",
            "<p>Points: 1,204</p><p># Comments: 45</p>",
            EditKind::Counters,
        ),
        ("A story. 1 point, no comments", "A story. 1.2k points, 2 comments", EditKind::Counters),
        ("Comments (4), posted 3 hours ago", "Comments (5), posted 1 day ago", EditKind::Counters),
        ("<p>One <b>two</b></p>", "<div>One\n two</div><img src=\"https://a.test/1.png\">", EditKind::Minor),
        ("<p>A story</p><p>3 points</p>", "<p>A story</p><p>40 points</p>", EditKind::Counters),
        ("The index fell 300 points", "The index fell 900 points", EditKind::RisingNumbers),
        ("Evacuate zone 3", "Evacuate zone 4", EditKind::RisingNumbers),
        ("Leave within 3 hours", "Leave within 1 hours", EditKind::Numbers),
        ("It is 5 degrees", "It is -5 degrees", EditKind::Text),
        ("The road is closed", "The road is not closed", EditKind::Text),
        ("Evacuate now, and take the north road", "This order is cancelled", EditKind::Text),
        ("Evacuate now, and take the north road", "Evacuate now, and ta… Read more", EditKind::Truncation),
        ("Evacuate now, and take the north road", "", EditKind::Truncation),
    ];
    for (earlier, current, expected) in cases {
        assert_eq!(EditKind::from_posts(&create_post(earlier), &create_post(current)), expected, "{current}");
    }
}

#[test]
fn the_first_and_the_latest_distinct_versions_are_kept() {
    let mut revisions = Vec::new();
    for content in ["a", "b", "c", "d", "e", "f", "g", "f", "g"] {
        add_revision(
            &mut revisions,
            Revision { replaced_at: 0, was_truncated: false, post: create_post(content) },
        );
    }
    let contents: Vec<&str> = revisions.iter().map(|revision| revision.post.entry.content.as_str()).collect();
    assert_eq!(contents, ["a", "d", "e", "f", "g"]);
}
