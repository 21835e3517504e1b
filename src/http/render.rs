//! Renders a scraped page in a browser if its items appear only after its scripts have run.

use std::time::Instant;

use tracing::debug;

use super::chromium::dump_dom;
use super::client::HttpClient;
use super::error::FetchError;
use super::guard::is_loopback_url;
use super::log::format_host;
use super::proxy::ProxyPolicy;
use super::response::Response;
use super::transport::format_user_agent;
use crate::config::{RenderMode, ScrapeConfig};
use crate::domain::feed_state::{FeedState, FeedStatus};
use crate::parser::scrape::scrape_page;

impl HttpClient<'_> {
    /// Returns `response`, with the rendered DOM as its body if the page needs a browser.
    ///
    /// The plain request always comes first: it is cheap, and the browser reports no status, redirect or rate limit.
    pub async fn render_if_needed(
        &self,
        response: Response,
        scrape: &ScrapeConfig,
        state: &FeedState,
        now: i64,
    ) -> Result<Response, FetchError> {
        if !needs_rendering(&response, scrape, state, now) {
            return Ok(response);
        }
        let mut response = response.release_permits();
        let _browser_permit = self.browser_semaphore.acquire().await;
        let host_permit = self.rate_limiter.acquire_permit(&response.url, Some(&response.url)).await?;
        let result = self.render_page(&response).await;
        host_permit.record_request(None);

        // If the page used to have items without a browser, a redesign is the likelier cause of their absence.
        // The plain response is then returned, so that scraping reports it.
        let is_browser_optional = scrape.render == RenderMode::Auto
            && state.history.page_item_count.is_some()
            && !state.http.is_rendered;
        match result {
            Ok(html) => {
                response.body = html;
                response.is_rendered = true;
                Ok(response)
            }
            Err(_) if is_browser_optional => Ok(response),
            Err(error) => {
                Err(FetchError::new(FeedStatus::Broken, Some(response.status), format!("{error:#}")))
            }
        }
    }

    async fn render_page(&self, response: &Response) -> anyhow::Result<Vec<u8>> {
        let policy = ProxyPolicy {
            is_public: self.is_public,
            network_policy: response.onward_policy,
            is_loopback_only: is_loopback_url(&response.url),
        };
        let user_agent = format_user_agent(self.settings.contact.as_deref());
        let start = Instant::now();
        let result = dump_dom(&response.url, &user_agent, policy, self.settings.timeout).await;
        debug!(
            host = format_host(&response.url).as_str(),
            bytes = result.as_ref().ok().map(Vec::len),
            duration_ms = start.elapsed().as_millis(),
            "{}",
            if result.is_ok() { "browser rendered the page" } else { "browser failed to render the page" }
        );
        result
    }
}

fn needs_rendering(response: &Response, scrape: &ScrapeConfig, state: &FeedState, now: i64) -> bool {
    match scrape.render {
        RenderMode::Never => false,
        RenderMode::Always => true,
        RenderMode::Auto => {
            if response.body.is_empty() || response.compute_body_hash() == state.http.body_hash {
                return false;
            }
            scrape_page(
                &response.body,
                response.get_content_type(),
                Some(&response.url),
                &scrape.selectors,
                now,
            )
            .is_ok_and(|page| page.document.entries.is_empty())
        }
    }
}
