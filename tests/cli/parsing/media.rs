//! Podcasts, videos and microblog posts.

use serde_json::json;

use super::{parse_feed, wrap_atom_entry, wrap_json_item, wrap_rss_item};

#[test]
#[rustfmt::skip]
fn podcasts_keep_enclosure_duration_and_artwork() {
    let episode = "<title>A</title><enclosure url='/e.mp3' type='audio/mpeg'/>";
    for document in [
        wrap_rss_item(&format!("{episode}<itunes:duration>1:02</itunes:duration><itunes:image href='/a.png'/>")),
        wrap_rss_item(&format!("{episode}<media:content url='/e.ogg' duration='62'/><media:content url='/a.png'/>")),
        wrap_rss_item(&format!("{episode}<itunes:duration>62</itunes:duration>")).replace("<item>", "<itunes:image href='/a.png'/><item>"),
        wrap_atom_entry("<link rel='enclosure' href='/e.mp3'/><itunes:duration>62</itunes:duration><media:thumbnail url='/a.png'/>"),
        wrap_json_item(r#""image": "/a.png", "attachments": [{"url": "/e.mp3", "duration_in_seconds": 62.5}]"#),
    ] {
        let item = &parse_feed(&document)["items"][0];
        let enclosure = json!({"url": "https://a.test/e.mp3", "type": "audio/mpeg", "duration": 62});
        assert_eq!((&item["enclosures"], &item["image"]), (&json!([enclosure]), &json!("https://a.test/a.png")), "{document}");
    }
    let overflowing_duration = wrap_rss_item(&format!("{episode}<itunes:duration>{}</itunes:duration>", "9".repeat(30)));
    assert!(parse_feed(overflowing_duration)["items"][0]["enclosures"][0]["duration"].is_null());
}

#[test]
fn videos_keep_thumbnail_and_description() {
    let feed = parse_feed(wrap_atom_entry(
        "<title>A</title><media:group><media:content url='/v/1' type='application/x-shockwave-flash'/>
         <media:thumbnail url='/t.jpg'/><media:description>One\nTwo</media:description></media:group>",
    ));
    let item = &feed["items"][0];
    assert_eq!(item["image"], "https://a.test/t.jpg");
    assert_eq!(item["content"], "One<br>Two");
    assert_eq!(item["enclosures"], json!([]));
}

#[test]
fn microblog_posts_keep_media_and_content_warning() {
    for document in [
        wrap_rss_item(
            "<link>/@jo/1</link><media:content url='/1.png'/><media:content url='/2.png'/><description>
             <![CDATA[<p><strong>Inhaltswarnung:</strong> Food</p><hr /><p>Soup</p>]]></description>",
        ),
        wrap_atom_entry(
            "<ostatus:conversation/><summary>Food</summary><content type='html'>&lt;p>Soup&lt;/p></content>
              <link rel='enclosure' href='/1.png'/><link rel='enclosure' href='/2.png'/>",
        ),
    ] {
        let item = &parse_feed(&document)["items"][0];
        assert_eq!(item["warning"], "Food");
        assert_eq!(item["content"], "<p>Soup</p>");
        assert_eq!(item["image"], "https://a.test/1.png");
        assert_eq!(item["enclosures"][1]["url"], "https://a.test/2.png");
    }
}
