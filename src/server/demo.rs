//! The demo's fictional publishers, served on loopback, and the river that subscribes to them.

use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::Result;
use axum::Router;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use regex::{Captures, Regex};

use crate::util::runtime::build_runtime;
use crate::util::time::{parse_duration, to_timestamp};

#[derive(rust_embed::Embed)]
#[folder = "demo"]
struct DemoFiles;

/// Fills the placeholders in the sample files: `@BASE@` with the server's origin, and `@AGO:2h@` and
/// `@AGO822:2h@` with a time in RFC 3339 or RFC 822 form.
#[derive(Clone)]
pub struct DemoPublishers {
    origin: String,
    now: i64,
    placeholder: Regex,
}

impl DemoPublishers {
    /// The server runs until the process ends.
    pub fn start_server(now: i64) -> Result<Self> {
        let listener = super::bind_listener((Ipv4Addr::LOCALHOST, 0).into())?;
        let publishers = Self {
            origin: format!("http://{}", listener.local_addr()?),
            now,
            placeholder: Regex::new(r"@(BASE|AGO|AGO822):?(\w*)@")?,
        };
        let handler = publishers.clone();
        let app = Router::new().fallback(async move |uri: Uri| handler.serve_file(uri.path()));
        let runtime = build_runtime()?;
        std::thread::spawn(move || {
            runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await })
        });
        Ok(publishers)
    }

    fn serve_file(&self, url_path: &str) -> Response {
        let Some(file) = DemoFiles::get(&format!("publishers{url_path}")) else {
            return StatusCode::NOT_FOUND.into_response();
        };
        ([(header::CONTENT_TYPE, file.metadata.mimetype())], self.fill_placeholders(&file.data))
            .into_response()
    }

    /// Returns a binary file unchanged.
    fn fill_placeholders(&self, bytes: &[u8]) -> Vec<u8> {
        let Ok(text) = str::from_utf8(bytes) else { return bytes.to_vec() };
        let filled = self.placeholder.replace_all(text, |captures: &Captures<'_>| {
            let age = parse_duration(&captures[2]).unwrap_or_default();
            let time = to_timestamp(self.now - age.as_secs().cast_signed());
            match &captures[1] {
                "BASE" => self.origin.clone(),
                "AGO" => time.to_string(),
                _ => time.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string(),
            }
        });
        filled.into_owned().into_bytes()
    }

    /// Writes the sample river's configuration and pages into `directory`.
    pub fn write_river_files(&self, directory: &Path) -> Result<()> {
        for embedded_path in DemoFiles::iter() {
            if let Some(relative_path) = embedded_path.strip_prefix("river/")
                && let Some(file) = DemoFiles::get(&embedded_path)
            {
                let path = directory.join(relative_path);
                std::fs::create_dir_all(path.parent().unwrap_or(directory))?;
                std::fs::write(path, self.fill_placeholders(&file.data))?;
            }
        }
        Ok(())
    }
}
