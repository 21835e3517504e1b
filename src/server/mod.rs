//! The local server: the built site, its health, sync, and the management screens.

mod actions;
pub mod demo;
mod manage;
mod repair;
mod response;
mod site;
mod sync;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::json;
use tower::ServiceExt;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate};

use crate::commands::health::check_health;
use crate::commands::{CommandContext, CommandResult};
use crate::config::Config;
use crate::project::SITE_DIRECTORY;
use crate::site::theme::Theme;
use crate::site::{hosting, read_audience_marker};
use crate::util::clock::Clock;
use crate::util::runtime::build_runtime;
use response::{create_error_response, run_blocking};

struct ServerState {
    directory: PathBuf,
    clock: Clock,
    theme: Theme,
    /// The host of `site.url`.
    public_host: Option<String>,
    /// Serialises the actions, each of which would otherwise find the river locked by the one before.
    action_lock: tokio::sync::Mutex<()>,
    cached_routes: Mutex<Option<CachedRoutes>>,
}

struct CachedRoutes {
    /// Changes with the site's access mode and secret.
    audience_marker: Option<String>,
    router: Router,
}

impl ServerState {
    /// Runs a command on the blocking thread pool. It loads the configuration and the database itself, so it
    /// sees what runs and editors have changed.
    async fn run_command<T: IntoResponse + Send + 'static>(
        self: Arc<Self>,
        command: impl FnOnce(CommandContext<'_>) -> CommandResult<T> + Send + 'static,
    ) -> Response {
        run_blocking(move || {
            command(CommandContext { directory: &self.directory, clock: self.clock, on_event: &|_| {} })
        })
        .await
    }

    /// Builds the routes again after a change of access mode or secret, so an old link stops working at once.
    fn get_site_routes(self: &Arc<Self>) -> Result<Router> {
        let audience_marker = read_audience_marker(&self.directory.join(SITE_DIRECTORY));
        let mut cached_routes = self.cached_routes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = &*cached_routes
            && cached.audience_marker == audience_marker
        {
            return Ok(cached.router.clone());
        }
        let router = site::create_routes(self)?;
        *cached_routes = Some(CachedRoutes { audience_marker, router: router.clone() });
        Ok(router)
    }
}

pub fn bind_listener(address: SocketAddr) -> Result<TcpListener> {
    let listener = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}; choose another with --port"))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Serves the river until the process gets SIGINT.
pub fn serve_river(listener: TcpListener, config: &Config, clock: Clock) -> Result<()> {
    let state = Arc::new(ServerState {
        directory: config.directory.clone(),
        clock,
        theme: Theme::load(config)?,
        public_host: config.site.url.as_ref().and_then(|url| url.host_str()).map(str::to_owned),
        action_lock: tokio::sync::Mutex::default(),
        cached_routes: Mutex::default(),
    });
    // Fails now, with the cause, and not on the first request.
    drop(state.get_site_routes()?);

    // The site's data files are compressed already.
    let is_compressible = DefaultPredicate::new().and(NotForContentType::new("application/octet-stream"));
    let app = Router::new()
        .route("/healthz", get(get_health))
        .fallback(dispatch_to_site)
        .layer(middleware::map_response(add_security_headers))
        .layer(CompressionLayer::new().compress_when(is_compressible))
        .with_state(state);

    let runtime = build_runtime()?;
    let result = runtime.block_on(async {
        tokio::select! {
            result = axum::serve(tokio::net::TcpListener::from_std(listener)?, app) => result,
            result = tokio::signal::ctrl_c() => result,
        }
    });
    // Dropping the runtime would wait for a command that is still fetching. Commands are safe to interrupt.
    runtime.shutdown_background();
    Ok(result?)
}

/// It needs no token, so neither its figures nor its errors name anything.
async fn get_health(State(state): State<Arc<ServerState>>) -> Response {
    state
        .run_command(|context| {
            let Ok(report) = check_health(context) else {
                return Ok(StatusCode::INTERNAL_SERVER_ERROR.into_response());
            };
            let overdue_seconds = report.most_overdue.map_or(0, |feed| feed.seconds);
            Ok(Json(json!({ "failing": report.failing_count, "most_overdue_seconds": overdue_seconds }))
                .into_response())
        })
        .await
}

async fn dispatch_to_site(State(state): State<Arc<ServerState>>, request: Request) -> Response {
    match state.get_site_routes() {
        Ok(router) => router.oneshot(request).await.into_response(),
        // The request is unauthenticated, and the cause could name something private.
        Err(_) => create_error_response(
            StatusCode::SERVICE_UNAVAILABLE,
            "the river cannot be opened; start `riverlet serve` again to see why",
        ),
    }
}

async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in hosting::SECURITY_HEADERS {
        if let Ok(name) = name.parse::<HeaderName>() {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
    }
    response
}
