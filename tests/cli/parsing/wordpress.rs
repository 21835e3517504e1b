//! The WordPress REST API as a feed.

use serde_json::json;

use crate::support::{Response, River, peek_document};

#[test]
fn posts_are_parsed_from_the_api_response() {
    let posts = json!([{
        "link": "https://a.test/eels/", "date_gmt": "2026-03-01T10:00:00", "title": {"rendered": "Eels &amp; <i>nets</i>"},
        "content": {"rendered": "<p>Hi</p><script>x()</script>"}, "_embedded": {"author": [{"name": "Jo"}]},
    }]);
    let item = &peek_document(format!("{posts:#}").as_bytes(), &[]).unwrap()["items"][0];
    let fields =
        ["title", "url", "author", "published", "content"].map(|field| item[field].as_str().unwrap());
    assert_eq!(fields, ["Eels & nets", "https://a.test/eels/", "Jo", "2026-03-01T10:00:00Z", "<p>Hi</p>"]);
    assert!(peek_document(br#"[{"title": "Eels"}]"#, &[]).unwrap_err().contains("not a feed"));
}

#[test]
fn the_posts_endpoint_is_discovered_from_the_api_link() {
    for (attributes, expected_paths) in [
        ("rel='https://api.w.org/' href='/wp-json/'", &["/wp-json/wp/v2/posts?_embed=1"][..]),
        ("rel='https://api.w.org/' href='/?rest_route=/'", &["/?rest_route=/wp/v2/posts&_embed=1"]),
        ("rel=stylesheet href='/wp-json/'", &[]),
    ] {
        let river = River::new("");
        river.set_env("CHROMIUM", "no-such-browser");
        river
            .server
            .set_response("/blog/", Response::with_body(format!("<!doctype html><link {attributes}>")));
        river.expect_failure(&["peek", &river.server.get_url("/blog/")], 1, &[]);
        let mut paths = river.server.take_paths();
        paths.retain(|path| path.contains("wp"));
        assert_eq!(paths, expected_paths);
    }
}
