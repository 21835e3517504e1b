//! One generated feed, in RSS or Atom, with escaped or CDATA bodies.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use fastrand::Rng;

use super::server::{FEED_PATH, Host, format_http_date, to_timestamp};
use super::text_generator::TextGenerator;
use super::vocabulary::Vocabulary;

/// A word that is inserted into a counted number of items, so that a search for it can be verified.
pub const RARE_WORD: &str = "zugzwang";
/// On average, one item in this many contains [`RARE_WORD`].
const ITEMS_PER_RARE_WORD: u32 = 2_000;

const FOLDERS: [&str; 8] =
    ["Tech/Linux", "Tech/Web", "Tech/Hardware", "News/World", "News/Local", "Science", "Culture", "Friends"];

#[derive(Clone, Copy)]
enum FeedFormat {
    Rss,
    Atom,
}

pub struct Feed {
    pub id: String,
    pub folder: &'static str,
    pub item_count: usize,
    pub rare_word_item_count: usize,
    pub byte_count: usize,
    title: String,
    authors: Vec<String>,
    format: FeedFormat,
    uses_cdata: bool,
    /// The served document from its first item to its end. New items are inserted before it.
    document_tail: Bytes,
    origin: String,
    host: Arc<Host>,
    rng: Rng,
}

impl Feed {
    /// Creates a feed with no items. `index` determines its id, folder, format and number of authors.
    pub fn new(index: usize, host: Arc<Host>, vocabulary: &Vocabulary, mut rng: Rng) -> Self {
        let origin = format!("http://{}", host.socket_address);
        let format = if index % 3 == 2 { FeedFormat::Atom } else { FeedFormat::Rss };
        let closing_tags = match format {
            FeedFormat::Atom => "</feed>\n",
            FeedFormat::Rss => "</channel></rss>\n",
        };
        let mut generator = TextGenerator { vocabulary, origin: &origin, rng: &mut rng };
        Self {
            id: format!("feed-{index:03}"),
            folder: FOLDERS[index / 2 % FOLDERS.len()],
            item_count: 0,
            rare_word_item_count: 0,
            byte_count: 0,
            title: generator.generate_name(),
            authors: (0..=index % 5).map(|_| generator.generate_name()).collect(),
            format,
            uses_cdata: index.is_multiple_of(2),
            document_tail: Bytes::from(closing_tags),
            origin,
            host,
            rng,
        }
    }

    pub fn get_url(&self) -> String {
        format!("{}{FEED_PATH}", self.origin)
    }

    pub fn set_response_delay(&self, delay: Duration) {
        *self.host.response_delay.lock().unwrap() = delay;
    }

    /// Adds one item for each of `unix_times`, which must not be empty, and serves the new document.
    /// Earlier items are never removed. Bodies come from `articles`, or are generated if it is empty.
    pub fn publish_items(&mut self, mut unix_times: Vec<i64>, vocabulary: &Vocabulary, articles: &[String]) {
        unix_times.sort_unstable_by_key(|&time| Reverse(time));
        let header = self.format_header(unix_times[0]);
        let items: String =
            unix_times.into_iter().map(|time| self.generate_item(time, vocabulary, articles)).collect();
        let document = Bytes::from([header.as_bytes(), items.as_bytes(), &self.document_tail].concat());
        self.document_tail = document.slice(header.len()..);
        self.byte_count = document.len();
        self.host.replace_document(document);
    }

    /// Returns the document up to its first item.
    fn format_header(&self, updated_unix_time: i64) -> String {
        let Self { title, origin, .. } = self;
        let metadata = match self.format {
            FeedFormat::Atom => format!(
                "<feed xmlns=\"http://www.w3.org/2005/Atom\"><title>{title}</title><id>{origin}/</id>\
                 <link href=\"{origin}/\"/><updated>{}</updated>",
                to_timestamp(updated_unix_time)
            ),
            FeedFormat::Rss => format!(
                "<rss version=\"2.0\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\"><channel>\
                 <title>{title}</title><link>{origin}/</link><description>News from {title}</description>"
            ),
        };
        format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{metadata}\n")
    }

    /// Returns the XML of a new item, and updates the item counts.
    fn generate_item(&mut self, unix_time: i64, vocabulary: &Vocabulary, articles: &[String]) -> String {
        self.item_count += 1;
        let link = format!("{}/posts/{}", self.origin, self.item_count);
        let author = &self.authors[self.rng.usize(..self.authors.len())];
        let mut generator = TextGenerator { vocabulary, origin: &self.origin, rng: &mut self.rng };
        let title = generator.generate_title();
        let mut html = match generator.rng.choice(articles) {
            Some(article) => article.clone(),
            None => generator.generate_body(),
        };
        if self.rng.u32(..ITEMS_PER_RARE_WORD) == 0 {
            self.rare_word_item_count += 1;
            html += &format!("<p>It was {RARE_WORD} after all.</p>");
        }
        let body = if self.uses_cdata && !html.contains("]]>") {
            format!("<![CDATA[{html}]]>")
        } else {
            html_escape::encode_text(&html).into_owned()
        };

        match self.format {
            FeedFormat::Atom => {
                let date = to_timestamp(unix_time);
                format!(
                    "<entry><title>{title}</title><link href=\"{link}\"/><id>{link}</id>\
                     <published>{date}</published><updated>{date}</updated>\
                     <author><name>{author}</name></author><content type=\"html\">{body}</content></entry>\n"
                )
            }
            FeedFormat::Rss => {
                let date = format_http_date(unix_time);
                format!(
                    "<item><title>{title}</title><link>{link}</link><guid>{link}</guid>\
                     <pubDate>{date}</pubDate><dc:creator>{author}</dc:creator>\
                     <description>{body}</description></item>\n"
                )
            }
        }
    }
}
