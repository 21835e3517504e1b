//! Adds the feeds of a subscription list to `feeds.toml`.

use anyhow::Result;

use super::ImportReport;
use crate::config::Config;
use crate::config::edit::{ConfigEditor, NewFeed};
use crate::config::value::parse_http_url;
use crate::feeds::id_allocator::FeedIdAllocator;
use crate::feeds::load_subscriptions;
use crate::parser::discover::parse_user_url;
use crate::parser::opml::OpmlFeed;
use crate::store::Store;

#[derive(Debug, thiserror::Error)]
enum FeedUrlError {
    #[error("its URL names a variable")]
    ContainsVariable,
    #[error("its URL is a command, and Riverlet runs no commands")]
    IsCommand,
    #[error("it has no valid HTTP or HTTPS URL")]
    Invalid,
}

/// Adds each feed that is not subscribed to. A feed without a usable URL is reported in `skipped`.
pub fn import_subscriptions(config: &Config, store: &Store, opml_feeds: &[OpmlFeed]) -> Result<ImportReport> {
    let subscriptions = load_subscriptions(config, store)?;
    let mut id_allocator = FeedIdAllocator::new(config, &subscriptions);
    let mut editor = ConfigEditor::load_files(config)?;
    let mut report = ImportReport::default();
    for (index, opml_feed) in opml_feeds.iter().enumerate() {
        let title = opml_feed.title.as_deref();
        match resolve_feed_url(&opml_feed.url) {
            Ok(url) if id_allocator.find_subscribed_id(&url).is_some() => report.present += 1,
            Ok(url) => {
                let allocated = id_allocator.allocate_id(&url, title, None)?;
                editor.add_feed(&NewFeed {
                    id: &allocated.id,
                    was: allocated.was.as_deref(),
                    url: &url,
                    title,
                    folders: &opml_feed.folders,
                });
                report.feeds += 1;
            }
            Err(error) => {
                report.skipped.push(format!("feed {} ({}): {error}", index + 1, title.unwrap_or("untitled")));
            }
        }
    }
    editor.save_files()?;
    Ok(report)
}

/// Returns a valid `listed_url` unchanged, and otherwise the URL that it stands for.
fn resolve_feed_url(listed_url: &str) -> Result<String, FeedUrlError> {
    // A list from elsewhere must not be able to send this river's environment variables to its hosts.
    if listed_url.contains("${") {
        return Err(FeedUrlError::ContainsVariable);
    }
    if let Some(command) = listed_url.strip_prefix("exec:") {
        return extract_download_url(command).map(str::to_owned).ok_or(FeedUrlError::IsCommand);
    }
    if parse_http_url(listed_url).is_ok() {
        return Ok(listed_url.to_owned());
    }
    parse_user_url(listed_url).map(String::from).map_err(|_| FeedUrlError::Invalid)
}

/// Returns the URL in a Newsboat `exec:` command, if the command only downloads that one URL.
fn extract_download_url(command: &str) -> Option<&str> {
    let is_download =
        (command.starts_with("curl ") || command.starts_with("wget ")) && !command.contains('|');
    let urls: Vec<&str> = command
        .split_whitespace()
        .map(|word| word.trim_matches(['\'', '"']))
        .filter(|word| parse_http_url(word).is_ok())
        .collect();
    match urls[..] {
        [url] if is_download => Some(url),
        _ => None,
    }
}
