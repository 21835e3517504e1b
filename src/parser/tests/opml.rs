//! OPML parsing and writing.

use crate::parser::ParseError;
use crate::parser::opml::{OpmlFeed, parse_opml, write_opml};

pub const OPML: &str = r#"<?xml version="1.0"?>
<opml version="2.0"><head><title>Mine</title></head><body>
<outline text="Café" xmlUrl="https://a.test/?a=1&amp;b=2" htmlUrl="https://a.test/"/>
<outline text="Tech"><outline text="R &amp; D">
<outline text="B" xmlUrl="https://b.test/"/>
</outline></outline>
<outline text="Work"><outline text="Again" xmlUrl="https://b.test/"/></outline>
</body></opml>"#;

fn build_expected_feeds() -> Vec<OpmlFeed> {
    let build_feed = |url: &str, title: &str| OpmlFeed {
        url: url.into(),
        title: Some(title.into()),
        ..OpmlFeed::default()
    };
    vec![
        OpmlFeed {
            site_url: Some("https://a.test/".into()),
            ..build_feed("https://a.test/?a=1&b=2", "Café")
        },
        OpmlFeed { folders: vec!["Tech/R & D".into(), "Work".into()], ..build_feed("https://b.test/", "B") },
    ]
}

#[test]
fn malformed_opml_gives_the_same_feeds() {
    for (original, replacement) in [
        ("", ""),
        ("<?xml", "\u{feff}\n<?xml"),
        ("\n", "\r\n"),
        ("&amp;", "&"),
        ("outline", "OUTLINE"),
        ("xmlUrl=\"", "XMLURL = \" "),
        ("\"", "'"),
        ("text=", "title="),
        ("xmlUrl=", "type=\"rss\" url="),
        ("/>", "></outline>"),
        ("\"/>\n<outline", "\">\n<outline"),
        (" xmlUrl", r#" description="A <a href="https://c.test/">"good"</a> one, 1 > 0<br/>" xmlUrl"#),
        (" xmlUrl", r#" description="A 5" disk" xmlUrl"#),
        ("<body>", r#"<body><!-- <outline xmlUrl="https://c.test/"/> -->"#),
        ("</body></opml>", ""),
    ] {
        assert_eq!(
            parse_opml(OPML.replace(original, replacement).as_bytes()),
            Ok(build_expected_feeds()),
            "{replacement}"
        );
    }
    let utf16: Vec<u8> = format!("\u{feff}{OPML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse_opml(&utf16), Ok(build_expected_feeds()));
}

#[test]
fn written_opml_round_trips() {
    let opml = write_opml("Mine <all>", &build_expected_feeds());
    assert!(opml.contains("<title>Mine &lt;all&gt;</title>"));
    assert!(opml.contains("\n      <outline text=\"R &amp; D\""));
    assert_eq!(parse_opml(opml.as_bytes()), Ok(build_expected_feeds()));
    assert_eq!(parse_opml(write_opml("None", &[]).as_bytes()), Ok(Vec::new()));
}

#[test]
fn other_documents_are_rejected() {
    assert_eq!(parse_opml(b" \n"), Err(ParseError::Empty));
    assert_eq!(parse_opml(b"<rss><channel/></rss>"), Err(ParseError::NotOpml));
    assert_eq!(parse_opml("<outline text='a'>".repeat(300).as_bytes()), Err(ParseError::TooDeep(256)));
}
