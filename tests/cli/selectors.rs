//! CSS selectors for scraped pages: configured, derived, proposed after a redesign, and picked on the repair screen.

use serde_json::{Value, json};

use crate::parsing::layouts::{TITLES, render_all_posts, render_layouts, render_page};
use crate::support::{
    DAY, HOUR, Response, River, START, ServeProcess, Server, get_strings, iter_array, peek_document,
    read_corpus_cases,
};

/// Serves `html` at `/blog/ID` and subscribes to it. `selectors` is the rest of its `[feed.scrape]` table.
fn add_scraped_feed(river: &River, id: &str, html: &str, selectors: &str) {
    publish_page(river, id, html);
    river.append_file(
        "feeds.toml",
        &format!(
            "[[feed]]\nid = '{id}'\nurl = '@/blog/{id}'\n[feed.scrape]\nrender = 'never'\n{selectors}\n"
        ),
    );
}

fn publish_page(river: &River, id: &str, html: &str) {
    river.server.set_response(&format!("/blog/{id}"), Response::with_body(html));
}

/// Returns a river that has fetched `html` as the feed `page`.
fn scrape_page(html: &str, selectors: &str) -> River {
    let river = River::new("");
    add_scraped_feed(&river, "page", html, selectors);
    river.run_command(&["fetch"]);
    river
}

/// A client for the API of the repair screen, which works on a feed's latest snapshot.
struct RepairClient {
    server: ServeProcess,
}

impl RepairClient {
    fn new(river: &River) -> Self {
        Self { server: ServeProcess::new(river) }
    }

