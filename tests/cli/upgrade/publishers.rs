//! The hosts that the fixture river connects to, and the documents that they serve.

use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::support::{
    COMPLETIONS_PATH, DAY, HOUR, Post, Response, START, Server, format_http_date, generate_text,
    make_app_shell, make_article_page, make_completion, make_png, make_post, render_rss,
};

/// The fixture was made by one run for each revision from 0 to this one, an hour apart.
pub const LAST_REVISION: i64 = 3;
/// The last items that arrived in the fixture were purged.
pub const PURGED_ITEM_COUNT: i64 = 3;
pub const BLOG_ETAG: &str = "\"blog-3\"";
pub const PAGE_ETAG: &str = "\"town-3\"";
pub const LAST_MODIFIED: &str = "Mon, 01 Mar 2027 14:59:00 GMT";
pub const STORY_TITLE: &str = "Harbour bridge closes after storm damage";

const BIND_TIMEOUT: Duration = Duration::from_mins(15);
const CARD: &str = "<article class='post'><h2><a href='/s/{number}'>{title}</a></h2><time>2027-02-2{number}</time>\
    <span class='author'>By Jo Writer</span><p class='summary'>{summary}</p><img src='/s/{number}.png'></article>";

/// A feed's stored state is valid only for its URL, so the hosts have fixed addresses. Binding the first
/// address is the lock that gives one test at a time, in any process, the use of all four.
pub struct Publishers {
    pub main: Server,
    /// Responded 429 with `Retry-After` to the fixture's last run.
    pub rate_limited: Server,
    /// Reported an exhausted quota to the fixture's last run.
    pub quota_limited: Server,
    pub webhook: Server,
}

fn wait_for_address(address: &str) -> Server {
    let deadline = Instant::now() + BIND_TIMEOUT;
    loop {
        match Server::listen_on(address) {
            Ok(server) => return server,
            Err(error) if error.kind() == ErrorKind::AddrInUse && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(25));
            }
            Err(error) => panic!("cannot listen on {address}: {error}"),
        }
    }
}

/// Returns posts, newest first, whose titles, links and bodies are unique to the feed `name`.
pub fn make_feed_posts(name: &str, numbers: RangeInclusive<i64>) -> Vec<Post> {
    let make_feed_post = |number| {
        make_post(number)
            .with_title(format!("{name} {number}"))
            .with_link(format!("http://{name}.test/{number}"))
            .with_body(format!("Body {number} of {name}"))
    };
    numbers.rev().map(make_feed_post).collect()
}

/// Returns the post that the feed `blog` adds in `revision`.
pub fn make_news_post(revision: i64) -> Post {
    make_post(10 + revision).with_title(format!("Volcano {revision}")).with_date(START + revision * HOUR - 60)
}

/// Returns the post that the fixture has a summary of.
pub fn make_report_post() -> Post {
    make_post(1)
        .with_title("Report")
        .with_link("http://summarised.test/1")
        .with_body(format!("Repairs will take 6 weeks. {}", generate_text(99, 40)))
}

fn make_story_post() -> Post {
    make_post(5).with_title(STORY_TITLE)
}

pub fn make_blog_posts(revision: i64) -> Vec<Post> {
    let mut posts: Vec<Post> = (1..=revision).rev().map(make_news_post).collect();
    posts.extend([
        make_story_post(),
        make_post(4).with_title("Advert"),
        make_post(3).with_title("Starred").with_extra_xml(
            "<author>Ada</author><category>Audio</category>\
             <enclosure url='http://blog.test/3.mp3' type='audio/mpeg' length='9'/>",
        ),
        make_post(2).with_title("Finished"),
        make_post(1).with_title(if revision == 0 { "Draft" } else { "Corrected" }),
    ]);
    posts
}

fn render_with_channel_xml(posts: &[Post], channel_xml: &str) -> String {
    render_rss(posts).replace("</title>\n", &format!("</title>{channel_xml}\n"))
}

pub fn render_listing_page(name: &str, numbers: RangeInclusive<i64>) -> String {
    let render_card = |number: i64| {
        CARD.replace("{number}", &number.to_string())
            .replace("{title}", &format!("{name} {}", generate_text(number as u64, 3)))
            .replace("{summary}", &format!("{name} {}.", generate_text(10 + number as u64, 16)))
            .replace("/s/", &format!("/{name}/"))
    };
    format!(
        "<!doctype html><title>{name}</title><main>{}</main>",
        numbers.rev().map(render_card).collect::<String>()
    )
}

/// Returns the feeds whose ids, links or dates give them a non-default identity strategy or history.
fn make_irregular_feeds(revision: i64) -> Vec<(&'static str, Vec<Post>)> {
    let mut positional = make_feed_posts("positional", revision + 1..=revision + 3);
    for (index, post) in positional.iter_mut().enumerate() {
        *post = post.clone().with_id(index.to_string()).with_link("").with_date(None).with_body("");
    }
    let mut new_ids = make_feed_posts("newids", 1..=3);
    for post in &mut new_ids {
        post.id += &format!("-{revision}");
    }
    let mut new_links = make_feed_posts("newlinks", 1..=3);
    for post in &mut new_links {
        post.link += &format!("/{revision}");
    }
    let mut undated = make_feed_posts("undated", if revision == 0 { 1..=10 } else { 11..=20 });
    for post in &mut undated {
        post.date = None;
    }
    let mut flood = make_feed_posts("flood", 1..=2);
    if revision > 0 {
        flood = make_feed_posts("archive", 1..=10);
        for (age, post) in (100..).zip(&mut flood) {
            *post = post.clone().with_id(format!("archive-{age}")).with_date(START - age * DAY);
        }
    }
    vec![
        ("/positional", positional),
        ("/newids", new_ids),
        ("/newlinks", new_links),
        ("/undated", undated),
        ("/flood", flood),
    ]
}

