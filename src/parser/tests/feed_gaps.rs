//! Entries that feed-rs would reject or misread without the repair pass and the supplement.

use super::parse_url;
use crate::domain::entry::{Enclosure, Entry};
use crate::parser::parse_feed;

fn parse_first_entry(document: &str) -> Entry {
    let base = parse_url("https://a.test/feed");
    let feed = parse_feed(document.as_bytes(), None, Some(&base), &|_| false);
    feed.unwrap_or_else(|error| panic!("{error}: {document}")).entries.remove(0).entry.unwrap()
}

fn wrap_in_rss(markup: &str) -> String {
    format!("<rss><channel><item>{markup}</item></channel></rss>")
}

fn wrap_in_atom(markup: &str) -> String {
    format!("<feed><entry>{markup}</entry></feed>")
}

#[test]
fn declared_id_is_the_first_non_empty_id_element() {
    for markup in [
        "<guid>a</guid><guid>b</guid>",
        "<guid> </guid><GUID>a</GUID><guid/>",
        "<id>a</id><guid>b</guid>",
        "<atom:id>b</atom:id><guid>a</guid>",
        "<atom:id>a</atom:id>",
        "<guid>a</guid><x:guid>b</x:guid><x:id xmlns:x='urn:x'>b</x:id>",
        "<guid>a</guid><x:guid xmlns:x='http://purl.org/rss/1.0/'>b</x:guid>",
    ] {
        let markup = format!("<title>T</title>{markup}");
        for document in [wrap_in_rss(&markup), wrap_in_atom(&markup)] {
            assert_eq!(parse_first_entry(&document).declared_id.as_deref(), Some("a"), "{document}");
        }
    }
}

#[test]
fn rdf_about_substitutes_for_the_id_and_the_link() {
    let entry = parse_first_entry("<rdf:RDF><item rdf:about='https://b.test/1'></item></rdf:RDF>");
    assert_eq!(entry.declared_id.as_deref(), Some("https://b.test/1"));
    assert_eq!(entry.url, entry.declared_id);
}

#[test]
fn unused_elements_do_not_affect_the_entry() {
    let expected = Entry { title: "T".to_owned(), ..Entry::default() };
    for markup in [
        "<p:person xmlns:p='https://podcastindex.org/namespace/1.0' role='unknown'>Jo</p:person>",
        "<w:commentRss xmlns:w='http://wellformedweb.org/CommentAPI/'>https://b.test/c</w:commentRss>",
        "<comments>https://b.test/c</comments><link rel='replies' href='/c'/>",
        "<rights type='unknown'>All</rights><media:title type='unknown'/>",
        "<x:a xmlns:x='http://www.w3.org/XML/1998/namespace'/><xml:a xmlns:xml='urn:x'/>",
        "<source xml:base='http://['><a xml:base='http://[' b=1 b=2>&</a></source>",
        "<a\"b>c</a\"b><a:b:title>No</a:b:title>",
    ] {
        let markup = format!("<title>T</title>{markup}");
        for document in [wrap_in_rss(&markup), wrap_in_atom(&markup)] {
            assert_eq!(parse_first_entry(&document), expected, "{document}");
        }
    }
}

#[test]
fn channel_contact_with_a_multibyte_delimiter_is_accepted() {
    let document = "<rss><channel><managingEditor>jo@a.test（José）</managingEditor>
                    <item><title>T</title></item></channel></rss>";
    assert_eq!(parse_first_entry(document).title, "T");
}

#[test]
fn elements_of_either_format_are_read_in_both() {
    let expected = Entry {
        url: Some("https://a.test/p".to_owned()),
        author: Some("Jo".to_owned()),
        content: "Full".to_owned(),
        categories: vec!["Topic".to_owned()],
        enclosures: vec![Enclosure {
            url: "https://a.test/e".to_owned(),
            media_type: Some("audio/".to_owned()),
            duration: Some(62),
        }],
        ..Entry::default()
    };
    for markup in [
        "<link>/p</link><author>Jo</author><category>Topic</category><content>Short</content>
         <content:encoded>Full</content:encoded><enclosure url='/e' type='audio/' duration='1:02'/>",
        "<link type='application/pdf' href='/d'/><link href='/p'/><author><name>Jo</name></author>
         <category term='t' label='Topic'/><content>Full</content>
         <link rel='enclosure' href='/e' type='audio/' duration='62'/>",
    ] {
        for document in [wrap_in_rss(markup), wrap_in_atom(markup)] {
            assert_eq!(parse_first_entry(&document), expected, "{document}");
        }
    }
}

#[test]
fn json_values_of_the_wrong_type_are_ignored() {
    let entry = parse_first_entry(
        r#"{"title": "F", "language": [], "items": [{"title": "T", "summary": {}, "author": {"url": 1},
            "content_html": "<br>", "content_text": "Copy", "attachments": [{"url": "/e", "size_in_bytes": "1"}]}]}"#,
    );
    assert_eq!(entry.url, None);
    assert_eq!(entry.author, None);
    assert!(!entry.content.contains("Copy"));
    assert_eq!(entry.enclosures, [Enclosure { url: "https://a.test/e".to_owned(), ..Enclosure::default() }]);
}
