//! The client of an OpenAI-compatible chat completion endpoint.

use reqwest::StatusCode;
use serde_json::Value;

use super::prompt::{Correction, build_request_body};
use crate::config::SummariesConfig;
use crate::domain::html::truncate_line;
use crate::http;

const COMPLETIONS_PATH: &str = "/chat/completions";
const MAX_RESPONSE_BYTES: usize = 1 << 20;
const MAX_ERROR_MESSAGE_LENGTH: usize = 200;

pub struct ModelClient<'a> {
    settings: &'a SummariesConfig,
    http_client: reqwest::Client,
    url: String,
}

#[derive(Debug, PartialEq)]
pub enum ModelError {
    /// A request for any other article would fail too.
    Unavailable { reason: String },
    /// This article exceeds the model's context.
    ContextTooLong,
}

impl<'a> ModelClient<'a> {
    pub fn new(settings: &'a SummariesConfig) -> reqwest::Result<Self> {
        let base_url = settings.endpoint.value.trim_end_matches('/').trim_end_matches(COMPLETIONS_PATH);
        Ok(Self {
            settings,
            http_client: http::create_client_builder(None).build()?,
            url: format!("{base_url}{COMPLETIONS_PATH}"),
        })
    }

    /// Sends one request, and returns the text of the model's response without validating it.
    pub async fn request_summary(
        &self,
        article: &str,
        correction: Option<&Correction>,
    ) -> Result<String, ModelError> {
        let mut request = self
            .http_client
            .post(&self.url)
            .header("content-type", "application/json")
            .body(build_request_body(self.settings, article, correction).to_string());
        if let Some(key) = &self.settings.key {
            request = request.bearer_auth(&key.value);
        }
        let (status, bytes) = http::send_with_body_limit(request, MAX_RESPONSE_BYTES)
            .await
            .map_err(|error| ModelError::Unavailable { reason: http::describe_error(error) })?;

        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if !status.is_success() {
            return Err(classify_error(status, &body["error"]));
        }
        match body.pointer("/choices/0/message") {
            Some(message) => Ok(message["content"].as_str().unwrap_or_default().to_owned()),
            None => {
                Err(ModelError::Unavailable { reason: "the response is not a chat completion".to_owned() })
            }
        }
    }
}

/// `error` is the `error` field of the response: an object, a string or null.
fn classify_error(status: StatusCode, error: &Value) -> ModelError {
    let message = error["message"].as_str().or(error.as_str()).unwrap_or_default();
    if status == StatusCode::PAYLOAD_TOO_LARGE || is_context_error(error, message) {
        return ModelError::ContextTooLong;
    }
    let mut reason = format!("HTTP {status}");
    // The message of an authentication error often quotes the API key.
    if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        reason = format!("{reason} {}", truncate_line(message, MAX_ERROR_MESSAGE_LENGTH));
    }
    ModelError::Unavailable { reason: reason.trim_end().to_owned() }
}

fn is_context_error(error: &Value, message: &str) -> bool {
    // llama.cpp identifies the error by its type, and OpenAI by its code.
    if error["type"] == "exceed_context_size_error" {
        return true;
    }
    match error["code"].as_str() {
        // The message text is matched only for servers that give nothing else: their code is absent, numeric
        // or the same for every invalid request.
        None | Some("invalid_request_error") => message.contains("context"),
        Some(code) => code == "context_length_exceeded",
    }
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;
    use serde_json::json;

    use super::{ModelError, classify_error};

    #[test]
    fn detects_context_errors_by_field_before_text() {
        for (error, expected) in [
            (json!({ "code": "context_length_exceeded", "message": "too many tokens" }), true),
            (json!({ "code": 400, "type": "exceed_context_size_error", "message": "too many tokens" }), true),
            (json!({ "code": 400, "message": "maximum context length is 4096" }), true),
            (json!({ "code": "invalid_request_error", "message": "maximum context length is 4096" }), true),
            (json!("the context is too small"), true),
            (json!({ "code": "model_not_found", "message": "no model is named long-context" }), false),
            (json!(null), false),
        ] {
            let is_too_long = classify_error(StatusCode::BAD_REQUEST, &error) == ModelError::ContextTooLong;
            assert_eq!(is_too_long, expected, "{error}");
        }
    }

    #[test]
    fn omits_the_message_of_an_authentication_error() {
        let error = classify_error(StatusCode::UNAUTHORIZED, &json!({ "message": "incorrect key sk-123" }));
        assert_eq!(error, ModelError::Unavailable { reason: "HTTP 401 Unauthorized".to_owned() });
    }
}