impl Publishers {
    /// Blocks until no other test holds the addresses.
    pub fn new() -> Self {
        Self {
            main: wait_for_address("127.0.0.1:18276"),
            rate_limited: wait_for_address("127.0.0.1:18277"),
            quota_limited: wait_for_address("127.0.0.1:18278"),
            webhook: wait_for_address("127.0.0.1:18279"),
        }
    }

    /// Serves the documents of `revision`. The rate limits and the webhook's failures are not part of it.
    pub fn publish_revision(&self, revision: i64) {
        self.publish_documents(revision, str::to_owned);
    }

    /// Serves the last revision with different white space, so that each entry is parsed and identified again.
    pub fn publish_reformatted(&self) {
        self.publish_documents(LAST_REVISION, |text| {
            text.replace("</item>", " </item>").replace("</main>", " </main>")
        });
    }

    fn publish_documents(&self, revision: i64, reformat: fn(&str) -> String) {
        let to_response = |text: &str| Response::with_body(reformat(text));
        let to_feed_response = |posts: &[Post]| to_response(&render_rss(posts));
        let server = &self.main;

        let blog = render_with_channel_xml(&make_blog_posts(revision), "<link>http://blog.test/</link>");
        let blog = to_response(&blog)
            .with_header("etag", format!("\"blog-{revision}\""))
            .with_header("last-modified", format_http_date(START + revision * HOUR - 60));
        server.set_response("/blog", blog);
        server.set_response("/wire", to_feed_response(&[make_story_post()]));
        server.set_response("/diary", Response::with_status(301).with_header("location", "/moved"));
        for name in ["moved", "paid", "aged", "dormant"] {
            server.set_response(&format!("/{name}"), to_feed_response(&make_feed_posts(name, 1..=2)));
        }
        server.set_response("/pruned", to_feed_response(&make_feed_posts("pruned", 1..=2 + revision)));
        for (path, posts) in make_irregular_feeds(revision) {
            server.set_response(path, to_feed_response(&posts));
        }

        let skip_hours: String = (16..=21).map(|hour| format!("<hour>{hour}</hour>")).collect();
        let skip_hours = format!("<skipHours>{skip_hours}</skipHours>");
        for (name, channel_xml) in [("ttl", "<ttl>360</ttl>"), ("skipping", &skip_hours)] {
            let document = render_with_channel_xml(&make_feed_posts(name, 1..=2), channel_xml);
            server.set_response(&format!("/{name}"), to_response(&document));
        }
        let cached = to_feed_response(&make_feed_posts("cached", 1..=2));
        server.set_response("/cached", cached.with_header("cache-control", "max-age=28800"));

        for (name, failure) in [
            ("failing", Response::with_status(500)),
            ("gone", Response::with_status(410)),
            ("parked", Response::with_body("<html><body>For sale")),
        ] {
            let response =
                if revision == 0 { to_feed_response(&make_feed_posts(name, 1..=1)) } else { failure };
            server.set_response(&format!("/{name}"), response);
        }
        let mut truncated = render_rss(&make_feed_posts("truncated", 1..=3));
        if revision == LAST_REVISION {
            truncated.truncate(truncated.len() - 40);
        }
        server.set_response("/truncated", to_response(&truncated).with_header("etag", "\"truncated\""));

        let teaser = make_post(1)
            .with_title("Teaser")
            .with_link(server.get_url("/article"))
            .with_body(format!("Read on <img src='{}'>", server.get_url("/image.png")));
        server.set_response("/enriched", to_feed_response(&[teaser]));
        server.set_response("/article", make_article_page("magma"));
        server.set_response("/image.png", Response::with_body(make_png(80, 80)));

        server.set_response("/summarised", to_feed_response(&[make_report_post()]));
        server.set_response(
            COMPLETIONS_PATH,
            make_completion("The bridge closed on Monday after a storm. Repairs will take 6 weeks."),
        );

        let town = to_response(&render_listing_page("town", 1..=4));
        server.set_response("/town", town.with_header("etag", format!("\"town-{revision}\"")));
        server.set_response("/detected", to_response(&render_listing_page("detected", 1..=4)));
        let mut redesigned = render_listing_page("redesigned", 1..=4);
        if revision > 0 {
            redesigned = redesigned
                .replace("article class='post'", "div class='teaser'")
                .replace("</article", "</div");
        }
        server.set_response("/redesigned", to_response(&redesigned));
        server.set_response("/app", make_app_shell("/app-content"));
        server.set_response("/app-content", to_response(&render_listing_page("app", 1..=3)));

        self.rate_limited.set_response("/limited", to_feed_response(&make_feed_posts("limited", 1..=1)));
        self.quota_limited.set_response("/quota", to_feed_response(&make_feed_posts("quota", 1..=1)));
        self.webhook.set_response("/hook", Response::with_body(""));
    }

    /// Returns the paths that were requested from the three feed hosts, and clears their records.
    pub fn take_paths(&self) -> Vec<String> {
        [&self.main, &self.rate_limited, &self.quota_limited]
            .into_iter()
            .flat_map(Server::take_paths)
            .collect()
    }
}

impl Drop for Publishers {
    fn drop(&mut self) {
        for server in [&self.webhook, &self.quota_limited, &self.rate_limited, &self.main] {
            server.stop_listening();
        }
    }
}
