//! Feed discovery from user input and web pages.

use super::parse_url;
use crate::parser::discover::{find_known_feed_url, find_linked_feeds, guess_feed_urls, parse_user_url};

#[test]
fn user_input_is_expanded_to_an_http_url_or_rejected() {
    for (input, expected) in [
        (" a.test ", "https://a.test/"),
        ("a.test:8443/x?u=http://b.test", "https://a.test:8443/x?u=http://b.test"),
        ("a.test:80", "https://a.test:80/"),
        ("localhost:8080/feed", "http://localhost:8080/feed"),
        ("127.0.0.1:9", "http://127.0.0.1:9/"),
        ("[::1]:9", "http://[::1]:9/"),
        ("HTTP://A.test/Feed", "http://a.test/Feed"),
        ("feed://a.test/rss", "https://a.test/rss"),
        ("feed:http://a.test/rss", "http://a.test/rss"),
        ("<https://a.test/>", "https://a.test/"),
        ("r/rust", "https://www.reddit.com/r/rust"),
        ("/u/jo", "https://www.reddit.com/u/jo"),
        ("@jo@social.test", "https://social.test/@jo"),
    ] {
        assert_eq!(parse_user_url(input), Ok(parse_url(expected)), "{input}");
    }
    for input in
        ["", "two words", "ftp://a.test", "file:///a", "mailto:jo@a.test", "./a.xml", "/a.xml", "@jo"]
    {
        assert!(parse_user_url(input).is_err(), "{input}");
    }
}

#[test]
fn known_sites_map_page_urls_to_feed_urls() {
    for (page, expected) in [
        ("m.youtube.com/channel/UC1/videos", Some("www.youtube.com/feeds/videos.xml?channel_id=UC1")),
        ("youtube.com/user/jo", Some("www.youtube.com/feeds/videos.xml?user=jo")),
        ("www.youtube.com/playlist?list=PL1", Some("www.youtube.com/feeds/videos.xml?playlist_id=PL1")),
        ("old.reddit.com/r/rust/top/?t=week", Some("www.reddit.com/r/rust/top/.rss?t=week")),
        ("reddit.com/u/jo", Some("www.reddit.com/user/jo/.rss")),
        ("github.com/jo/tool.git", Some("github.com/jo/tool/releases.atom")),
        ("github.com/jo/tool.json", Some("github.com/jo/tool.json/releases.atom")),
        ("github.com/jo/tool/commits/main", Some("github.com/jo/tool/commits/main.atom")),
        ("github.com/jo", Some("github.com/jo.atom")),
        ("github.com/jo/tool/releases.atom", None),
        ("www.reddit.com/r/rust/.rss", None),
        ("www.youtube.com/feeds/videos.xml?user=jo", None),
        ("www.youtube.com/@jo", None),
        ("a.test/r/rust", None),
    ] {
        let to_https_url = |location| parse_url(&format!("https://{location}"));
        assert_eq!(find_known_feed_url(&to_https_url(page)), expected.map(to_https_url), "{page}");
    }
}

#[test]
fn linked_feeds_are_sorted_by_rank() {
    let page = br#"<html><base href="/blog/">
        <link rel="alternate" type="application/rss+xml" title="Comments Feed" href="c.xml">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/1">
        <link rel="alternate" type="text/xml+oembed" href="/embed">
        <link rel="alternate" hreflang="de" href="/de/">
        <link rel="alternate" type="application/feed+json" href="feed.json">
        <!-- <link rel="alternate" type="application/rss+xml" href="old.xml"> -->
        <script>'<link rel="alternate" type="application/rss+xml" href="no.xml">'</script>
        <LINK REL=Alternate TYPE=application/atom+xml HREF=feed/?a=1&amp;b=2>
        <link rel="alternate" type="application/feed+json" href="/blog/feed.json">"#;
    let expected =
        ["feed/?a=1&b=2", "feed.json", "c.xml"].map(|path| parse_url(&format!("https://a.test/blog/{path}")));
    assert_eq!(find_linked_feeds(page, None, &parse_url("https://a.test/")), expected);
}

#[test]
fn guessed_urls_are_in_the_page_directory_or_the_root() {
    let guess_paths = |page| {
        guess_feed_urls(&parse_url(page)).iter().map(|guess| guess.path()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(guess_paths("https://a.test/"), "/feed /rss.xml /feed.xml /atom.xml /index.xml /rss");
    assert_eq!(
        guess_paths("https://a.test/blog/index.html"),
        "/blog/feed /blog/rss.xml /blog/feed.xml /feed /rss.xml /feed.xml"
    );
    assert_eq!(guess_paths("https://social.test/@jo"), "/@jo.rss /feed/@jo");
}
