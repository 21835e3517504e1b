//! Detection of the list of posts on a web page.

use serde_json::{Value, json};

use super::layouts::{PAGE_URL, TITLES, render_all_posts, render_layouts, render_page, render_posts};
use crate::support::{get_strings, peek_document};

fn scrape_page(page: &str) -> Value {
    peek_document(page.as_bytes(), &["--scrape", "--base", PAGE_URL]).unwrap()
}

#[test]
fn the_list_is_detected_in_each_layout() {
    let urls: Vec<String> = (0..6).map(|index| format!("{PAGE_URL}post-{index}")).collect();
    let dates: Vec<String> = (0..6).map(|index| format!("2026-03-1{index}T00:00:00Z")).collect();
    let mut failures = Vec::new();
    for layout in render_layouts() {
        let result = scrape_page(&render_page(&layout));
        let items = &result["items"];
        if get_strings(items, "title") != TITLES
            || get_strings(items, "url") != urls
            || get_strings(items, "published") != dates
        {
            failures.push(format!("{layout:.150}\n{} {}", result["selectors"], items[0]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_page_without_a_list_has_no_items() {
    let related = render_posts("<div><h3><a href='LINK'>TITLE</a></h3><p>DATE</p></div>", 0..3);
    let article = format!(
        "<h1>The flood</h1>{}<div>{related}</div>",
        render_all_posts(
            "<p>PROSE PROSE As <a href='/x@'>the earlier report on flood number @</a> said.</p>"
        )
    );
    let login = "<form><h1>Sign in</h1><input name=user><a href='/forgot'>Forgot your password?</a> <a href='/join'>Create an account</a></form>";
    for content in [&article, login, "<div id=root></div><script src='/app.js'></script>"] {
        assert_eq!(scrape_page(&render_page(content))["items"], json!([]), "{content}");
    }
}

#[test]
fn structured_data_is_detected() {
    let render_records =
        |template: &str| render_all_posts(&format!("{template},")).trim_end_matches(',').replace('%', "@");
    let json_ld = render_records(
        r#"{"%type": "ListItem", "item": {"%type": "BlogPosting", "headline": "TITLE", "url": "LINK"}}"#,
    );
    let json_ld = format!(
        r#"<script type="application/ld+json">{{"@type": "ItemList", "itemListElement": [{json_ld}]}}</script>"#
    );
    let embedded = render_records(r#"{"slug": "post-@", "frontmatter": {"title": "TITLE", "date": "DATE"}}"#);
    let cases = [
        (json_ld.clone(), "JSON-LD", false),
        (json_ld.clone() + &render_all_posts("<h2><a href='LINK'>TITLE</a></h2>"), "JSON-LD", true),
        (
            json_ld.replace("post-", "other-").replace("e\": \"", "e\": \"Other ") + &render_layouts()[3],
            "a repeating structure",
            true,
        ),
        (
            format!(
                r#"<script id="__NEXT_DATA__" type="application/json">{{"props": {{"posts": [{embedded}]}}}}</script>"#
            ),
            "data embedded in the page",
            false,
        ),
        (
            format!("<script>window.STATE = {{\"posts\": [{embedded}]}}; start()</script>"),
            "data embedded in the page",
            false,
        ),
        (
            render_all_posts("<div class='h-entry'><a class='p-name u-url' href='LINK'>TITLE</a></div>"),
            "h-entry",
            true,
        ),
        (
            render_all_posts(
                "<div itemscope itemtype='https://schema.org/BlogPosting'><a itemprop='url' href='LINK'><span itemprop='headline'>TITLE</span></a></div>",
            ),
            "microdata",
            true,
        ),
    ];
    for (content, method, has_selectors) in cases {
        let result = scrape_page(&render_page(&content));
        assert_eq!(result["method"], method, "{content}");
        assert_eq!(get_strings(&result["items"], "title"), TITLES, "{content}");
        assert_eq!(get_strings(&result["items"], "url")[1], "https://a.test/blog/post-1");
        assert_eq!(result["selectors"]["item"][0].is_string(), has_selectors, "{content}");
    }
}

#[test]
fn pages_over_the_size_or_complexity_limits_are_rejected() {
    let attributes: String = (0..50_000).map(|number| format!(" a{number}")).collect();
    let cases = [
        ("<div>".repeat(200_000), "nested too deep"),
        ("x".repeat(17 << 20), "too large"),
        (format!("<p{attributes}>"), "too many elements or attributes"),
    ];
    for (page, message) in cases {
        for mode in ["--scrape", "--article"] {
            assert!(peek_document(page.as_bytes(), &[mode]).unwrap_err().contains(message), "{message}");
        }
    }
}
