//! Sends every request to a publisher: rate limited, checked by the guard, and bounded in time and memory.

use std::cell::OnceCell;
use std::sync::Arc;

use reqwest::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::debug;
use url::Url;

use super::error::{FetchError, describe_error};
use super::guard::{self, AddressFilter, PrivateAddressError, PublicResolver};
use super::log::{RequestLog, format_host};
use super::rate_limiter::{Deferral, HostPermit, RateLimiter};
use super::redirect::{RedirectChain, RedirectHop};
use super::request::Request;
use super::response::Response;
use super::robots::RobotsCache;
use super::timeout::RequestTimeout;
use super::transport::create_client_builder;
use crate::config::FetchConfig;
use crate::domain::feed_state::{FeedStatus, NetworkPolicy};
use crate::store::Store;
use crate::util::clock::Clock;

const MAX_REDIRECTS: usize = 10;
/// Below the default limit of 256 open files on macOS.
const MAX_CONCURRENT_REQUESTS: usize = 200;
/// Only [`MAX_CONCURRENT_LARGE_BODIES`] bodies may exceed this size at once, which bounds memory.
const LARGE_BODY_BYTES: usize = 256 << 10;
const MAX_CONCURRENT_LARGE_BODIES: usize = 6;

/// Built on first use, because loading certificates is slow. The error is a message.
type LazyClient = OnceCell<Result<reqwest::Client, String>>;

pub struct HttpClient<'a> {
    pub(super) settings: &'a FetchConfig,
    pub rate_limiter: RateLimiter<'a>,
    pub(super) is_public: AddressFilter,
    pub(super) robots_cache: RobotsCache,
    /// Allows one browser at a time, because each needs much memory.
    pub(super) browser_semaphore: Semaphore,
    any_address_client: LazyClient,
    public_only_client: LazyClient,
    request_semaphore: Arc<Semaphore>,
    large_body_semaphore: Arc<Semaphore>,
}

enum HopOutcome {
    Redirect(RedirectHop),
    Response(Box<Response>),
}

