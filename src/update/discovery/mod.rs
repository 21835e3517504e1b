//! Finds the feed behind a URL that the user gave, or else the list of items on that page.

#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow, bail};
use url::Url;

use crate::config::ScrapeConfig;
use crate::domain::entry::FeedDocument;
use crate::domain::feed_state::FeedState;
use crate::domain::selectors::Selectors;
use crate::http::{FetchError, HttpClient, Request, Response};
use crate::parser::scrape::{ScrapedPage, scrape_page};
use crate::parser::{ParseError, discover, parse_feed};

const MAX_LINKED_FEEDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum DiscoveryMode {
    Feed,
    FeedOrPage,
    /// The page's own list of items, even if the site has a feed.
    Page,
}

/// How the items on a scraped page were found.
#[derive(Clone)]
pub struct ScrapeDetails {
    pub method: &'static str,
    pub selectors: Selectors,
}

/// The entries of a feed or a page.
pub struct SourceContent {
    pub document: FeedDocument,
    /// `None` for a feed.
    pub scrape_details: Option<ScrapeDetails>,
}

impl From<FeedDocument> for SourceContent {
    fn from(document: FeedDocument) -> Self {
        Self { document, scrape_details: None }
    }
}

impl From<ScrapedPage> for SourceContent {
    fn from(ScrapedPage { document, method, selectors }: ScrapedPage) -> Self {
        Self { document, scrape_details: Some(ScrapeDetails { method, selectors }) }
    }
}

pub struct DiscoveredSource {
    /// The URL to subscribe to. `response.url` is where it redirects to.
    pub url: Url,
    pub content: SourceContent,
    pub response: Response,
}

/// Tries, in order: the URL itself, the feeds that its page links to, common feed paths, a JSON endpoint, and
/// the page's own list.
pub async fn discover_source(
    client: &HttpClient<'_>,
    user_url: Url,
    mode: DiscoveryMode,
    now: i64,
) -> Result<DiscoveredSource> {
    let url = match discover::find_known_feed_url(&user_url) {
        Some(feed_url) if mode != DiscoveryMode::Page => feed_url,
        _ => user_url,
    };
    let request = Request { obeys_robots: mode == DiscoveryMode::Page, ..Request::for_user_url(url.clone()) };
    let response = client.send_request(request.clone()).await?.release_permits();
    let onward_request = Request { network_policy: response.onward_policy, obeys_robots: true, ..request };

    let mut failure_reason = "no list of items was found on the page".to_owned();
    if mode != DiscoveryMode::Page {
        let parse_error = match parse_response(&response) {
            Ok(document) => return Ok(DiscoveredSource { url, content: document.into(), response }),
            Err(error) => error,
        };
        failure_reason = match find_feed_of_page(client, &response, &onward_request).await {
            Ok(source) => return Ok(source),
            Err(Some(error)) => format!("the page links to a feed, but that cannot be read: {error}"),
            Err(None) => {
                format!("no feed there: {parse_error}; it links to none, and none is at the usual paths")
            }
        };
        if mode == DiscoveryMode::Feed || !matches!(parse_error, ParseError::WebPage) {
            bail!(failure_reason);
        }
    }

    let add_reason = |error: FetchError| anyhow!("{failure_reason}. As for the page itself, {error}");
    client
        .check_robots(&Request { url: response.url.clone(), ..onward_request })
        .await
        .map_err(add_reason)?;
    let response = client
        .render_if_needed(response, &ScrapeConfig::default(), &FeedState::default(), now)
        .await
        .map_err(add_reason)?;
    let page = scrape_page(
        &response.body,
        response.get_content_type(),
        Some(&response.url),
        &Selectors::default(),
        now,
    )?;
    if !page.document.entries.is_empty() {
        Ok(DiscoveredSource { url, content: page.into(), response })
    } else if mode == DiscoveryMode::Page {
        bail!(failure_reason)
    } else {
        bail!("{failure_reason}. The page has no list of items either")
    }
}

/// Tries the feeds that `page` links to, then guessed URLs. The error is that of the last linked feed, if the
/// page links to any.
async fn find_feed_of_page(
    client: &HttpClient<'_>,
    page: &Response,
    request_template: &Request,
) -> Result<DiscoveredSource, Option<anyhow::Error>> {
    let linked_urls = discover::find_linked_feeds(&page.body, page.get_content_type(), &page.url);
    let mut linked_feed_error = None;
    for url in linked_urls.iter().take(MAX_LINKED_FEEDS) {
        // robots.txt does not apply to a feed that the page itself names.
        match fetch_candidate(
            client,
            Request { url: url.clone(), obeys_robots: false, ..request_template.clone() },
        )
        .await
        {
            Ok(source) => return Ok(source),
            Err(error) => linked_feed_error = Some(error),
        }
    }

    let mut guessed_urls = discover::guess_feed_urls(&page.url);
    guessed_urls.extend(discover::find_json_endpoint(&page.body, page.get_content_type(), &page.url));
    for url in guessed_urls.into_iter().filter(|url| !linked_urls.contains(url)) {
        if let Ok(source) = fetch_candidate(client, Request { url, ..request_template.clone() }).await {
            return Ok(source);
        }
    }
    Err(linked_feed_error)
}

async fn fetch_candidate(client: &HttpClient<'_>, request: Request) -> Result<DiscoveredSource> {
    let url = request.get_url_with_credentials();
    let response = client.send_request(request).await?.release_permits();
    Ok(DiscoveredSource { url, content: parse_response(&response)?.into(), response })
}

fn parse_response(response: &Response) -> Result<FeedDocument, ParseError> {
    parse_feed(&response.body, response.get_content_type(), Some(&response.url), &|_| false)
}