    /// Returns the body of the response.
    fn call_api(&self, method: &str, path: &str, body: &str) -> String {
        let headers = "host: localhost\r\norigin: http://localhost\r\n";
        let response =
            self.server.send_request(&format!("{method} ~/manage/api/repair/{path}"), headers, body);
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    fn get_inert_page(&self, feed: &str) -> String {
        self.call_api("GET", &format!("{feed}/page"), "")
    }

    fn get_proposal(&self, feed: &str) -> Value {
        serde_json::from_str::<Value>(&self.call_api("GET", feed, ""))
            .unwrap()
            .get("proposal")
            .unwrap()
            .clone()
    }

    fn preview_selectors(&self, feed: &str, selectors: &Value) -> Value {
        let body = json!({ "selectors": selectors }).to_string();
        serde_json::from_str(&self.call_api("POST", &format!("{feed}/preview"), &body)).unwrap()
    }

    fn preview_titles(&self, feed: &str, selectors: &Value) -> Vec<String> {
        get_strings(&self.preview_selectors(feed, selectors)["items"], "title")
    }

    fn pick_selectors(&self, feed: &str, element_index: usize, field: &str, current: &Value) -> Value {
        let body = json!({ "element": element_index, "field": field, "selectors": current }).to_string();
        serde_json::from_str::<Value>(&self.call_api("POST", &format!("{feed}/pick"), &body)).unwrap()["selectors"].take()
    }
}

#[test]
fn relative_dates_are_computed_from_the_clock_and_do_not_affect_the_fingerprint() {
    for (text, age_seconds) in [
        ("3 hours ago", 3 * HOUR),
        ("Yesterday", DAY),
        ("vor 2 Tagen", 2 * DAY),
        ("Feb 27", 60 * HOUR),
        ("Dec 31", 1452 * HOUR),
    ] {
        let html = render_all_posts(&format!(
            "<article><h2><a href='LINK'>TITLE</a></h2><span>{text}</span></article>"
        ));
        let river = scrape_page(&html, "");
        let export_river = || river.run_command(&["export", "--format", "json"]).parse_json();
        let before = export_river();
        let post = &before["items"][0]["post"];
        assert!(post["published"].is_null(), "{text}: {post}");
        // The clock advances while the command runs.
        let clock_offset = post["updated"].as_i64().unwrap() - (START - age_seconds);
        assert!((0..30).contains(&clock_offset), "{text}: {post}");

        publish_page(&river, "page", &(html + " "));
        river.advance_clock(5000);
        assert_eq!(river.run_json(&["fetch", "--force"])["fetched"], 1);
        assert!(before["feeds"][0]["known"][0]["fingerprint"].is_number());
        assert_eq!(export_river()["feeds"][0]["known"], before["feeds"][0]["known"], "{text}");
    }
}

#[test]
fn configured_selectors_are_tried_in_order_without_a_fallback() {
    let html = render_page(&render_all_posts(
        "<div class='post'><h2><a href='LINK?utm_source=x'>TITLE</a></h2><b>By Jo</b><p onclick='x()'>Hi<script>x()</script></p><img data-src='@.png'></div>",
    ));
    let river = scrape_page(&html, "item = ['.gone', '.post']\nauthor = ['i', 'b']\nsummary = 'p'");
    let item = &river.query_items("")[1];
    assert_eq!(item["title"], "Herons");
    assert_eq!(item["url"], river.server.get_url("/blog/post-1"));
    assert_eq!(item["content"], "Hi");
    assert_eq!(item["author"], "Jo");
    assert_eq!(item["image"], river.server.get_url("/blog/1.png"));

    let client = RepairClient::new(&river);
    for outdated in [json!({"item": [".gone"]}), json!({"item": [".post"], "link": [".gone"]})] {
        assert_eq!(client.preview_titles("page", &outdated), [""; 0]);
    }
    let rejection = client.preview_selectors("page", &json!({"date": ["time", "p["]}));
    assert_eq!(rejection["field"], "date");
    assert_eq!(rejection["error"], "`p[` is not a CSS selector");
}

#[test]
fn derived_selectors_do_not_depend_on_generated_class_names() {
    let render_design = |hash: &str| {
        render_page(&render_all_posts(&format!(
            "<article class='css-{hash}'><h2 class='sc-{hash}'><a href='LINK'>TITLE</a></h2></article>"
        )))
    };
    let detected =
        peek_document(render_design("1a2b").as_bytes(), &["--scrape", "--base", "https://a.test/blog/"])
            .unwrap();
    assert!(detected["selectors"]["item"][0].is_string());
    let river = scrape_page(&render_design("9z8y"), "");
    assert_eq!(RepairClient::new(&river).preview_titles("page", &detected["selectors"]), TITLES);
}

/// Fetches the page at `path` on `server` in a new river, and returns the stored post of each item.
fn scrape_posts(server: &Server, path: &str, selectors: &Value) -> Vec<Value> {
    let river = River::with_server(server.clone());
    let selectors = toml::to_string(selectors).unwrap();
    let url = server.get_url(path);
    let config = format!(
        "[fetch]\nhost_gap = '0s'\n[[feed]]\nurl = {url:?}\n[feed.scrape]\nrender = 'never'\n{selectors}"
    );
    river.write_file("feeds.toml", &config);
    river.run_command(&["fetch"]);
    let export = river.run_command(&["export", "--format", "json"]).parse_json();
    iter_array(&export["items"]).map(|item| item["post"].clone()).collect()
}

/// Serves `html` at `path`, and asserts that the selectors that `peek` derives give the same posts as detection.
#[track_caller]
fn check_derived_selectors(server: &Server, path: &str, html: &[u8], case: &str) {
    server.set_response(path, Response::with_body(html));
    let mut selectors =
        peek_document(html, &["--scrape", "--base", &server.get_url(path)]).unwrap()["selectors"].take();
    assert!(selectors["item"][0].is_string(), "{case}: {selectors}");
    selectors.as_object_mut().unwrap().retain(|_, list| list[0].is_string());
    let detected_posts = scrape_posts(server, path, &json!({}));
    let selected_posts = scrape_posts(server, path, &selectors);
    assert!(!detected_posts.is_empty(), "{case}");
    assert_eq!(selected_posts.len(), detected_posts.len(), "{case}");
    for (mut selected, mut detected) in selected_posts.into_iter().zip(detected_posts) {
        // A relative date depends on the clock, which advances while a command runs.
        let [selected_time, detected_time] =
            [&mut selected, &mut detected].map(|post| post["updated"].take().as_i64().unwrap_or(0));
        assert!(selected_time.abs_diff(detected_time) < 30, "{case}: {selected}");
        assert_eq!(selected, detected, "{case}");
    }
}

#[test]
fn derived_selectors_give_the_same_items_as_detection_in_each_layout() {
    let server = Server::new();
    for layout in render_layouts() {
        check_derived_selectors(
            &server,
            "/blog/",
            render_page(&layout).as_bytes(),
            &format!("{layout:.150}"),
        );
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn derived_selectors_give_the_same_items_as_detection_on_each_corpus_page() {
    let server = Server::new();
    for case in read_corpus_cases("listings") {
        // Detection prefers links to the page's own host, so those are rewritten to the loopback server.
        let url = url::Url::parse(case.expected["url"].as_str().unwrap()).unwrap();
        let host = regex::escape(url.host_str().unwrap().trim_start_matches("www."));
        let origin = regex::bytes::Regex::new(&format!(r"(https?:)?//(www\.)?{host}")).unwrap();
        let html = std::fs::read(&case.path).unwrap();
        let html = origin.replace_all(&html, server.get_url("").as_bytes());
        check_derived_selectors(&server, url.path(), &html, &case.name);
    }
}

#[test]
fn a_proposal_from_stored_items_selects_the_whole_list_after_a_redesign() {
    let render_entry =
        |link: &str, title: &str| format!("<div class='old'><a href='{link}'>{title}</a></div>");
    let same_links =
        [1, 2].map(|index| render_entry(&format!("/blog/post-{index}"), "Since renamed")).concat();
    let same_titles =
        [3, 4].map(|index| render_entry(&format!("/?p={index}"), &TITLES[index].to_uppercase())).concat();
    let unrelated = render_entry("/unrelated", "Never seen");
    let layouts = render_layouts();

    let river = River::new("");
    for (name, html) in [("links", &same_links), ("titles", &same_titles), ("unrelated", &unrelated)] {
        for index in 0..layouts.len() {
            add_scraped_feed(
                &river,
                &format!("{name}{index}"),
                html,
                "item = '.old'\ntitle = 'a'\nlink = 'a'",
            );
        }
    }
    assert_eq!(river.run_json(&["fetch"])["new"], 5 * layouts.len());
    for name in ["links", "titles", "unrelated"] {
        for (index, layout) in layouts.iter().enumerate() {
            publish_page(&river, &format!("{name}{index}"), &render_page(layout));
        }
    }
    assert_eq!(river.run_json(&["fetch", "--force"])["fetched"], 3 * layouts.len());

    let client = RepairClient::new(&river);
    for index in 0..layouts.len() {
        for feed in [format!("links{index}"), format!("titles{index}")] {
            let proposal = client.get_proposal(&feed);
            assert!(proposal["item"][0].is_string(), "{feed}: {proposal}");
            assert_eq!(client.preview_titles(&feed, &proposal), TITLES, "{feed}: {proposal}");
        }
        assert_eq!(client.get_proposal(&format!("unrelated{index}")), Value::Null);
    }
}

#[test]
fn picking_elements_of_the_inert_page_gives_selectors() {
    let html = render_page(&render_all_posts(
        "<script>x()</script><div class='card'><a href='LINK'><h3>TITLE</h3></a><em>Jo @</em><span>Topic @</span></div>",
    ));
    let river = scrape_page(&html, "");
    let client = RepairClient::new(&river);
    let inert_page = client.get_inert_page("page");
    let pick_by_text = |text: &str, field: &str, current: &Value| {
        let tag =
            inert_page.split_once(&format!(">{text}<")).unwrap().0.rsplit("data-riverlet=").next().unwrap();
        client.pick_selectors("page", tag.split('"').nth(1).unwrap().parse().unwrap(), field, current)
    };
    let mut selectors = json!({ "item": pick_by_text("Herons", "item", &json!({})) });
    assert_eq!(selectors["item"][0], "div.card");
    assert_eq!(client.preview_titles("page", &selectors), TITLES);
    for (field, text) in [("title", "Topic 2"), ("link", "Topic 2"), ("author", "Jo 2")] {
        selectors[field] = pick_by_text(text, field, &selectors);
    }
    let last_item = &client.preview_selectors("page", &selectors)["items"][5];
    assert_eq!(last_item["title"], "Topic 5");
    assert_eq!(last_item["author"], "Jo 5");
    assert_eq!(last_item["url"], river.server.get_url("/blog/post-5"));
    assert_eq!(pick_by_text("Section 3", "title", &selectors), json!([]));
    assert_eq!(client.pick_selectors("page", usize::MAX, "item", &selectors), json!([]));
}

#[test]
fn the_inert_page_keeps_styles_and_removes_active_content() {
    let html = "<base href='/b/'><meta http-equiv=refresh content='0;url=/evil'><style>p>b{color:red}</style>\
        <body onload='evil()'><script>evil()</script><iframe srcdoc='evil'></iframe><object data=evil></object>\
        <p class='a b' style='margin:0' data-riverlet=evil>1 &lt; 2<a href=' javascript:evil()'>x</a><img src=p.png onerror=evil()>\
        <svg><a xlink:href='javascript:evil()'><set to=evil /></a><style>&lt;img src=x&gt;</style></svg>";
    let river = scrape_page(html, "");
    let inert_page = RepairClient::new(&river).get_inert_page("page");
    for removed in ["evil", "<base", "<img src=x"] {
        assert!(!inert_page.contains(removed), "{removed} in {inert_page}");
    }
    let paragraph = r#"<p data-riverlet="9" class="a b" style="margin:0">1 &lt; 2"#;
    for kept in ["p>b{color:red}", paragraph, &river.server.get_url("/b/p.png")] {
        assert!(inert_page.contains(kept), "expected {kept} in {inert_page}");
    }
}
