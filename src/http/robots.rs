//! robots.txt (RFC 9309). It applies to scraping, feed discovery, full text and images, but not to feeds.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use texting_robots::Robot;
use tokio::sync::OnceCell;
use tracing::debug;

use super::client::HttpClient;
use super::error::FetchError;
use super::log::format_host;
use super::rate_limiter::Deferral;
use super::request::Request;
use crate::domain::feed_state::{FeedStatus, FetchFailure, Validators};
use crate::store::Store;
use crate::util::clock::Clock;
use crate::util::time::DAY;

const CACHE_LIFETIME_SECONDS: i64 = DAY;
const MAX_FILE_BYTES: usize = 500 << 10;
const PRODUCT_TOKEN: &str = "Riverlet";

enum RobotsFile {
    /// The file's content, which is empty if the site has none.
    Available(Vec<u8>),
    /// The file could not be fetched, which disallows the whole origin for this run.
    Unreachable(FetchFailure),
}

pub struct RobotsCache {
    /// By origin. Concurrent requests to one origin share one fetch of its file.
    files: RefCell<HashMap<String, Rc<OnceCell<RobotsFile>>>>,
    /// The origin and content of each file fetched since the last save.
    unsaved_files: RefCell<Vec<(String, Vec<u8>)>>,
    clock: Clock,
}

impl RobotsCache {
    /// Loads the files that have not expired.
    pub fn load(store: &Store, clock: Clock) -> anyhow::Result<Self> {
        let now = clock.now_seconds();
        let mut files = HashMap::default();
        for (origin, content) in store.list_robots_files(now - CACHE_LIFETIME_SECONDS..=now)? {
            files.insert(origin, Rc::new(OnceCell::from(RobotsFile::Available(content))));
        }
        Ok(Self { files: RefCell::new(files), unsaved_files: RefCell::default(), clock })
    }

    pub fn save(&self, store: &Store) -> anyhow::Result<()> {
        let now = self.clock.now_seconds();
        for (origin, content) in self.unsaved_files.take() {
            store.save_robots_file(&origin, &content, now, now - CACHE_LIFETIME_SECONDS)?;
        }
        Ok(())
    }
}

impl HttpClient<'_> {
    /// Returns an error if robots.txt disallows `request`. Otherwise returns whether this call fetched the file.
    pub async fn check_robots(&self, request: &Request) -> Result<bool, FetchError> {
        let origin = request.url.origin().ascii_serialization();
        let cache_entry = Rc::clone(self.robots_cache.files.borrow_mut().entry(origin.clone()).or_default());
        let mut was_fetched = false;
        let file = cache_entry
            .get_or_try_init(|| {
                was_fetched = true;
                self.fetch_robots(request, origin)
            })
            .await?;

        let is_allowed = match file {
            RobotsFile::Available(content) => {
                Robot::new(PRODUCT_TOKEN, content).is_ok_and(|robot| robot.allowed(request.url.as_str()))
            }
            RobotsFile::Unreachable(failure) => {
                debug!(
                    host = format_host(&request.url).as_str(),
                    allowed = false,
                    "robots.txt is unreachable"
                );
                return Err(FetchError::Failed(failure.clone()));
            }
        };
        debug!(
            host = format_host(&request.url).as_str(),
            allowed = is_allowed,
            cached = !was_fetched,
            "robots.txt checked"
        );
        if !is_allowed {
            return Err(FetchError::new(
                FeedStatus::Failing,
                None,
                "the site's robots.txt disallows this URL",
            ));
        }
        Ok(was_fetched)
    }

    /// Fetches the file that applies to `request`. A deferral is an error, so that it is not cached.
    async fn fetch_robots(&self, request: &Request, origin: String) -> Result<RobotsFile, Deferral> {
        let mut robots_request =
            Request { obeys_robots: false, validators: Validators::default(), ..request.clone() };
        robots_request.url.set_path("/robots.txt");
        robots_request.url.set_query(None);
        let mut content = match self.send_request(robots_request).await {
            Ok(response) => response.body,
            Err(FetchError::Deferred(deferral)) => return Err(deferral),
            Err(FetchError::Failed(failure)) if is_file_absent(&failure) => Vec::new(),
            Err(FetchError::Failed(failure)) => {
                let message = format!("the site's robots.txt cannot be read: {}", failure.message);
                return Ok(RobotsFile::Unreachable(FetchFailure { message, ..failure }));
            }
        };
        content.truncate(MAX_FILE_BYTES);
        self.robots_cache.unsaved_files.borrow_mut().push((origin, content.clone()));
        Ok(RobotsFile::Available(content))
    }
}

/// Returns true for a 4xx status that is not a rate limit. The site then allows every URL.
fn is_file_absent(failure: &FetchFailure) -> bool {
    failure.status != FeedStatus::Limited && matches!(failure.http_status, Some(400..500))
}
