//! The address guard, on loopback only. The filter here treats 127.0.0.2 as public and all else as private,
//! which the binary cannot be configured to do.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use foldhash::HashMap;

use super::{DiscoveryMode, discover_source};
use crate::config::Config;
use crate::config::env::Env;
use crate::http::HttpClient;
use crate::store::Store;
use crate::util::clock::Clock;

const PUBLIC_ADDRESS: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
const FEED: &str =
    "<rss version='2.0'><channel><item><guid>1</guid><title>Post</title></item></channel></rss>";

#[derive(Clone)]
enum Route {
    Body(String),
    Redirect(StatusCode, String),
}

#[derive(Default)]
struct ServerState {
    routes: HashMap<String, Route>,
    requested_paths: Vec<String>,
}

impl ServerState {
    fn handle_request(&mut self, path: &str) -> Response {
        self.requested_paths.push(path.to_owned());
        match self.routes.get(path).cloned() {
            Some(Route::Body(body)) => Html(body).into_response(),
            Some(Route::Redirect(status, target)) => (status, [("location", target)]).into_response(),
            None => StatusCode::NOT_FOUND.into_response(),
        }
    }
}

struct TestServer {
    address: SocketAddr,
    state: Arc<Mutex<ServerState>>,
}

impl TestServer {
    async fn start_on(ip: Ipv4Addr) -> Self {
        let listener = tokio::net::TcpListener::bind((ip, 0)).await.unwrap();
        let server = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = Arc::clone(&server.state);
        let app =
            Router::new().fallback(async move |uri: Uri| state.lock().unwrap().handle_request(uri.path()));
        tokio::spawn(axum::serve(listener, app).into_future());
        server
    }

    fn format_url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    fn set_body(&self, path: &str, body: &str) {
        self.state.lock().unwrap().routes.insert(path.to_owned(), Route::Body(body.to_owned()));
    }

    fn set_redirect(&self, path: &str, status: StatusCode, target: &str) {
        self.state.lock().unwrap().routes.insert(path.to_owned(), Route::Redirect(status, target.to_owned()));
    }

    fn take_requested_paths(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requested_paths)
    }
}

/// Returns the URL that `add` would subscribe to, or the error message.
async fn discover_url(url: &str, mode: DiscoveryMode) -> Result<String, String> {
    let config = Config::parse(".".as_ref(), "[fetch]\nhost_gap = '0s'", "", Env::default()).unwrap();
    let clock = Clock::starting_at(jiff::Timestamp::now());
    let is_public = |address| address == IpAddr::from(PUBLIC_ADDRESS);
    let client = HttpClient::new(&config.fetch, &Store::open_in_memory().unwrap(), clock, is_public).unwrap();
    match discover_source(&client, url.parse().unwrap(), mode, 0).await {
        Ok(source) => Ok(source.url.to_string()),
        Err(error) => Err(error.to_string()),
    }
}

#[tokio::test]
async fn public_site_cannot_redirect_or_link_to_a_private_address() {
    let public = TestServer::start_on(PUBLIC_ADDRESS).await;
    let private = TestServer::start_on(Ipv4Addr::LOCALHOST).await;
    private.set_body("/feed", FEED);
    private.set_redirect("/out", StatusCode::FOUND, &public.format_url("/redirect"));

    for host in ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"] {
        let target = format!("http://{host}:{}/feed", private.address.port());
        public.set_redirect("/redirect", StatusCode::FOUND, &target);
        public.set_body(
            "/page",
            &format!("<html><head><link rel=alternate type=application/rss+xml href='{target}'>"),
        );
        for start in [public.format_url("/redirect"), public.format_url("/page"), private.format_url("/out")]
        {
            let error = discover_url(&start, DiscoveryMode::Feed).await.unwrap_err();
            assert!(error.contains("private"), "{start} to {target}: {error}");
        }
        assert_eq!(private.take_requested_paths(), ["/out"]);
    }
}

#[tokio::test]
async fn private_url_from_the_user_may_redirect_anywhere() {
    let public = TestServer::start_on(PUBLIC_ADDRESS).await;
    let private = TestServer::start_on(Ipv4Addr::LOCALHOST).await;
    let start = private.format_url("/redirect");
    for target in [&public, &private] {
        target.set_body("/feed", FEED);
        private.set_redirect("/redirect", StatusCode::FOUND, &target.format_url("/feed"));
        assert_eq!(discover_url(&start, DiscoveryMode::Feed).await, Ok(start.clone()));
    }

    let start = public.format_url("/redirect");
    public.set_redirect("/redirect", StatusCode::MOVED_PERMANENTLY, "/feed");
    assert_eq!(discover_url(&start, DiscoveryMode::Feed).await, Ok(start));
}

#[tokio::test]
#[ignore = "needs chromium"]
async fn scripts_of_a_rendered_public_page_cannot_reach_a_private_address() {
    let public = TestServer::start_on(PUBLIC_ADDRESS).await;
    let private = TestServer::start_on(Ipv4Addr::LOCALHOST).await;
    let page = format!(
        "<!doctype html><title>App</title><main></main><script>
           fetch('{}', {{ mode: 'no-cors' }}).catch(() => {{}})
             .then(() => fetch('/cards')).then((response) => response.text())
             .then((html) => (document.querySelector('main').innerHTML = html));
         </script>",
        private.format_url("/inside")
    );
    let cards: Vec<String> = (1..=6)
        .map(|number| {
            format!(
                "<article><h2><a href='/posts/{number}'>Field notes on subject {number}</a></h2>\
                 <time datetime='2026-01-0{number}'>January {number}</time></article>"
            )
        })
        .collect();

    for (server, expects_private_request) in [(&public, false), (&private, true)] {
        server.set_body("/app", &page);
        server.set_body("/cards", &cards.concat());
        let url = server.format_url("/app");
        assert_eq!(discover_url(&url, DiscoveryMode::Page).await, Ok(url));
        assert_eq!(private.take_requested_paths().contains(&"/inside".to_owned()), expects_private_request);
    }
}