impl<'a> HttpClient<'a> {
    /// Loads the hosts' rate limit states and cached robots.txt files from `store`.
    pub fn new(
        settings: &'a FetchConfig,
        store: &Store,
        clock: Clock,
        is_public: AddressFilter,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            settings,
            rate_limiter: RateLimiter::new(settings, store.list_host_states()?, clock),
            is_public,
            robots_cache: RobotsCache::load(store, clock)?,
            browser_semaphore: Semaphore::new(1),
            any_address_client: OnceCell::new(),
            public_only_client: OnceCell::new(),
            request_semaphore: Arc::new(Semaphore::new(MAX_CONCURRENT_REQUESTS)),
            large_body_semaphore: Arc::new(Semaphore::new(MAX_CONCURRENT_LARGE_BODIES)),
        })
    }

    /// Saves the rate limit states and robots.txt files that have changed since the last call.
    pub fn save_host_states(&self, store: &Store) -> anyhow::Result<()> {
        self.rate_limiter.save(store)?;
        self.robots_cache.save(store)
    }

    /// Sends `request`, follows its redirects and reads the body. The guard, robots.txt and the rate limit apply
    /// to each hop. Any final status except 2xx, or 304 to a conditional request, is an error.
    pub async fn send_request(&self, mut request: Request) -> Result<Response, FetchError> {
        let mut timeout = RequestTimeout::new(self.settings.timeout);
        let mut redirects = RedirectChain::default();
        let mut previous_url = None;
        for _ in 0..=MAX_REDIRECTS {
            self.check_ip_literal(&request)?;
            if request.obeys_robots {
                // Boxed, because fetching robots.txt calls this function.
                let was_robots_fetched = Box::pin(self.check_robots(&request)).await?;
                if was_robots_fetched {
                    previous_url = Some(request.url.clone());
                }
            }
            let host_permit = self.rate_limiter.acquire_permit(&request.url, previous_url.as_ref()).await?;
            match self.send_hop(&request, host_permit, &mut timeout).await? {
                HopOutcome::Redirect(hop) => {
                    previous_url = Some(request.url.clone());
                    redirects.follow_hop(hop, &mut request);
                }
                HopOutcome::Response(response) => {
                    return Ok(Response { permanent_redirect: redirects.permanent_redirect, ..*response });
                }
            }
        }
        Err(FetchError::new(FeedStatus::Failing, None, format!("more than {MAX_REDIRECTS} redirects")))
    }

    /// Applies the guard to a host that is an IP address, which the resolver never sees.
    fn check_ip_literal(&self, request: &Request) -> Result<(), FetchError> {
        if request.network_policy == NetworkPolicy::PublicOnly
            && guard::has_private_ip_literal(&request.url, self.is_public)
        {
            debug!(host = format_host(&request.url).as_str(), "request refused: the IP address is private");
            return Err(FetchError::new(FeedStatus::Failing, None, PrivateAddressError.to_string()));
        }
        Ok(())
    }

    /// Sends one HTTP request. `host_permit` is held until the body has been read.
    async fn send_hop(
        &self,
        request: &Request,
        host_permit: HostPermit,
        timeout: &mut RequestTimeout,
    ) -> Result<HopOutcome, FetchError> {
        let mut permits = self.acquire_request_permits(&request.url).await?;
        let client = self.get_client(request.network_policy)?;
        let http_request =
            request.to_reqwest(client).map_err(|error| FetchError::from_transport_error(error, None))?;
        let mut log = RequestLog::new(&http_request);
        let result = timeout.run_operation(None, client.execute(http_request)).await;
        host_permit.record_request(result.as_ref().ok());
        let mut response = result?;
        let status = response.status();
        log.status = Some(status);

        let onward_policy = self.choose_onward_policy(request, &response);
        if let Some(hop) = RedirectHop::from_response(&response, &request.url, onward_policy)? {
            return Ok(HopOutcome::Redirect(hop));
        }
        let is_not_modified = status == StatusCode::NOT_MODIFIED && !request.validators.is_empty();
        if !status.is_success() && !is_not_modified {
            return Err(FetchError::from_http_status(status, self.rate_limiter.get_retry_time(&request.url)));
        }
        let body = self.read_body(&mut response, request.max_bytes, timeout, &mut permits).await?;
        log.body_bytes = Some(body.len());
        Ok(HopOutcome::Response(Box::new(Response {
            status,
            url: request.url.clone(),
            onward_policy,
            permanent_redirect: None,
            headers: std::mem::take(response.headers_mut()),
            body,
            is_rendered: false,
            permits,
        })))
    }

    /// Waits until fewer than [`MAX_CONCURRENT_REQUESTS`] are active. Defers the request if the run's time budget
    /// is spent by then.
    async fn acquire_request_permits(&self, url: &Url) -> Result<Vec<OwnedSemaphorePermit>, Deferral> {
        let permits = Vec::from_iter(Arc::clone(&self.request_semaphore).acquire_owned().await);
        if self.rate_limiter.is_out_of_time() {
            debug!(host = format_host(url).as_str(), "request deferred: `fetch.budget` is spent");
            return Err(Deferral::NextRun);
        }
        Ok(permits)
    }

    fn get_client(&self, network_policy: NetworkPolicy) -> Result<&reqwest::Client, FetchError> {
        let lazy_client = match network_policy {
            NetworkPolicy::AnyAddress => &self.any_address_client,
            NetworkPolicy::PublicOnly => &self.public_only_client,
        };
        let client = lazy_client.get_or_init(|| {
            // Idle connections to hundreds of hosts would exhaust the file descriptors.
            let mut builder =
                create_client_builder(self.settings.contact.as_deref()).pool_max_idle_per_host(0);
            if network_policy == NetworkPolicy::PublicOnly {
                builder = builder.dns_resolver(PublicResolver { is_public: self.is_public });
            }
            builder.build().map_err(describe_error)
        });
        client.as_ref().map_err(|message| FetchError::new(FeedStatus::Unreachable, None, message))
    }

    /// Returns the policy for the URLs in `response`. Only a private server may lead to a private address.
    fn choose_onward_policy(&self, request: &Request, response: &reqwest::Response) -> NetworkPolicy {
        let is_private_peer = response.remote_addr().is_some_and(|peer| !(self.is_public)(peer.ip()));
        if is_private_peer { request.network_policy } else { NetworkPolicy::PublicOnly }
    }

    /// Returns the decoded body, or an error if it exceeds `max_bytes`. A large body adds a permit to `permits`.
    async fn read_body(
        &self,
        response: &mut reqwest::Response,
        max_bytes: usize,
        timeout: &mut RequestTimeout,
        permits: &mut Vec<OwnedSemaphorePermit>,
    ) -> Result<Vec<u8>, FetchError> {
        let http_status = Some(response.status());
        let content_length =
            response.content_length().map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX));
        let mut body = Vec::new();
        let mut has_large_body_permit = false;
        loop {
            let expected_bytes = content_length.max(body.len());
            if expected_bytes > max_bytes {
                let message = format!("the response body is larger than the limit of {} MB", max_bytes >> 20);
                return Err(FetchError::new(FeedStatus::Broken, http_status, message));
            }
            if expected_bytes > LARGE_BODY_BYTES && !has_large_body_permit {
                permits.extend(Arc::clone(&self.large_body_semaphore).acquire_owned().await);
                has_large_body_permit = true;
            }
            body.reserve(expected_bytes - body.len());
            let Some(chunk) = timeout.run_operation(http_status, response.chunk()).await? else {
                return Ok(body);
            };
            // One byte over the limit is enough to detect the excess.
            let kept_bytes = chunk.len().min(max_bytes + 1 - body.len());
            body.extend_from_slice(&chunk[..kept_bytes]);
        }
    }
}
