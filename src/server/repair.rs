//! The API of the repair screen.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::json;

use super::ServerState;
use crate::commands::repair::ScrapedFeed;
use crate::domain::selectors::Selectors;
use crate::parser::scrape::SelectorError;

/// A snapshot runs no script and loads nothing, even when it is opened outside the screen's frame.
const SNAPSHOT_POLICY: &str = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

#[derive(Default, Deserialize)]
#[serde(default)]
struct RepairParameters {
    /// 0 is the newest.
    snapshot: usize,
    selectors: Selectors,
    /// The index of the clicked element in the snapshot.
    element: usize,
    field: String,
}

pub fn create_routes() -> Router<Arc<ServerState>> {
    Router::new()
        .route("/api/repair/{feed}", get(get_overview))
        .route("/api/repair/{feed}/page", get(get_snapshot))
        .route("/api/repair/{feed}/pick", post(pick_selectors))
        .route("/api/repair/{feed}/preview", post(preview_items))
}

async fn get_overview(State(state): State<Arc<ServerState>>, Path(id): Path<String>) -> Response {
    state.run_command(move |context| Ok(Json(ScrapedFeed::load(context, &id)?.get_overview()?))).await
}

async fn get_snapshot(
    State(state): State<Arc<ServerState>>,
    Path(id): Path<String>,
    Query(parameters): Query<RepairParameters>,
) -> Response {
    state
        .run_command(move |context| {
            let html = ScrapedFeed::load(context, &id)?.render_snapshot(parameters.snapshot)?;
            Ok(([(header::CONTENT_SECURITY_POLICY, SNAPSHOT_POLICY)], Html(html)))
        })
        .await
}

async fn pick_selectors(
    State(state): State<Arc<ServerState>>,
    Path(id): Path<String>,
    Json(RepairParameters { snapshot, selectors, element, field }): Json<RepairParameters>,
) -> Response {
    state
        .run_command(move |context| {
            let candidates =
                ScrapedFeed::load(context, &id)?.pick_selectors(snapshot, element, &field, &selectors)?;
            Ok(Json(json!({ "selectors": candidates })))
        })
        .await
}

async fn preview_items(
    State(state): State<Arc<ServerState>>,
    Path(id): Path<String>,
    Json(RepairParameters { snapshot, selectors, .. }): Json<RepairParameters>,
) -> Response {
    if let Err(SelectorError { field, message }) = selectors.validate_syntax() {
        return (StatusCode::BAD_REQUEST, Json(json!({ "error": message, "field": field }))).into_response();
    }
    state
        .run_command(move |context| {
            let items = ScrapedFeed::load(context, &id)?.preview_items(snapshot, &selectors)?;
            Ok(Json(json!({ "items": items })))
        })
        .await
}
