//! The errors of a request, and their classification as feed statuses.

use std::error::Error;
use std::io;

use reqwest::StatusCode;

use super::guard::PrivateAddressError;
use super::rate_limiter::Deferral;
use crate::domain::feed_state::{FeedStatus, FetchFailure};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchError {
    /// The request was not sent.
    #[error("the request was deferred by the host's rate limit or by `fetch.budget`; try again later")]
    Deferred(Deferral),
    #[error("{}", .0.message)]
    Failed(FetchFailure),
}

impl From<Deferral> for FetchError {
    fn from(deferral: Deferral) -> Self {
        Self::Deferred(deferral)
    }
}

impl FetchError {
    /// `http_status` is `None` if no response was received.
    pub(super) fn new(
        status: FeedStatus,
        http_status: Option<StatusCode>,
        message: impl Into<String>,
    ) -> Self {
        Self::Failed(FetchFailure {
            status,
            http_status: http_status.map(|code| code.as_u16()),
            message: message.into(),
            retry_at: None,
        })
    }

    /// Converts an unsuccessful status. `retry_at` is the time until which the host has blocked requests.
    pub(super) fn from_http_status(http_status: StatusCode, retry_at: Option<i64>) -> Self {
        let status = if http_status == StatusCode::GONE {
            FeedStatus::Gone
        } else if http_status == StatusCode::TOO_MANY_REQUESTS || retry_at.is_some() {
            FeedStatus::Limited
        } else {
            FeedStatus::Failing
        };
        Self::Failed(FetchFailure {
            status,
            http_status: Some(http_status.as_u16()),
            message: format!("HTTP {http_status}"),
            retry_at,
        })
    }

    /// Converts an error in sending a request or, if `http_status` is set, in reading its response body.
    pub(super) fn from_transport_error(error: reqwest::Error, http_status: Option<StatusCode>) -> Self {
        let status = if iter_causes(&error).any(|cause| cause.is::<PrivateAddressError>()) {
            FeedStatus::Failing
        } else if http_status.is_some() && error.is_decode() && !is_interrupted_transfer(&error) {
            FeedStatus::Broken
        } else {
            FeedStatus::Unreachable
        };
        Self::new(status, http_status, describe_error(error))
    }
}

/// Returns `error` and its sources, outermost first.
fn iter_causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |&cause| cause.source())
}

/// Returns true if the connection failed during the body, or the body ended before its compressed stream did.
fn is_interrupted_transfer(error: &reqwest::Error) -> bool {
    iter_causes(error).any(|cause| {
        let io_kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        cause.is::<hyper::Error>() || io_kind == Some(io::ErrorKind::UnexpectedEof)
    })
}

/// Returns the message of the innermost cause, which is the most specific one. It does not contain the URL.
pub fn describe_error(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "the request timed out".to_owned();
    }
    anyhow::Error::from(error.without_url()).root_cause().to_string()
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;
    use crate::http::transport::create_client_builder;

    /// Returns the feed status for a server that sends `raw_response` and closes the connection.
    async fn classify_response(raw_response: &'static [u8]) -> FeedStatus {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(async move {
            let (mut connection, _) = listener.accept().await.unwrap();
            let mut request = Vec::new();
            while !request.ends_with(b"\r\n\r\n") {
                request.push(connection.read_u8().await.unwrap());
            }
            connection.write_all(raw_response).await.unwrap();
        });
        let error = match create_client_builder(None).build().unwrap().get(url).send().await {
            Ok(response) => {
                let status = response.status();
                FetchError::from_transport_error(response.bytes().await.unwrap_err(), Some(status))
            }
            Err(error) => FetchError::from_transport_error(error, None),
        };
        let FetchError::Failed(failure) = error else { panic!("the request was deferred") };
        failure.status
    }

    #[tokio::test]
    async fn a_corrupt_gzip_body_is_broken() {
        let response = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nthis is not a gzip stream";
        assert_eq!(classify_response(response).await, FeedStatus::Broken);
    }

    #[tokio::test]
    async fn a_truncated_body_is_unreachable() {
        let response = b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n<rss>";
        assert_eq!(classify_response(response).await, FeedStatus::Unreachable);
    }

    #[tokio::test]
    async fn a_protocol_error_during_a_compressed_body_is_unreachable() {
        let response = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n\x1f\x8b\r\nzz\r\n";
        assert_eq!(classify_response(response).await, FeedStatus::Unreachable);
    }

    #[tokio::test]
    async fn a_connection_closed_without_a_response_is_unreachable() {
        assert_eq!(classify_response(b"").await, FeedStatus::Unreachable);
    }
}
