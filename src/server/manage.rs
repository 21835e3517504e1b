//! Everything under `/TOKEN/manage/`: the screens' files and their API.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use super::actions::{Action, perform_action};
use super::response::create_error_response;
use super::{ServerState, repair};
use crate::commands::overview::get_overview;
use crate::commands::transfer::export_opml;

const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const MAX_REQUEST_BYTES: usize = 16 << 20;

pub fn create_routes(state: &Arc<ServerState>) -> Router<Arc<ServerState>> {
    Router::new()
        .route("/", get(|state| get_file(state, Path("index.html".to_owned()))))
        .route("/{*path}", get(get_file))
        .route("/api/state", get(get_state))
        .route("/api/do", post(post_action))
        .route("/api/opml", get(get_opml))
        .merge(repair::create_routes())
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(state), check_host_and_origin))
}

/// The token in the path is the credential. These checks also stop a page that knows the token, whether it
/// uses DNS rebinding or posts from another origin.
async fn check_host_and_origin(
    State(state): State<Arc<ServerState>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_known_host = url::Url::parse(&format!("http://{host}")).is_ok_and(|url| {
        url.domain()
            .is_none_or(|domain| domain == "localhost" || state.public_host.as_deref() == Some(domain))
    });
    if !is_known_host {
        let message = "feeds are managed at localhost, at an IP address, or at the host in site.url";
        return create_error_response(StatusCode::FORBIDDEN, message);
    }

    let is_allowed_origin = match headers.get(header::ORIGIN).and_then(|value| value.to_str().ok()) {
        Some(origin) => origin.split_once("://").is_some_and(|(_, origin_host)| origin_host == host),
        None => request.method() == Method::GET,
    };
    if !is_allowed_origin {
        return create_error_response(
            StatusCode::FORBIDDEN,
            "a change must come from this river's own pages",
        );
    }

    let mut response = next.run(request).await;
    let policy = HeaderValue::from_static(CONTENT_SECURITY_POLICY);
    response.headers_mut().entry(header::CONTENT_SECURITY_POLICY).or_insert(policy);
    response
}

/// `theme/…` is the theme's `static/` directory, and any other path is in its `manage/` directory.
async fn get_file(State(state): State<Arc<ServerState>>, Path(path): Path<String>) -> Response {
    let theme_path = match path.strip_prefix("theme/") {
        Some(static_path) => format!("static/{static_path}"),
        None => format!("manage/{path}"),
    };
    let Some(bytes) = state.theme.get_file(&theme_path) else {
        return create_error_response(StatusCode::NOT_FOUND, "no such file");
    };
    let content_type = mime_guess::from_path(&path).first_or_octet_stream().to_string();
    ([(header::CONTENT_TYPE, content_type)], bytes.to_vec()).into_response()
}

async fn get_state(State(state): State<Arc<ServerState>>) -> Response {
    state
        .run_command(|context| {
            let mut overview = get_overview(context)?;
            // Without `site.url` an output feed's URL is relative to `site/`, which is this server's root.
            for url in overview.feeds.iter_mut().filter_map(|feed| feed.row.mirror.as_mut()) {
                if !url.contains("://") {
                    url.insert(0, '/');
                }
            }
            Ok(Json(overview))
        })
        .await
}

async fn post_action(State(state): State<Arc<ServerState>>, Json(action): Json<Action>) -> Response {
    let _guard = state.action_lock.lock().await;
    Arc::clone(&state)
        .run_command(|context| Ok(Json(json!({ "message": perform_action(context, action)? }))))
        .await
}

async fn get_opml(State(state): State<Arc<ServerState>>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/x-opml; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"riverlet.opml\""),
    ];
    state.run_command(|context| Ok((headers, export_opml(context)?))).await
}
