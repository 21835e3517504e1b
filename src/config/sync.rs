//! The `[sync]` table.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use url::Url;

use super::error::{ConfigError, ValidationError};
use super::secrets::has_credentials;
use super::table::Table;
use super::value;

/// The name of the sync file in a gist or a WebDAV directory.
pub const SYNC_FILE_NAME: &str = "riverlet-sync.json";

const MIN_GIST_ID_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SyncKind {
    Serve,
    Webdav,
    Gist,
}

const SYNC_KINDS: [(&str, SyncKind); 3] =
    [("serve", SyncKind::Serve), ("webdav", SyncKind::Webdav), ("gist", SyncKind::Gist)];

/// It does not implement `Debug`, so it cannot be logged.
pub struct SyncConfig {
    pub kind: SyncKind,
    /// The URL of the sync file, or of its gist in GitHub's API, without userinfo.
    pub url: String,
    /// False if `url` contains a secret.
    pub may_be_published: bool,
    /// The value of the `Authorization` header.
    pub authorization: Option<String>,
}

impl SyncConfig {
    /// Returns `None` if the table is absent, or if an unset variable makes its URL invalid. The commands that
    /// sync report that variable first.
    pub(super) fn parse(root: &Table<'_>) -> Result<Option<Self>, ConfigError> {
        let table = root.get_table("sync", &["url", "kind", "user", "password", "token"])?;
        if !table.is_present() {
            return Ok(None);
        }
        let url_setting = table.get_expanded_url("url")?;
        let kind = table.get_optional("kind", |field| value::parse_choice(field, &SYNC_KINDS))?;
        let mut credentials = Credentials::parse(&table)?;
        let Ok(mut url) = value::parse_http_url(&url_setting.value) else { return Ok(None) };
        credentials.take_userinfo(&mut url);
        url.set_fragment(None);

        let kind = kind.unwrap_or(if is_github_url(&url) { SyncKind::Gist } else { SyncKind::Webdav });
        // A gist id looks like a token, but grants no write access.
        let has_secret = kind != SyncKind::Gist && has_credentials(url.as_str());
        let locate_error = |error| table.locate_error("url", error);
        Ok(Some(Self {
            kind,
            authorization: credentials.into_authorization().map_err(locate_error)?,
            url: resolve_sync_url(url, kind).map_err(locate_error)?,
            may_be_published: url_setting.variables.is_empty() && !has_secret,
        }))
    }
}

struct Credentials {
    user: Option<String>,
    password: Option<String>,
    token: Option<String>,
}

impl Credentials {
    fn parse(table: &Table<'_>) -> Result<Self, ConfigError> {
        Ok(Self {
            user: parse_credential(table, "user")?,
            password: parse_credential(table, "password")?,
            token: parse_credential(table, "token")?,
        })
    }

    /// Removes the userinfo from `url`, and uses it for the user and password that the table does not set.
    fn take_userinfo(&mut self, url: &mut Url) {
        let decode_text = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if self.user.is_none() && !url.username().is_empty() {
            self.user = Some(decode_text(url.username()));
        }
        if self.password.is_none() {
            self.password = url.password().map(decode_text);
        }
        // These fail only for a URL without a host.
        let _ = url.set_username("");
        let _ = url.set_password(None);
    }

    /// Returns the value of the `Authorization` header, or `None` if there are no credentials.
    fn into_authorization(self) -> Result<Option<String>, ValidationError> {
        match self {
            Self { user: None, password: None, token: None } => Ok(None),
            Self { user: None, password: None, token: Some(token) } => Ok(Some(format!("Bearer {token}"))),
            Self { user: Some(user), password: Some(password), token: None } => {
                Ok(Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))))
            }
            _ => Err(ValidationError::new(
                "[sync] has an invalid combination of `user`, `password` and `token`",
                "give `user` and `password`, or only `token`",
            )),
        }
    }
}

fn parse_credential(table: &Table<'_>, key: &str) -> Result<Option<String>, ConfigError> {
    let Some(template) = table.get_optional(key, value::parse_string)? else { return Ok(None) };
    let expanded = table.expand_template(key, template, |value| {
        if value.contains(char::is_control) {
            return Err(ValidationError::new(
                format!("`{key}` contains a control character"),
                "put it on one line",
            ));
        }
        Ok(())
    })?;
    Ok(Some(expanded.value))
}

fn is_github_url(url: &Url) -> bool {
    matches!(url.host_str(), Some("gist.github.com" | "api.github.com"))
}

/// Returns the URL to request: the API URL for a GitHub gist, the sync file for a WebDAV directory, else `url`.
fn resolve_sync_url(url: Url, kind: SyncKind) -> Result<String, ValidationError> {
    match kind {
        SyncKind::Gist if is_github_url(&url) => {
            Ok(format!("https://api.github.com/gists/{}", find_gist_id(&url)?))
        }
        SyncKind::Webdav if url.path().ends_with('/') && url.query().is_none() => {
            Ok(format!("{url}{SYNC_FILE_NAME}"))
        }
        _ => Ok(url.into()),
    }
}

/// `url` is that of a gist's page or of its raw file.
fn find_gist_id(url: &Url) -> Result<&str, ValidationError> {
    let is_gist_id = |segment: &str| {
        segment.len() >= MIN_GIST_ID_BYTES && segment.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    url.path().split(['/', '.']).find(|segment| is_gist_id(segment)).ok_or_else(|| {
        ValidationError::new(
            "`url` contains no gist id",
            "write it like https://gist.github.com/you/0123abcd…",
        )
    })
}
