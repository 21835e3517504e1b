//! The vectors that the Rust and JavaScript tokenizers and query parsers share.

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::domain::entry::Entry;
use crate::domain::html::extract_text;
use crate::domain::item::{FeedLabel, Post};
use crate::domain::query::{Matcher, Query, QuerySubject};
use crate::domain::tokenizer;

fn load_cases(section: &str) -> Vec<Value> {
    let vectors: Value = serde_json::from_str(include_str!("../../../tests/vectors/text.json")).unwrap();
    let cases = vectors[section].as_array().unwrap().clone();
    assert!(!cases.is_empty(), "section `{section}` is empty");
    cases
}

fn get_string(case: &Value, key: &str) -> String {
    case[key].as_str().unwrap().to_owned()
}

fn get_strings(case: &Value, key: &str) -> Vec<String> {
    serde_json::from_value(case[key].clone()).unwrap()
}

fn tokenize_text(text: &str) -> Vec<String> {
    tokenizer::split_terms(&tokenizer::fold_text(text)).map(str::to_owned).collect()
}

fn matches_item(matcher: &Matcher, item: &Value) -> bool {
    let post = Post::from_entry(Entry {
        title: get_string(item, "title"),
        author: Some(get_string(item, "author")),
        content: get_string(item, "content"),
        ..Entry::default()
    });
    let feed = FeedLabel {
        id: get_string(item, "feed"),
        title: get_string(item, "feedTitle"),
        folders: get_strings(item, "folders"),
        ..FeedLabel::default()
    };
    let time = get_string(item, "time").parse::<jiff::Timestamp>().unwrap().as_second();
    let subject = QuerySubject {
        tags: get_strings(item, "tags"),
        rule: item["rule"].as_str(),
        read: item["read"] == true,
        starred: item["starred"] == true,
        muted: item["muted"] == true,
        ..QuerySubject::without_marks(&post, None, &feed, time)
    };
    matcher.for_item(subject).matches(0)
}

#[test]
fn text_splits_into_the_expected_terms() {
    for case in load_cases("terms") {
        assert_eq!(tokenize_text(&get_string(&case, "text")), get_strings(&case, "terms"), "{case}");
    }
}

#[test]
fn html_splits_into_the_expected_terms() {
    for case in load_cases("visibleText") {
        assert_eq!(
            tokenize_text(&extract_text(&get_string(&case, "html"))),
            get_strings(&case, "terms"),
            "{case}"
        );
    }
}

#[test]
fn terms_have_the_expected_follower_bits() {
    for case in load_cases("followers") {
        assert_eq!(case["bit"], tokenizer::compute_follower_bit(&get_string(&case, "term")), "{case}");
    }
}

#[test]
fn queries_match_the_expected_items() {
    let items = load_cases("items");
    for case in load_cases("queries") {
        let query = Query::parse(&get_string(&case, "query"), &TimeZone::UTC);
        let matcher = Matcher::new([query.unwrap_or_else(|error| panic!("{case}: {error}"))]).unwrap();
        let matching_ids: Vec<&Value> =
            items.iter().filter(|item| matches_item(&matcher, item)).map(|item| &item["id"]).collect();
        assert_eq!(json!(matching_ids), case["matches"], "{case}");
    }
}
