//! `peek`: parses a URL or a file, and stores no item.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use url::Url;

use super::item_view::ItemView;
use super::user_url::UserUrl;
use super::{CommandContext, CommandResult};
use crate::config::env::Env;
use crate::config::{Config, FEEDS_FILE};
use crate::domain::entry::{FeedDocument, ListedEntry};
use crate::domain::item::{Item, Post};
use crate::domain::selectors::Selectors;
use crate::http::Request;
use crate::parser::{self, article::extract_article, scrape::scrape_page};
use crate::project;
use crate::update::discovery::{DiscoveryMode, ScrapeDetails, SourceContent, discover_source};
use crate::update::redact::redact_document;

const FILE_EXTENSIONS: [&str; 6] = ["xml", "rss", "atom", "rdf", "json", "html"];

#[derive(Clone, Copy, PartialEq)]
pub enum PeekMode {
    Feed,
    /// A web page with a list of items.
    Page,
    /// A web page with one article.
    Article,
}

pub struct PeekReport {
    pub title: Option<String>,
    pub items: Vec<ItemView>,
    pub scrape_details: Option<ScrapeDetails>,
}

/// `source` is a URL or a path. `base_url` resolves the relative links of a file.
pub fn peek_source(
    context: CommandContext<'_>,
    source: &str,
    base_url: Option<&Url>,
    mode: PeekMode,
) -> CommandResult<PeekReport> {
    let SourceContent { document, scrape_details } = if is_file_path(source) {
        let bytes = read_file_with_limit(source).with_context(|| format!("cannot read {source}"))?;
        parse_content(&bytes, None, base_url, mode, context.clock.now_seconds())
            .with_context(|| source.to_owned())?
    } else {
        fetch_content(context, source, mode)?
    };
    let entries = document.entries.into_iter().filter_map(|listed| listed.entry);
    let items =
        entries.map(|entry| ItemView::from(Item { post: Post::from_entry(entry), ..Item::default() }));
    Ok(PeekReport { title: document.title, items: items.collect(), scrape_details })
}

/// Also returns true for what looks like a mistyped file name, which must not turn into a request.
fn is_file_path(source: &str) -> bool {
    let path = Path::new(source);
    let has_file_extension =
        FILE_EXTENSIONS.iter().any(|extension| path.extension() == Some(extension.as_ref()));
    let starts_with_host =
        source.split_once('/').is_some_and(|(first_segment, _)| first_segment.contains(['.', ':']));
    path.exists() || source.starts_with(['/', '.']) || (has_file_extension && !starts_with_host)
}

/// Reads one byte more than the parser accepts, so that it reports a file that is too large.
fn read_file_with_limit(path: &str) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(parser::MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse_content(
    bytes: &[u8],
    content_type: Option<&str>,
    base_url: Option<&Url>,
    mode: PeekMode,
    now: i64,
) -> Result<SourceContent> {
    Ok(match mode {
        PeekMode::Feed => parser::parse_feed(bytes, content_type, base_url, &|_| false)?.into(),
        PeekMode::Page => scrape_page(bytes, content_type, base_url, &Selectors::default(), now)?.into(),
        PeekMode::Article => {
            let entry = Some(extract_article(bytes, content_type, base_url)?);
            FeedDocument { entries: vec![ListedEntry { fingerprint: 0, entry }], ..FeedDocument::default() }
                .into()
        }
    })
}

/// Uses the river's fetch settings and variables if the directory is a river.
fn fetch_content(
    context: CommandContext<'_>,
    url_text: &str,
    mode: PeekMode,
) -> CommandResult<SourceContent> {
    let config = if context.directory.join(FEEDS_FILE).exists() {
        context.load_config()?
    } else {
        Config::parse(context.directory, "", "", Env::default())?
    };
    let user_url = UserUrl::parse(url_text, &config)?;
    let url = user_url.url.clone();
    let now = context.clock.now_seconds();
    let store = project::open_store_without_lock(&config)?;
    let mut content = user_url.with_client(context, &config, &store, async |client| match mode {
        PeekMode::Feed => Ok(discover_source(client, url, DiscoveryMode::Feed, now).await?.content),
        PeekMode::Page => Ok(discover_source(client, url, DiscoveryMode::Page, now).await?.content),
        PeekMode::Article => {
            let response =
                client.send_request(Request { obeys_robots: true, ..Request::for_user_url(url) }).await?;
            parse_content(&response.body, response.get_content_type(), Some(&response.url), mode, now)
        }
    })?;
    redact_document(&user_url.secrets.declared_tokens, &mut content.document);
    Ok(content)
}
