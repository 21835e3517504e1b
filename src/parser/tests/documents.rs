//! Results that `peek` does not fingerprint: fingerprints, schedule hints, update times, decoding and standalone HTML.

use super::parse_url;
use crate::domain::entry::FeedDocument;
use crate::parser::{MAX_DOCUMENT_BYTES, ParseError, clean_html, decode_text, parse_feed};

fn parse_document(text: &str) -> FeedDocument {
    parse_feed(text.as_bytes(), None, None, &|_| false).unwrap()
}

#[test]
fn known_entries_are_listed_but_not_parsed() {
    for (start, old, new, end) in [
        (
            "<rss><channel>",
            "<item><title>Old</title></item>",
            "<item><title>New</title></item>",
            "</channel></rss>",
        ),
        (r#"{"title": "T", "items": ["#, r#"{"title": "Old"}"#, r#"{"title": "New"},"#, "]}"),
    ] {
        let known = parse_document(&[start, old, end].concat()).entries[0].fingerprint;
        assert_eq!(known, xxhash_rust::xxh3::xxh3_64(old.as_bytes()));
        let extended_feed = [start, new, old, end].concat();
        let listed = parse_feed(extended_feed.as_bytes(), None, None, &|fingerprint| fingerprint == known)
            .unwrap()
            .entries;
        let titles: Vec<_> =
            listed.iter().map(|listed| listed.entry.as_ref().map(|entry| &*entry.title)).collect();
        assert_eq!(titles, [Some("New"), None]);
    }
}

#[test]
fn channel_properties_are_parsed() {
    let document = parse_document(
        "<rss><channel><image><title>Logo</title><link>https://b.test/</link></image><title>T</title>
         <atom:link rel='self' href='https://a.test/rss'/><link>https://a.test</link><ttl> 90 </ttl>
         <skipHours><hour>24</hour><hour>3</hour><hour>99</hour></skipHours></channel></rss>",
    );
    let title = Some("T".into());
    let site_url = Some("https://a.test/".into());
    assert_eq!(
        document,
        FeedDocument { title, site_url, ttl: Some(5400), skip_hours: 0b1001, ..FeedDocument::default() }
    );
}

#[test]
fn date_elements_map_to_published_or_updated() {
    let timestamp = Some(946_684_800);
    for (root, element, (published, updated)) in [
        ("rss", "pubDate", (timestamp, None)),
        ("rss", "dc:date", (timestamp, None)),
        ("rss", "atom:updated", (None, timestamp)),
        ("feed", "issued", (timestamp, None)),
        ("feed", "modified", (None, timestamp)),
        ("feed", "updated", (None, timestamp)),
    ] {
        let feed = format!("<{root}><item><title>T</title><{element}>2000-01-01</{element}></item></{root}>");
        let entry = parse_document(&feed).entries.remove(0).entry.unwrap();
        assert_eq!(
            (entry.published, entry.updated, entry.declared_id),
            (published, updated, None),
            "{element}"
        );
    }
}

#[test]
fn oversized_documents_are_rejected() {
    let get_error = |bytes: &[u8]| parse_feed(bytes, None, None, &|_| true).unwrap_err();
    assert_eq!(get_error(&vec![0; MAX_DOCUMENT_BYTES + 1]), ParseError::TooLarge);
    assert_eq!(
        get_error(format!("<rss>{}", "<item></item>".repeat(100_001)).as_bytes()),
        ParseError::TooManyEntries
    );
}

#[test]
fn encoding_precedence_is_bom_then_header_then_declaration() {
    let latin1_header = Some("text/xml; Charset=\"ISO-8859-1\"");
    assert_eq!(decode_text("\u{feff}é".as_bytes(), latin1_header), "é");
    assert!(decode_text(b"<?xml version='1.0' encoding='koi8-r'?>\xe9", latin1_header).ends_with('é'));
    assert!(decode_text(b"<?xml version='1.0' encoding='koi8-r'?>\xe9", Some("text/xml")).ends_with('И'));
    assert!(decode_text("<?xml version='1.0' encoding='utf-16'?>é".as_bytes(), None).ends_with('é'));
    assert_eq!(decode_text(b"name = \"Caf\xe9 cr\xe8me\"", None), "name = \"Café crème\"");
}

#[test]
fn links_stay_relative_only_without_a_base() {
    let html = r#"<a href="about.html">a</a><a href="javascript:x()">b</a>"#;
    assert_eq!(clean_html(html, None), r#"<a href="about.html">a</a><a>b</a>"#);
    let base = parse_url("https://jo:secret@a.test/p/");
    assert_eq!(clean_html(html, Some(&base)), r#"<a href="https://a.test/p/about.html">a</a><a>b</a>"#);
}

#[test]
fn long_text_is_not_truncated() {
    let html = format!("<pre>{}</pre>", "a &amp; é&nbsp;\n".repeat(20_000));
    assert!(clean_html(&html, None) == html);
}

#[test]
fn deeply_nested_html_is_flattened() {
    for fragment in
        ["<div>", "<b id=a><p>", "<table><td>", "<a <b c='", "<!--", "<![CDATA[", "<math><mi>", "&#"]
    {
        let html = format!("start{}", fragment.repeat(30_000));
        let sanitized = clean_html(&html, None);
        assert!(sanitized.starts_with("start") && sanitized.len() < 5 * html.len(), "{fragment}");
    }
    assert_eq!(clean_html(&"<div>".repeat(30_000), None).matches("<div>").count(), 64);
}
