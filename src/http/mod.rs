//! HTTP requests, with rate limits, robots.txt, the private address guard and browser rendering.

mod chromium;
mod client;
mod error;
mod feed_request;
mod guard;
pub mod headers;
mod host_state;
mod log;
mod proxy;
mod rate_limiter;
mod redirect;
mod render;
mod request;
mod response;
mod robots;
mod timeout;
mod transport;

pub use client::HttpClient;
pub use error::{FetchError, describe_error};
pub use guard::{AddressFilter, is_loopback_url, is_public_address};
pub use headers::parse_retry_after;
pub use rate_limiter::Deferral;
pub use request::Request;
pub use response::{HTML_UTF8_CONTENT_TYPE, Response};
pub use transport::{create_client_builder, send_for_headers, send_with_body_limit};
