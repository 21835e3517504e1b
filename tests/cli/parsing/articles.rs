//! Extraction of the article from a web page.

use super::layouts::{PAGE_URL, render_all_posts, render_page};
use crate::support::peek_document;

#[test]
fn an_article_is_extracted_in_the_declared_charset() {
    let head = "<meta charset=iso-8859-15><title>The flood</title><link rel=canonical href='/flood'><meta name=author content=Jo>\
        <meta property='article:published_time' content='2026-03-01T10:00:00Z'><meta property='og:image' content='/f.jpg'>";
    let html = render_page(&format!(
        "<article>{}<p>It cost 5 ¤, <a href='sums' onclick='x()'>they say</a>.</article>",
        render_all_posts("<p>PROSE</p>")
    ));
    let bytes: Vec<u8> = head.chars().chain(html.chars()).map(|character| character as u8).collect();
    let item = peek_document(&bytes, &["--article", "--base", PAGE_URL]).unwrap();
    let fields = ["title", "url", "author", "published", "image"].map(|field| item[field].as_str().unwrap());
    assert_eq!(
        fields,
        ["The flood", "https://a.test/flood", "Jo", "2026-03-01T10:00:00Z", "https://a.test/f.jpg"]
    );
    let content = item["content"].as_str().unwrap();
    assert!(content.contains("5 €") && content.contains("https://a.test/blog/sums"), "{content}");
    assert!(!content.contains("onclick") && !content.contains("Products"), "{content}");
    assert!(peek_document(b"<div id=root></div>", &["--article"]).unwrap_err().contains("no article"));
}
