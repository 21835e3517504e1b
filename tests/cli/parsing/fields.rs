//! The title, link, date, author and categories of an entry.

use serde_json::{Value, json};

use super::{check_item_field, wrap_atom_entry, wrap_json_item, wrap_rss_item};
use crate::support::peek_document;

#[test]
#[rustfmt::skip]
fn titles_are_plain_text() {
    check_item_field("title", [
        (wrap_atom_entry("<title type='html'><![CDATA[Is &lt;dialog&gt; ready?]]></title>"), "Is <dialog> ready?"),
        (wrap_atom_entry("<title type='text/plain'>a &lt;b&gt;c&lt;/b&gt;</title>"), "a <b>c</b>"),
        (wrap_atom_entry("<title>a &lt;b&gt;c&lt;/b&gt;</title>"), "a <b>c</b>"),
        (wrap_atom_entry("<title type='xhtml'><div>a <em>b</em> &lt; c</div></title>"), "a b < c"),
        (wrap_rss_item("<title>D&D, f&ecirc;te&nbsp;& more</title>"), "D&D, fête & more"),
        (wrap_rss_item("<title>It&#146;s AT&amp;amp;T</title>"), "It’s AT&T"),
        (wrap_rss_item("<title>Vec&lt;T&gt; in a &lt;video&gt;</title>"), "Vec<T> in a <video>"),
        (wrap_rss_item("<title>\n One <b>bold</b>\n word, 1 < 2</title>"), "One bold word, 1 < 2"),
        (wrap_rss_item("<title>Mine</title><foo:title>No</foo:title><source><title>No</title></source>"), "Mine"),
        (wrap_rss_item("<title/><dc:title>Borrowed</dc:title>"), "Borrowed"),
        (wrap_rss_item("<description>Only text</description>"), "Only text"),
        (wrap_json_item(r#""id": 2, "title": 1984"#), "1984"),
        (wrap_json_item("\"title\": \"Two\nlines \\ud83d\\'n\\u00e9\""), "Two lines 'né"),
    ]);
    check_item_field("untitled", [(wrap_rss_item("<description>Only text</description>"), true)]);
}

#[test]
#[rustfmt::skip]
fn links_are_absolute_and_refer_to_the_post() {
    check_item_field("url", [
        (wrap_rss_item("<link>https://b.test/?a=1&b=2&copy=3</link>"), "https://b.test/?a=1&b=2&copy=3"),
        (wrap_rss_item("<link><![CDATA[ /?id=1&amp;utm_source=x&amp;page=2 ]]></link>"), "https://a.test/?id=1&page=2"),
        (wrap_rss_item("<comments>https://b.test/c</comments><link>p/</link>"), "https://a.test/blog/p/"),
        (wrap_rss_item("<guid>https://b.test/p</guid>"), "https://b.test/p"),
        (wrap_rss_item("<guid>https://b.test/?p=1</guid><atom:link href='/p'/>"), "https://a.test/p"),
        (wrap_rss_item("<link>http://counter.test/1</link><feedburner:origLink>/p</feedburner:origLink>"), "https://a.test/p"),
        (wrap_atom_entry("<link rel='replies' href='/c'/><link type='application/pdf' href='/d'/><link href='/p'/>"), "https://a.test/p"),
        (wrap_atom_entry("<link xml:base='https://b.test/x/' href='p'/>"), "https://b.test/x/p"),
        (wrap_json_item(r#""external_url": "https://b.test/", "url": "/p""#), "https://a.test/p"),
    ]);
    let unlinked = ["<link/>", "<link>#a</link>", "<link>javascript:x()</link>", "<guid isPermaLink='false'>https://b.test/</guid>"];
    check_item_field("url", unlinked.map(|link| (wrap_rss_item(&format!("<title>A</title>{link}")), Value::Null)));
}

#[test]
fn without_a_base_url_links_resolve_against_the_site_url() {
    for (site, url) in [("<link>https://b.test/</link>", json!("https://b.test/p")), ("", Value::Null)] {
        let feed =
            format!("<rss><channel>{site}<item><title>A</title><link>/p</link></item></channel></rss>");
        assert_eq!(peek_document(feed.as_bytes(), &[]).unwrap()["items"][0]["url"], url);
    }
}

#[test]
#[rustfmt::skip]
fn dates_authors_and_categories_are_normalised() {
    let dated = [
        wrap_rss_item("<title>A</title><pubDate>Mon, 03 Dec 2018 13:03:47 PST</pubDate><dc:date>soon</dc:date>"),
        wrap_rss_item("<title>A</title><pubDate>soon</pubDate><dc:date>2018-12-03T21:03:47Z</dc:date>"),
        wrap_atom_entry("<title>A</title><modified>2020-01-01</modified><issued>2018-12-03T22:03:47+01:00</issued>"),
        wrap_json_item(r#""title": "A", "date_modified": "Mon, 03 Dec 2018 23:03:47 CEST""#),
    ];
    check_item_field("published", dated.map(|feed| (feed, "2018-12-03T21:03:47Z")));
    check_item_field("author", [
        (wrap_rss_item("<title>A</title><author>jo@a.test（José）</author>"), "José"),
        (wrap_rss_item("<title>A</title><author>José &lt;jo@a.test&gt;</author>"), "José"),
        (wrap_rss_item("<title>A</title><author>jo@a.test (Jo (ed.))</author>"), "Jo (ed.)"),
        (wrap_rss_item("<title>A</title><author>jo@a.test</author><itunes:author>Jo</itunes:author>"), "Jo"),
        (wrap_rss_item("<title>A</title><dc:creator>Jo</dc:creator><dc:creator>Al</dc:creator>"), "Jo, Al"),
        (wrap_atom_entry("<title>A</title><author><name/><email>jo@a.test</email></author>"), "jo@a.test"),
        (wrap_atom_entry("<title>A</title><source><author><name>Jo</name></author></source>"), "Jo"),
        ("<feed><entry><title>A</title></entry><author><name>Jo</name></author></feed>".into(), "Jo"),
        (wrap_json_item(r#""title": "A", "authors": {"name": "Jo"}"#), "Jo"),
    ]);
    check_item_field("categories", [
        (wrap_rss_item("<title>A</title><category>R&amp;D</category><category>R&D</category><category/>"), ["R&D"]),
        (wrap_atom_entry("<title>A</title><category term='rd' label='R&amp;D'/>"), ["R&D"]),
        (wrap_json_item(r#""title": "A", "tags": "R&D""#), ["R&D"]),
    ]);
}
