//! Posts a message to a JSON, Slack, Discord or ntfy webhook.

mod text_format;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Response, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::config::{FetchConfig, WebhookKind};
use crate::domain::html::truncate_line;
use crate::domain::message::{Message, MessageItem};
use crate::http;
use crate::util::runtime::build_runtime;

const DISCORD_SUPPRESS_EMBEDS_FLAG: u32 = 4;
const MAX_NTFY_TITLE_LENGTH: usize = 120;

/// The webhook responded with a status other than 2xx.
#[derive(Debug, thiserror::Error)]
#[error("HTTP {status}")]
pub struct HttpStatusError {
    pub status: StatusCode,
    pub retry_after_seconds: Option<f64>,
}

struct WebhookRequest {
    url: Url,
    body: Value,
}

/// Fails with [`HttpStatusError`] if the webhook rejects the message.
pub fn post_message(
    kind: WebhookKind,
    url: &str,
    message: &Message,
    settings: &FetchConfig,
    now: i64,
) -> Result<()> {
    let request = build_request(kind, Url::parse(url)?, message)?;
    let result = build_runtime()?.block_on(send_request(request, settings));
    let response = result.map_err(|error| anyhow!(http::describe_error(error)))?;
    let status = response.status();
    if !status.is_success() {
        bail!(HttpStatusError {
            status,
            retry_after_seconds: http::parse_retry_after(response.headers(), now)
        });
    }
    Ok(())
}

/// Returns the items of `message` that fit in a request to a webhook of this `kind`.
pub fn list_posted_items(kind: WebhookKind, message: &Message) -> Vec<MessageItem> {
    let format = match kind {
        WebhookKind::Json => return message.items.clone(),
        WebhookKind::Slack => text_format::SLACK,
        WebhookKind::Discord => text_format::DISCORD,
        WebhookKind::Ntfy => text_format::NTFY,
    };
    format.shorten_message(message).items
}

async fn send_request(request: WebhookRequest, settings: &FetchConfig) -> reqwest::Result<Response> {
    let client =
        http::create_client_builder(settings.contact.as_deref()).timeout(settings.timeout).build()?;
    let builder = client.post(request.url).header("content-type", "application/json");
    http::send_for_headers(builder.body(request.body.to_string())).await
}

fn build_request(kind: WebhookKind, mut url: Url, message: &Message) -> Result<WebhookRequest> {
    let body = match kind {
        WebhookKind::Json => serde_json::to_value(message)?,
        WebhookKind::Slack => json!({
            "text": text_format::SLACK.render_within_limit(message),
            "unfurl_links": false,
            "unfurl_media": false,
        }),
        WebhookKind::Discord => {
            // Without `wait`, Discord reports success before it has validated the message.
            url.query_pairs_mut().append_pair("wait", "true");
            json!({
                "content": text_format::DISCORD.render_within_limit(message),
                "allowed_mentions": { "parse": [] },
                "flags": DISCORD_SUPPRESS_EMBEDS_FLAG,
            })
        }
        WebhookKind::Ntfy => return build_ntfy_request(url, message),
    };
    Ok(WebhookRequest { url, body })
}

/// ntfy accepts JSON only at its root, so the topic moves from the URL's last segment to the body.
fn build_ntfy_request(mut url: Url, message: &Message) -> Result<WebhookRequest> {
    let path = url.path().trim_end_matches('/').to_owned();
    let (root_path, topic) =
        path.rsplit_once('/').context("the ntfy URL has no path; it must end with the topic")?;
    url.set_path(&format!("{root_path}/"));
    let mut body = json!({
        "topic": topic,
        "title": truncate_line(&message.subject, MAX_NTFY_TITLE_LENGTH),
        "message": text_format::NTFY.render_within_limit(message),
    });
    if let [MessageItem { url: Some(item_url), .. }] = message.items.as_slice() {
        body["click"] = item_url.as_str().into();
    }
    Ok(WebhookRequest { url, body })
}
