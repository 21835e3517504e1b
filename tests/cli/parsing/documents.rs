//! Feed dialects, encodings and malformed documents.

use super::{parse_titles, wrap_json_item, wrap_rss_item};
use crate::support::peek_document;

#[test]
#[rustfmt::skip]
fn each_dialect_and_malformed_wrapper_gives_the_complete_items() {
    let items = "<item><title>A</title></item><item><title>B</title></item>";
    let entries = items.replace("item", "entry");
    let objects = r#""version": "https://jsonfeed.org/version/1", "items": [{"title": "A"}, {"title": "B"}"#;
    for document in [
        format!("<rss><channel>{items}</channel></rss>"),
        format!("<rss version='0.91'><channel/>{items}</rss>"),
        format!("<rss version='2.0' xmlns='http://backend.userland.com/rss2'><channel>{items}</channel></rss>"),
        format!("<rdf:RDF xmlns='http://purl.org/rss/1.0/'><channel></channel>{items}</rdf:RDF>"),
        format!("<RSS><CHANNEL>{}</CHANNEL></RSS>", items.to_uppercase()),
        format!("<feed version='0.3' xmlns='http://purl.org/atom/ns#'>{entries}</feed>"),
        format!("<feed xmlns='https://www.w3.org/2005/Atom' xml:base='http://['>{entries}</feed>"),
        format!("<a:feed xmlns:a='http://www.w3.org/2005/Atom'>{}</a:feed>", entries.replace('<', "<a:").replace("<a:/", "</a:")),
        format!("\n\n<br />\n<b>Warning</b>: x in <b>/a.php</b><?xml version='1.0'?><rss>{items}</rss>junk"),
        format!("<html><body>Notice</body></html><rss>{items}</rss>"),
        format!("<!DOCTYPE rss [<!ENTITY a 'b'>]><rss><!-- <item><title>No</title></item> -->{items}</rss>"),
        format!("<rss><channel>{items}<item><title>Cut</title><description><![CDATA[<p>of"),
        format!("<rss><channel>{}</channel></rss>", items.replace("</item>", "")),
        format!("<rss><item/><item><title> </title><guid>1</guid></item>{items}</rss>"),
        format!("<rss>{}</rss>", items.replace("</title>", "</title><description>an <item> tag</description>")),
        format!("<rss>{}</rss>", items.replace("</title>", "</title><description><![CDATA[</item>]]></description>")),
        format!("<rss>{}</rss>", items.replace("<title>", "<enclosure url=\"open/><title>")),
        format!("\u{feff}{{{objects}]}}"),
        format!("<b>Warning</b>: x\n{{{objects},],}}"),
        format!("{{{objects}, {{\"title\": \"Cu"),
    ] {
        assert_eq!(parse_titles(&document), ["A", "B"], "{document}");
    }
    assert!(parse_titles("<rss><channel><title>Quiet</title></channel></rss>").is_empty());
}

#[test]
fn a_non_feed_is_rejected_with_the_cause() {
    for (document, cause) in [
        (" \n".to_owned(), "empty"),
        ("<!DOCTYPE html><title>Log in</title>".into(), "web page"),
        ("<html><body><feed>x</feed></body></html>".into(), "web page"),
        ("<opml><body/></opml>".into(), "OPML"),
        ("Too many requests".into(), "not a feed"),
        (r#"{"error": "no"}"#.into(), "not a feed"),
        ("<rdf:RDF><foaf:Person/></rdf:RDF>".into(), "not a feed"),
        ("<rss><channel><item><title>A".into(), "cut off"),
        (wrap_rss_item(&"<a>".repeat(100_000)), "nested too deep"),
        (wrap_json_item(&format!(r#""a": {}"#, "[".repeat(100_000))), "nested too deep"),
    ] {
        let error = peek_document(document.as_bytes(), &[]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn declared_encodings_are_decoded_and_invalid_bytes_are_replaced() {
    let declare_encoding = |label: &str| {
        format!("<?xml version='1.0' encoding='{label}'?>{}", wrap_rss_item("<title>Привет</title>"))
    };
    assert_eq!(parse_titles(encoding_rs::KOI8_R.encode(&declare_encoding("KOI8-R")).0), ["Привет"]);
    for byte_order_mark in ["", "\u{feff}"] {
        let text = byte_order_mark.to_owned() + &declare_encoding("UTF-16");
        assert_eq!(
            parse_titles(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()),
            ["Привет"]
        );
    }
    for (byte, title) in [(0x08, "Привет"), (0xff, "При\u{fffd}вет")] {
        let text = declare_encoding("UTF-8");
        let (before, after) = text.as_bytes().split_at(text.find("вет").unwrap());
        assert_eq!(parse_titles([before, &[byte], after].concat()), [title]);
    }
}

#[test]
fn a_20_mb_podcast_feed_is_parsed() {
    let notes = "Show notes. ".repeat(560);
    let render_episode = |number| {
        format!("<item><title>{number}</title><description><![CDATA[<p>{notes}</p>]]></description></item>")
    };
    let feed = format!("<rss><channel>{}</channel></rss>", (0..3000).map(render_episode).collect::<String>());
    assert_eq!(parse_titles(feed).len(), 3000);
}
