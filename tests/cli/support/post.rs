//! Builders for small RSS feeds.

use std::ops::RangeInclusive;

use super::{DAY, START};

/// An RSS item. Empty fields are omitted from the XML.
#[derive(Clone, Debug, Default)]
pub struct Post {
    pub id: String,
    pub link: String,
    pub title: String,
    pub body: String,
    pub date: Option<i64>,
    /// Appended to the item without escaping.
    pub extra_xml: String,
}

/// Returns a post that is dated `number` minutes after `START - DAY`.
pub fn make_post(number: i64) -> Post {
    Post {
        id: format!("id-{number}"),
        link: format!("http://blog.test/{number}"),
        title: format!("Post {number}"),
        body: format!("Body of {number}"),
        date: Some(START - DAY + number * 60),
        extra_xml: String::new(),
    }
}

/// Returns the posts with these `numbers`, newest first.
pub fn make_posts(numbers: RangeInclusive<i64>) -> Vec<Post> {
    numbers.rev().map(make_post).collect()
}

impl Post {
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    pub fn with_link(self, link: impl Into<String>) -> Self {
        Self { link: link.into(), ..self }
    }

    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn with_body(self, body: impl Into<String>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn with_date(self, date: impl Into<Option<i64>>) -> Self {
        Self { date: date.into(), ..self }
    }

    pub fn with_extra_xml(self, extra_xml: impl Into<String>) -> Self {
        Self { extra_xml: extra_xml.into(), ..self }
    }

    fn render_item(&self) -> String {
        let elements = [
            render_element("guid", " isPermaLink=\"false\"", &self.id),
            render_element("link", "", &self.link),
            render_element("title", "", &self.title),
            render_element("description", "", &self.body),
            render_element("pubDate", "", &self.date.map(format_http_date).unwrap_or_default()),
        ];
        format!("<item>{}{}</item>\n", elements.concat(), self.extra_xml)
    }
}

fn render_element(name: &str, attributes: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("<{name}{attributes}>{}</{name}>", html_escape::encode_text(text))
}

/// Returns an RSS document with the title "A Blog".
pub fn render_rss(posts: &[Post]) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?><rss version=\"2.0\"><channel><title>A Blog</title>\n{}</channel></rss>",
        posts.iter().map(Post::render_item).collect::<String>()
    )
}

/// Formats a Unix time for an HTTP header or an RSS `pubDate`.
pub fn format_http_date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap().strftime("%a, %d %b %Y %T GMT").to_string()
}

/// Returns `word_count` pseudorandom words that depend only on `seed`.
pub fn generate_text(seed: u64, word_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let words = (0..word_count).map(|_| (0..rng.usize(5..9)).map(|_| rng.lowercase()).collect::<String>());
    words.collect::<Vec<_>>().join(" ")
}
