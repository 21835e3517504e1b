//! Serves one pre-rendered feed on each loopback address, and counts the responses.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, mem};

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use jiff::Timestamp;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};

pub const FEED_PATH: &str = "/feed.xml";

/// The number of responses with each HTTP status.
#[derive(Default, PartialEq)]
pub struct ResponseCounts {
    pub ok: usize,
    pub not_modified: usize,
}

impl fmt::Display for ResponseCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} responses with status 200 and {} with 304", self.ok, self.not_modified)
    }
}

pub struct Server {
    runtime: Runtime,
    response_counts: Arc<Mutex<ResponseCounts>>,
}

impl Server {
    pub fn new() -> Result<Self> {
        // A single worker thread leaves the other cores to the measured program.
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { runtime, response_counts: Arc::default() })
    }

    /// Starts listening on a loopback address derived from `index`, on any free port.
    pub fn add_host(&self, index: u16) -> Result<Arc<Host>> {
        let [high_byte, low_byte] = index.to_be_bytes();
        let ip_address = Ipv4Addr::new(127, high_byte, low_byte, 2);
        let listener = self
            .runtime
            .block_on(TcpListener::bind((ip_address, 0)))
            .with_context(|| format!("cannot listen on {ip_address}; check `ulimit -n`"))?;
        let host = Arc::new(Host {
            socket_address: listener.local_addr()?,
            response_delay: Mutex::default(),
            document: Mutex::default(),
            response_counts: self.response_counts.clone(),
        });
        // Nagle's algorithm can delay the end of a response body by 40 ms.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let router = Router::new().route(FEED_PATH, get(handle_feed_request)).with_state(host.clone());
        self.runtime.spawn(axum::serve(listener, router).into_future());
        Ok(host)
    }

    /// Returns the counts of responses sent since the previous call.
    pub fn take_response_counts(&self) -> ResponseCounts {
        mem::take(&mut self.response_counts.lock().unwrap())
    }
}

pub struct Host {
    pub socket_address: SocketAddr,
    pub response_delay: Mutex<Duration>,
    document: Mutex<Document>,
    response_counts: Arc<Mutex<ResponseCounts>>,
}

#[derive(Clone, Default)]
struct Document {
    body: Bytes,
    modified_unix_time: i64,
}

impl Host {
    pub fn replace_document(&self, body: Bytes) {
        let mut document = self.document.lock().unwrap();
        // The validators must change even if two versions are published within one second.
        let modified_unix_time = Timestamp::now().as_second().max(document.modified_unix_time + 1);
        *document = Document { body, modified_unix_time };
    }
}

/// Formats `unix_time` as an HTTP date, which is also a valid RSS date.
pub fn format_http_date(unix_time: i64) -> String {
    to_timestamp(unix_time).strftime("%a, %d %b %Y %H:%M:%S GMT").to_string()
}

pub fn to_timestamp(unix_time: i64) -> Timestamp {
    Timestamp::from_second(unix_time).expect("generated times are within the range of Timestamp")
}

async fn handle_feed_request(State(host): State<Arc<Host>>, request_headers: HeaderMap) -> Response {
    let delay = *host.response_delay.lock().unwrap();
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
    let Document { body, modified_unix_time } = host.document.lock().unwrap().clone();
    let etag = format!("\"{modified_unix_time:x}\"");
    let last_modified = format_http_date(modified_unix_time);
    let is_unchanged = match request_headers.get(IF_NONE_MATCH) {
        Some(client_etag) => *client_etag == etag,
        None => {
            request_headers.get(IF_MODIFIED_SINCE).is_some_and(|client_date| *client_date == last_modified)
        }
    };
    let validators = [(ETAG, etag), (LAST_MODIFIED, last_modified)];
    let mut response_counts = host.response_counts.lock().unwrap();
    if is_unchanged {
        response_counts.not_modified += 1;
        (StatusCode::NOT_MODIFIED, validators).into_response()
    } else {
        response_counts.ok += 1;
        (validators, [(CONTENT_TYPE, "application/xml; charset=utf-8")], body).into_response()
    }
}
