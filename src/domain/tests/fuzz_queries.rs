//! Mutation tests of queries.

use jiff::tz::TimeZone;

use crate::domain::entry::Entry;
use crate::domain::feed::Feed;
use crate::domain::item::{FeedLabel, Post};
use crate::domain::query::{Matcher, Query, QuerySubject};
use crate::util::mutator::for_each_mutation;

const QUERIES: [&str; 3] = [
    r#"(café OR "big  dog"*) AND -title:(c++ .net) NOT author:/j[oö]\/+/i 日本語"#,
    r#"feed:blog* OR folder:"a/b" OR tag:/x/ OR url:/a/b OR category:c OR rule:r"#,
    "after:2018-12-03 before:9999-12-30 is:unread has:audio words:>=5 OR words:<1",
];

#[test]
fn a_damaged_query_is_rejected_or_is_the_opposite_of_its_negation() {
    let title = "Café 日本語 on .NET".to_owned();
    let content = "<p>A big dog.</p>".to_owned();
    let post = Post::from_entry(Entry { title, content, ..Entry::default() });
    let feed: FeedLabel =
        Feed { id: "blog".to_owned(), folders: vec!["a/b".to_owned()], ..Feed::default() }.to_label();
    let zone = TimeZone::get("Pacific/Kiritimati").unwrap();
    for seed in QUERIES {
        let mut parsed_count = 0;
        for_each_mutation(seed, |_, text| {
            let Ok(query) = Query::parse(text, &zone) else { return };
            let Ok(negation) = Query::parse(&format!("-({text} )"), &zone) else { return };
            let matcher = Matcher::new([query, negation]).unwrap();
            let item_matcher =
                matcher.for_item(QuerySubject::without_marks(&post, None, &feed, 1_600_000_000));
            assert_ne!(item_matcher.matches(0), item_matcher.matches(1));
            parsed_count += 1;
        });
        assert!(parsed_count > 10, "{seed}");
    }
}

#[test]
fn phrase_length_is_limited_but_word_count_is_not() {
    let words = "la ".repeat(200);
    assert!(Query::parse(&format!("\"{words}\""), &TimeZone::UTC).unwrap_err().message.contains("500"));
    assert!(Query::parse(&words, &TimeZone::UTC).is_ok());
}
