//! The body of an entry, and its sanitising.

use super::{check_item_field, parse_feed, wrap_atom_entry, wrap_json_item, wrap_rss_item};

#[test]
#[rustfmt::skip]
fn bodies_and_images_are_read_from_each_container() {
    check_item_field("content", [
        (wrap_rss_item("<description>a <b>b</b> &lt;c&gt;<br>d</description>"), "a <b>b</b> &lt;c&gt;<br>d"),
        (wrap_rss_item("<description>Short</description><content:encoded>&lt;p>Long&lt;/p></content:encoded>"), "<p>Long</p>"),
        (wrap_rss_item("<description>Short</description><content:encoded> </content:encoded>"), "Short"),
        (wrap_rss_item("<c:encoded xmlns:c='http://purl.org/rss/1.0/modules/content'>a]]&gt;b</c:encoded>"), "a]]&gt;b"),
        (wrap_rss_item("<description>Set a &lt;title&gt;.\n\nThen go.</description>"), "<p>Set a &lt;title&gt;.</p><p>Then go.</p>"),
        (wrap_atom_entry("<content type='xhtml'><div>a<br/>b<div/>&amp;c</div></content>"), "a<br>b<div></div>&amp;c"),
        (wrap_atom_entry("<content type='xhtml'><xhtml:div><xhtml:p>a</xhtml:p></xhtml:div></content>"), "<p>a</p>"),
        (wrap_atom_entry("<content type='text/plain'>&lt;b&gt;\nc</content>"), "&lt;b&gt;<br>c"),
        (wrap_atom_entry("<content type='image/png'>AAAA</content><summary>S</summary>"), "S"),
        (wrap_json_item(r#""content_text": "See https://b.test/a.""#), r#"See <a href="https://b.test/a">https://b.test/a</a>."#),
    ]);
    check_item_field("image", [
        (wrap_rss_item("<image><url>/j.png</url></image><media:thumbnail url='/i.png' width='30'/>"), "https://a.test/j.png"),
        (wrap_rss_item("<link>/notes/p/</link><description><img src='j.png'/></description>"), "https://a.test/notes/p/j.png"),
        (wrap_atom_entry("<link href='/p/'/><content xml:base='/x/'><img src='j.png'/></content>"), "https://a.test/x/j.png"),
        (wrap_rss_item("<description><img src='i.png' width='16'/><img src='j.png'/></description>"), "https://a.test/blog/j.png"),
    ]);
}

fn wrap_body(guid: &str, html: &str) -> String {
    wrap_rss_item(&format!(
        "<guid>{guid}</guid><link>/p/</link><description><![CDATA[{html}]]></description>"
    ))
}

#[test]
#[rustfmt::skip]
fn sanitising_keeps_content_and_removes_scripts_and_tracking() {
    let kept = [
        "<pre><code>if a &lt; b {\n    c\n}</code></pre>",
        r#"<table><tbody><tr><td colspan="2">a</td></tr></tbody></table>"#,
        r#"<figure><img src="https://b.test/a.png" alt="A" loading="lazy"><figcaption>a</figcaption></figure>"#,
        r#"<audio src="https://b.test/a.mp3" controls="" preload="none"></audio>"#,
        r#"<p dir="rtl" lang="he"><a href="mailto:jo@a.test">a</a></p>"#,
        "<math><msup><mi>x</mi><mn>2</mn></msup></math>",
    ];
    let changed = [
        ("<p class='x' style='color:red' onclick='x()'>a<script>'</p>'</script><style>b</style></div>", "<p>a</p>"),
        ("<a href='java\tscript:x()'>a</a><svg onload='x()'><text>b</text></svg>", "<a>a</a>"),
        ("<a href='q?utm_medium=x'><span class='k'>a</span></a>", r#"<a href="https://a.test/p/q">a</a>"#),
        ("<a href='#elsewhere'>a</a>", r##"<a href="https://a.test/p/#elsewhere">a</a>"##),
        ("<p>a<a href='/t'><img src='t.gif' width=1 height=1></a><img src='//pixel.wp.com/b.gif'>", "<p>a</p>"),
        ("<img src='data:,' data-src='a.png' width=1><noscript><img src='a.png'></noscript>", r#"<img src="https://a.test/p/a.png" loading="lazy">"#),
        ("<img srcset='a,1.png 1x,b.png 2x'>", r#"<img src="https://a.test/p/b.png" srcset="https://a.test/p/a,1.png 1x, https://a.test/p/b.png 2x" loading="lazy">"#),
        ("<video autoplay poster='a.png'><source src='a.mp4'></video>", r#"<video poster="https://a.test/p/a.png" controls="" preload="none"><source src="https://a.test/p/a.mp4"></video>"#),
        ("<iframe src='//www.youtube-nocookie.com/embed/abc?rel=0'>No frames</iframe>", r#"<a class="embed" href="https://www.youtube.com/watch?v=abc">Watch on YouTube</a>"#),
        ("<embed src='https://b.test/e'>", r#"<a class="embed" href="https://b.test/e">Open on b.test</a>"#),
    ];
    let rows = kept.map(|html| (html, html)).into_iter().chain(changed);
    check_item_field("content", rows.map(|(html, sanitised)| (wrap_body("1", html), sanitised)));
}

#[test]
fn footnote_ids_are_stable_and_unique_to_their_entry() {
    let get_footnote_id = |guid, note: &str| {
        let html = format!("<a href='#n'>1</a><a href='/p/#n'>1</a><p id='n'>{note}</p>");
        let feed = parse_feed(wrap_body(guid, &html));
        let content = feed["items"][0]["content"].as_str().unwrap();
        let id = content.split("id=\"").nth(1).unwrap().split('"').next().unwrap();
        assert_eq!(content.matches(&format!("href=\"#{id}\"")).count(), 2, "{content}");
        id.to_owned()
    };
    assert_eq!(get_footnote_id("1", "Note"), get_footnote_id("1", "Edited"));
    assert_ne!(get_footnote_id("1", "Note"), get_footnote_id("2", "Note"));
}
