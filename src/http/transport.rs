//! The `reqwest` settings that all requests share, including those to webhooks, sync servers and models.

use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, StatusCode};

use super::log::RequestLog;

/// Returns the `User-Agent` value: the program's name and version, and `contact` for reaching its operator.
pub fn format_user_agent(contact: Option<&str>) -> String {
    let contact = contact.map(|contact| format!("; +{contact}")).unwrap_or_default();
    format!("Riverlet/{} (feed reader{contact})", env!("CARGO_PKG_VERSION"))
}

/// Returns a builder for a client that follows no redirects and uses no proxy. A proxy would hide the peer's IP
/// address from the guard.
pub fn create_client_builder(contact: Option<&str>) -> ClientBuilder {
    Client::builder().user_agent(format_user_agent(contact)).redirect(Policy::none()).no_proxy()
}

/// Sends the request and returns once the headers have arrived. The request is logged when the log is dropped.
async fn start_logged_request(builder: RequestBuilder) -> reqwest::Result<(Response, RequestLog)> {
    let (client, request) = builder.build_split();
    let request = request?;
    let mut log = RequestLog::new(&request);
    let response = client.execute(request).await?;
    log.status = Some(response.status());
    Ok((response, log))
}

/// Returns the response without reading its body.
pub async fn send_for_headers(builder: RequestBuilder) -> reqwest::Result<Response> {
    let (response, _log) = start_logged_request(builder).await?;
    Ok(response)
}

/// Returns the status and body of the response. Reading stops once the body has `max_bytes` bytes, which it can
/// exceed by less than one chunk.
pub async fn send_with_body_limit(
    builder: RequestBuilder,
    max_bytes: usize,
) -> reqwest::Result<(StatusCode, Vec<u8>)> {
    let (mut response, mut log) = start_logged_request(builder).await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await?
        && body.len() < max_bytes
    {
        body.extend_from_slice(&chunk);
    }
    log.body_bytes = Some(body.len());
    Ok((response.status(), body))
}
