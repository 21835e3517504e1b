//! Mounts the built site, its management screens and its sync endpoint, for one access mode and one secret.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tower_http::services::{ServeDir, ServeFile};

use super::sync::SyncEndpoint;
use super::{ServerState, manage};
use crate::config::{Access, Config};
use crate::project;
use crate::site::hosting::{CACHE_IMMUTABLE, CACHE_REVALIDATE, IMMUTABLE_DIRECTORIES, SYNC_HEADER};
use crate::site::{BLANK_PAGE, get_home_directory};
use crate::sync::get_served_sync_file_path;

/// Tells the reader that the management screens are available.
const MANAGE_HEADER: &str = "x-riverlet-manage";

struct Mount {
    access: Access,
    /// `/TOKEN/`.
    prefix: String,
}

pub fn create_routes(state: &Arc<ServerState>) -> Result<Router> {
    let config = Config::load(&state.directory)?;
    let store = project::open_store_read_only(&config)?;
    let secret = project::load_secret(&config, &store)?;
    let access = config.site.access;
    let site_path = project::get_site_path(&config);
    let prefix = format!("/{}/", secret.derive_path_token(access));
    let serve_directory =
        |path| ServeDir::new(path).not_found_service(ServeFile::new(site_path.join("404.html")));

    let mut router = Router::new().nest(&format!("{prefix}manage/"), manage::create_routes(state));
    // In `link` mode the site is in the token's directory already.
    if access != Access::Link {
        let home_path = prefix.clone();
        let home_router =
            Router::new().fallback_service(serve_directory(get_home_directory(&config, &secret)));
        router = router
            .route(prefix.trim_end_matches('/'), get(async move || Redirect::temporary(&home_path)))
            .nest_service(&prefix, home_router);
    }
    if access != Access::Public {
        let endpoint = SyncEndpoint {
            path: get_served_sync_file_path(&config.directory),
            river_id: store.get_river_id()?,
            token: secret.derive_sync_token(access)?,
            allows_plaintext: access == Access::Link,
            secret,
        };
        let sync_route = endpoint.into_route();
        router = router.route(&format!("{prefix}sync"), sync_route.clone()).route("/sync", sync_route);
    }

    let header_layer = middleware::from_fn_with_state(Arc::new(Mount { access, prefix }), add_site_headers);
    Ok(router
        .fallback_service(serve_directory(site_path.clone()))
        .layer(header_layer)
        .with_state(Arc::clone(state)))
}

/// Hides dotfiles, and adds the headers for caching and for the features that this server offers.
async fn add_site_headers(State(mount): State<Arc<Mount>>, request: Request, next: Next) -> Response {
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    if path.contains("/.") {
        return (StatusCode::NOT_FOUND, Html(BLANK_PAGE)).into_response();
    }
    let path_after_token = path.strip_prefix(&mount.prefix);
    let top_directory =
        path_after_token.unwrap_or(path.trim_start_matches('/')).split('/').next().unwrap_or_default();

    let mut response = next.run(request).await;
    let is_immutable = IMMUTABLE_DIRECTORIES.contains(&top_directory) && !response.status().is_client_error();
    let cache_control = if is_immutable { CACHE_IMMUTABLE } else { CACHE_REVALIDATE };
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static(cache_control));
    if path_after_token.is_some() {
        headers.insert(MANAGE_HEADER, HeaderValue::from_static("1"));
    }
    if mount.access != Access::Public {
        headers.insert(SYNC_HEADER, HeaderValue::from_static("1"));
    }
    response
}
