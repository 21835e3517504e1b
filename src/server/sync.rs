//! The sync endpoint: one file that devices read, and replace by compare-and-swap.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, RawQuery, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};

use super::response::{create_error_response, run_blocking};
use crate::domain::marks::MarksFile;
use crate::project::secret::Secret;
use crate::sync::{MAX_SYNC_FILE_BYTES, SyncFile};
use crate::util::atomic_file::replace_file;

const RESPONSE_HEADERS: [(HeaderName, &str); 6] = [
    // The page sends the token, and the browser never does by itself, so any origin may call.
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, PUT"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, if-match, if-none-match, *"),
    (header::ACCESS_CONTROL_EXPOSE_HEADERS, "etag"),
    (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    // A proxy that compressed the file would change its ETag.
    (header::CACHE_CONTROL, "private, no-cache, no-transform"),
];

/// Held from comparing to replacing. It is static because a change of access mode replaces the endpoint.
static WRITE_LOCK: Mutex<()> = Mutex::new(());

/// The form of the marks in a request or response.
#[derive(Clone, Copy, PartialEq)]
enum BodyFormat {
    Encrypted,
    /// `?plain`: the server encrypts and decrypts, for a page that has no WebCrypto.
    Plaintext,
}

pub struct SyncEndpoint {
    pub path: PathBuf,
    pub secret: Secret,
    pub river_id: String,
    pub token: String,
    /// True where the token opens the river anyway.
    pub allows_plaintext: bool,
}

async fn handle_request(
    State(endpoint): State<Arc<SyncEndpoint>>,
    method: Method,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let asks_for_plaintext = query.is_some_and(|query| query.split(['&', '=']).any(|name| name == "plain"));
    let format = if asks_for_plaintext { BodyFormat::Plaintext } else { BodyFormat::Encrypted };
    let response = if method == Method::OPTIONS {
        StatusCode::NO_CONTENT.into_response()
    } else if !endpoint.is_authorized(&headers) {
        create_error_response(StatusCode::UNAUTHORIZED, "open the river by its link first")
    } else if asks_for_plaintext && !endpoint.allows_plaintext {
        create_error_response(StatusCode::FORBIDDEN, "this river accepts only encrypted marks")
    } else if method == Method::PUT {
        run_blocking(move || Ok(endpoint.put_file(&headers, &body, format)?)).await
    } else {
        run_blocking(move || Ok(endpoint.get_file(&headers, format)?)).await
    };
    (RESPONSE_HEADERS, response).into_response()
}

fn compute_etag(file: &[u8]) -> String {
    format!("\"{}\"", &blake3::hash(file).to_hex()[..32])
}

impl SyncEndpoint {
    pub fn into_route<S: Clone + Send + Sync + 'static>(self) -> MethodRouter<S> {
        get(handle_request)
            .put(handle_request)
            .options(handle_request)
            .layer(DefaultBodyLimit::max(MAX_SYNC_FILE_BYTES))
            .with_state(Arc::new(self))
    }

    fn is_authorized(&self, headers: &HeaderMap) -> bool {
        let authorization = headers.get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
        // blake3 hashes are compared in constant time.
        blake3::hash(authorization) == blake3::hash(format!("Bearer {}", self.token).as_bytes())
    }

    fn decrypt_file(&self, file: &[u8]) -> Result<Vec<u8>> {
        SyncFile::parse(file)?.decrypt_marks(&self.secret)
    }

    /// A file under an earlier secret counts as absent: `rotate` has imported its marks, and devices still have them.
    fn read_stored_file(&self) -> Result<Option<Vec<u8>>> {
        match std::fs::read(&self.path) {
            Ok(file) if self.decrypt_file(&file).is_ok() => Ok(Some(file)),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(None),
        }
    }

    fn get_file(&self, headers: &HeaderMap, format: BodyFormat) -> Result<Response> {
        let Some(file) = self.read_stored_file()? else {
            return Ok(create_error_response(StatusCode::NOT_FOUND, "no device has synced yet"));
        };
        let etag = compute_etag(&file);
        if headers.get(header::IF_NONE_MATCH).is_some_and(|value| *value == etag) {
            return Ok((StatusCode::NOT_MODIFIED, [(header::ETAG, etag)]).into_response());
        }
        let body = match format {
            BodyFormat::Encrypted => file,
            BodyFormat::Plaintext => self.decrypt_file(&file)?,
        };
        Ok(([(header::ETAG, etag)], body).into_response())
    }

    fn put_file(&self, headers: &HeaderMap, body: &[u8], format: BodyFormat) -> Result<Response> {
        let file = match format {
            BodyFormat::Encrypted => body.to_vec(),
            BodyFormat::Plaintext => SyncFile::encrypt_marks(&self.secret, &self.river_id, body)?,
        };
        // Only a file that a run can read is stored.
        serde_json::from_slice::<MarksFile>(&self.decrypt_file(&file)?)?;

        let _guard = WRITE_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let meets_precondition = match self.read_stored_file()? {
            Some(stored_file) => {
                headers.get(header::IF_MATCH).is_some_and(|value| *value == compute_etag(&stored_file))
            }
            None => headers.get(header::IF_NONE_MATCH).is_some_and(|value| value == "*"),
        };
        if !meets_precondition {
            return Ok(create_error_response(
                StatusCode::PRECONDITION_FAILED,
                "another device wrote first; read it again",
            ));
        }
        replace_file(&self.path, |output| output.write_all(&file))?;
        Ok((StatusCode::NO_CONTENT, [(header::ETAG, compute_etag(&file))]).into_response())
    }
}
