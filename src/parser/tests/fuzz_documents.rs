//! Mutation tests of feeds, HTML, OPML, dates and URLs.

use std::collections::BTreeSet;

use super::opml::OPML;
use super::parse_url;
use crate::domain::entry::Entry;
use crate::domain::link::is_http_url;
use crate::parser::markup::{Scanner, Token};
use crate::parser::{ParseError, clean_html, date, discover, opml, parse_feed};
use crate::util::mutator::for_each_mutation;

const RSS: &str = r#"<?xml version="1.0" encoding="utf-8"?><rss xmlns:m="http://search.yahoo.com/mrss/"><channel>
<title>T &amp; é</title><link>/</link><ttl>5</ttl><item><title>A&#146;s</title><link>/a?utm_source=x</link>
<author>jo@a.test (Jö)</author><pubDate>Mon, 03 Dec 2018 13:03:47 PST</pubDate><category>c</category>
<description>See https://a.test/é.</description><content:encoded><![CDATA[<p>x</p>]]></content:encoded>
<enclosure url="a.mp3"/><itunes:duration>1:02</itunes:duration><m:group><m:thumbnail url="t.png"/></m:group>
</item></channel></rss>"#;
const ATOM: &str = r#"<feed xml:base="/b/"><title type="html">T</title><entry><id>1</id><link href="a"/>
<author><name>é</name></author><category term="c"/><updated>2018-12-03T21:03:00+01:00</updated>
<content type="xhtml"><div><p>é<br/></p></div></content></entry></feed>"#;
const JSON: &str = r#"{"version": "https://jsonfeed.org/version/1", "title": "T", "items": [{"id": 1, "url": "/é",
"content_text": "a\n\u00e9", "author": {"name": "Jo <jo@a.test>"}, "attachments": [{"url": "a.mp3"}]}]}"#;
const RDF: &str = r#"<!DOCTYPE r [<!ENTITY e "x">]><rdf:RDF xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>T</title>
<skipHours><hour>24</hour></skipHours></channel><item rdf:about="http://a.test/1"><title>&e; <b>&nbsp;</b></title>
<d:date>2018-12-03</d:date><d:creator>Jo &lt;jo@a.test&gt;</d:creator><description>&lt;p&gt;x<br></description></item></rdf:RDF>"#;
const WORDPRESS: &str = r#"[{"id": 1, "date_gmt": "2018-12-03T21:03:00", "link": "https://a.test/1", "guid": {"rendered": "g"},
"title": {"rendered": "A &#8217; é"}, "content": {"rendered": "<p>x</p>"}, "excerpt": {"rendered": "y"}}]"#;
const HTML: &str = r##"<p>é<sup id="r"><a href="#n">1</a></sup></p><img data-src="a.png" srcset="b,c.png 2x" alt="'">
<ul><li id="n"><span>x</span><li><b>y</ul><pre>

z</pre><iframe src="//www.youtube.com/embed/v"></iframe><video src="v.mp4"></video>
<script>alert(1)</script><a href="javascript:x()" onclick="x()">j</a><svg><style>s</style></svg>"##;
const DATES: [&str; 7] = [
    "Mon, 03 Dec 2018 1:03:47 pm GMT+7",
    "20181203T210300Z",
    "03 déc 18 2103 +01:00",
    "2018年12月3日 21:03",
    "2018-12-03+01:00",
    "1543871027000",
    "1:02:03.5",
];

fn is_inert(html: &str) -> bool {
    Scanner::new(html).all(|token| {
        let Token::StartTag(tag) = token else { return true };
        !["script", "style", "svg", "iframe"].contains(&tag.name)
            && tag.iter_attributes().all(|(name, value)| {
                !name.starts_with("on") && (name != "href" || !value.starts_with("javascript"))
            })
    })
}

/// Returns true if `entry` satisfies the invariants that [`Entry`] documents.
fn is_valid_entry(entry: &Entry) -> bool {
    let mut lines = entry.author.iter().chain([&entry.title]).chain(&entry.categories);
    let mut links = entry.url.iter().chain(&entry.image).chain(entry.enclosures.iter().map(|file| &file.url));
    lines.all(|line| !line.contains(|character: char| character.is_ascii_control()))
        && links.all(|link| link.parse().is_ok_and(|link| is_http_url(&link)))
        && is_inert(&entry.content)
}

#[test]
fn damaged_feeds_give_valid_entries_and_feed_rs_accepts_them() {
    let base = parse_url("https://jo:secret@a.test/feed?token=secret");
    for seed in [RSS, ATOM, JSON, RDF, WORDPRESS] {
        for_each_mutation(seed, |bytes, text| match parse_feed(bytes, None, Some(&base), &|_| false) {
            Ok(document) => {
                assert!(!format!("{document:?}").contains("secret"), "{text}");
                for entry in document.entries.iter().filter_map(|listed| listed.entry.as_ref()) {
                    assert!(is_valid_entry(entry), "{entry:?} from {text}");
                }
            }
            Err(error @ (ParseError::Malformed(_) | ParseError::ParserPanic)) => panic!("{error}: {text}"),
            Err(_) => {}
        });
    }
}

#[test]
fn damaged_html_is_sanitized() {
    let sanitized_once = clean_html(HTML, None);

    assert_eq!(clean_html(&sanitized_once, None), sanitized_once);
    for_each_mutation(HTML, |_, text| {
        let sanitized = clean_html(text, Some(&parse_url("https://a.test/")));
        assert!(is_inert(&sanitized), "{text}");
        // An HTML parser drops a newline after `<pre>` on every pass.
        assert_eq!(clean_html(&sanitized, None).replace('\n', ""), sanitized.replace('\n', ""), "{text}");
    });
}

#[test]
fn damaged_opml_round_trips() {
    for_each_mutation(OPML, |bytes, text| {
        let feeds = opml::parse_opml(bytes).unwrap_or_default();
        let reparsed = opml::parse_opml(opml::write_opml("T", &feeds).as_bytes()).unwrap();
        let collect_urls =
            |feeds: Vec<opml::OpmlFeed>| BTreeSet::from_iter(feeds.into_iter().map(|feed| feed.url));
        assert_eq!(collect_urls(reparsed), collect_urls(feeds), "{text}");
    });
}

#[test]
fn damaged_dates_are_in_range_or_rejected() {
    for seed in DATES {
        for_each_mutation(seed, |_, text| {
            assert!(date::parse(text).is_none_or(|seconds| seconds.abs() < 10_i64.pow(10)), "{text}");
            assert!(
                date::parse_duration(text).is_none_or(|seconds| (1..3_600_000).contains(&seconds)),
                "{text}"
            );
        });
    }
}

#[test]
fn damaged_user_input_gives_only_http_urls() {
    for_each_mutation("feed:https://github.com/@jo/tool/tags?list=1", |_, text| {
        let Ok(page) = discover::parse_user_url(text) else { return };
        let urls = [
            discover::guess_feed_urls(&page),
            Vec::from_iter(discover::find_known_feed_url(&page)),
            vec![page],
        ]
        .concat();
        assert!(urls.iter().all(is_http_url), "{text}");
    });
}
