//! Downloads the sync file from WebDAV, a gist or another machine's `serve`.

use anyhow::{Result, anyhow, bail, ensure};
use reqwest::header::{AUTHORIZATION, CACHE_CONTROL};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use super::MAX_SYNC_FILE_BYTES;
use crate::config::{Config, SYNC_FILE_NAME, SyncConfig, SyncKind};
use crate::http;
use crate::project::secret::Secret;
use crate::util::runtime::build_runtime;

/// More than a sync file, because the response for a gist also has its other files and its history.
const MAX_RESPONSE_BYTES: usize = 4 * MAX_SYNC_FILE_BYTES;

/// Returns the content of the sync file, or `None` if no device has written it yet.
pub fn download_sync_file(
    config: &Config,
    sync_config: &SyncConfig,
    secret: &Secret,
) -> Result<Option<Vec<u8>>> {
    let request = create_request(config, sync_config, secret)?;
    let (status, body) = build_runtime()?
        .block_on(http::send_with_body_limit(request, MAX_RESPONSE_BYTES))
        .map_err(|error| anyhow!(http::describe_error(error)))?;

    let is_gist = sync_config.kind == SyncKind::Gist;
    if status == StatusCode::NOT_FOUND && !is_gist {
        return Ok(None);
    }
    ensure_success(status)?;
    ensure!(
        body.len() < MAX_RESPONSE_BYTES,
        "the response has at least {MAX_RESPONSE_BYTES} bytes, which is too large to be Riverlet's sync file"
    );
    let content = if is_gist { extract_gist_file(&body)? } else { body };
    // The user may have created an empty file to reserve the name.
    let is_placeholder = matches!(content.trim_ascii(), b"" | b"{}");
    Ok(if is_placeholder { None } else { Some(content) })
}

fn create_request(config: &Config, sync_config: &SyncConfig, secret: &Secret) -> Result<RequestBuilder> {
    let client = http::create_client_builder(None).timeout(config.fetch.timeout).build()?;
    let mut request = client.get(&sync_config.url).header(CACHE_CONTROL, "no-cache");
    if let Some(authorization) = &sync_config.authorization {
        request = request.header(AUTHORIZATION, authorization);
    } else if sync_config.kind == SyncKind::Serve {
        request = request.bearer_auth(secret.derive_sync_token(config.site.access)?);
    }
    Ok(request)
}

fn ensure_success(status: StatusCode) -> Result<()> {
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        bail!("HTTP {status}; check the credentials");
    }
    if status.is_redirection() {
        bail!("HTTP {status}; set `url` to the target of the redirect");
    }
    ensure!(status.is_success(), "HTTP {status}");
    Ok(())
}

/// Returns the sync file in a response of GitHub's gist API; no bytes if the gist has no such file.
fn extract_gist_file(response_body: &[u8]) -> Result<Vec<u8>> {
    let gist: Value = serde_json::from_slice(response_body).unwrap_or_default();
    ensure!(gist["files"].is_object(), "the response is not a gist");
    let file = &gist["files"][SYNC_FILE_NAME];
    ensure!(file["truncated"] != true, "GitHub truncated {SYNC_FILE_NAME} in its response");
    Ok(file["content"].as_str().unwrap_or_default().into())
}
