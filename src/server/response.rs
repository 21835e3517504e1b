//! Turns results and errors into HTTP responses.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::commands::{CommandResult, ErrorKind};

pub fn create_error_response(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "error": message }))).into_response()
}

/// Runs `operation` on the blocking thread pool, and maps the kind of its error to a status.
pub async fn run_blocking<T: IntoResponse + Send + 'static>(
    operation: impl FnOnce() -> CommandResult<T> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(operation).await {
        Ok(Ok(value)) => value.into_response(),
        Ok(Err(error)) => {
            let status = match error.kind {
                ErrorKind::Locked => StatusCode::CONFLICT,
                ErrorKind::CorruptDatabase => StatusCode::INTERNAL_SERVER_ERROR,
                ErrorKind::InvalidInput | ErrorKind::OutputClosed | ErrorKind::Other => {
                    StatusCode::BAD_REQUEST
                }
            };
            create_error_response(status, &error.to_string())
        }
        Err(panic) => create_error_response(StatusCode::INTERNAL_SERVER_ERROR, &panic.to_string()),
    }
}
