//! Generates the units, scripts and Caddyfile of `init --systemd`.

use std::env;
use std::path::Path;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use url::Url;

use super::plan::{DeploymentPlan, GeneratedFile};
use crate::config::{Config, ConfigError};
use crate::site::hosting::{
    CACHE_IMMUTABLE, CACHE_REVALIDATE, IMMUTABLE_DIRECTORIES, SECURITY_HEADERS, SYNC_HEADER,
};
use crate::util::process::capture_output;

/// Not the default port of `serve`, which must stay free for `repair`.
const SYNC_PORT: &str = "8788";
const DEFAULT_SITE_URL: &str = "http://localhost:8080/";

/// The services run as this user if `init` is run by root.
const SYSTEM_USER: &str = "riverlet";
const BACKUP_HOOK_FILE: &str = "copy-backup";

struct Template {
    file_name: &'static str,
    source: &'static str,
}

macro_rules! include_templates {
    ($($name:literal),*) => {
        &[$(Template { file_name: $name, source: include_str!(concat!("templates/", $name)) }),*]
    };
}

const TEMPLATES: &[Template] = include_templates!(
    "riverlet.service",
    "riverlet.timer",
    "riverlet-backup.service",
    "riverlet-backup.timer",
    "riverlet-serve.service",
    "backup",
    "copy-backup",
    "Caddyfile"
);

const INSTRUCTIONS: [&str; 5] = [
    "Then, as root in that directory:",
    "  cp deploy/*.service deploy/*.timer /etc/systemd/system/ && systemctl daemon-reload",
    "  systemctl enable --now riverlet.timer riverlet-backup.timer riverlet-serve.service",
    "  cp deploy/Caddyfile /etc/caddy/river.caddy    # and add `import river.caddy` to /etc/caddy/Caddyfile",
    "Edit deploy/copy-backup to copy backups to another machine, and keep a copy of .env.",
];

/// Returns the files of `deploy/`. Fails if a path has a character that they cannot contain.
pub fn plan_deployment(config: &Config) -> Result<DeploymentPlan> {
    let directory = config.directory.canonicalize()?;
    let mut warnings = Vec::new();

    let mut user = capture_output(&directory, "id", &["-un"])?;
    if user == "root" {
        user = SYSTEM_USER.to_owned();
        warnings.push(format!(
            "the services do not run as root: run `useradd --system --create-home {user}`, and `chown -R {user}` \
             on the river's directory"
        ));
    }
    let site_url = match &config.site.url {
        Some(url) => url.clone(),
        None => {
            warnings.push(format!(
                "Caddy will serve only {DEFAULT_SITE_URL}; set `url` under [site], and run \
                 `riverlet init --systemd --force`"
            ));
            Url::parse(DEFAULT_SITE_URL)?
        }
    };
    if let Some(inaccessible) = directory.ancestors().find(|ancestor| !is_accessible_to_caddy(ancestor)) {
        warnings.push(format!(
            "Caddy cannot enter {}; move the river to a directory such as /srv/river",
            inaccessible.display()
        ));
    }

    Ok(DeploymentPlan {
        files: generate_files(&directory, &user, &site_url)?,
        warnings,
        instructions: INSTRUCTIONS.into(),
    })
}

fn generate_files(directory: &Path, user: &str, site_url: &Url) -> Result<Vec<GeneratedFile>> {
    let executable = env::current_exe()?;
    let decoded_url_path = percent_decode_str(site_url.path()).decode_utf8_lossy();
    let url_path = validate_path(Path::new(&*decoded_url_path))?;
    let slash_redirect = match url_path.trim_end_matches('/') {
        "" => String::new(),
        path_without_slash => format!("\n\tredir \"{path_without_slash}\" \"{}\"", site_url.path()),
    };
    let is_loopback = matches!(site_url.host_str(), Some("localhost" | "127.0.0.1"));

    // The first two values contain placeholders themselves.
    let placeholders = [
        ("SANDBOX", include_str!("templates/sandbox").trim_end()),
        ("PROTECT_HOME", include_str!("templates/protect-home").trim_end()),
        ("DIRECTORY", validate_path(directory)?),
        ("EXECUTABLE", validate_path(&executable)?),
        ("USER", user),
        ("SYNC_PORT", SYNC_PORT),
        ("ORIGIN", &site_url.origin().ascii_serialization()),
        ("BIND", if is_loopback { "\n\tbind 127.0.0.1" } else { "" }),
        ("URL_PATH", url_path),
        ("REDIRECT", &slash_redirect),
        ("SECURITY_HEADERS", &format_security_headers(site_url)),
        ("IMMUTABLE_DIRECTORIES", &IMMUTABLE_DIRECTORIES.join("|")),
        ("CACHE_IMMUTABLE", CACHE_IMMUTABLE),
        ("CACHE_REVALIDATE", CACHE_REVALIDATE),
        ("SYNC_HEADER", SYNC_HEADER),
    ];
    let mut files = Vec::new();
    for Template { file_name, source } in TEMPLATES {
        let mut file = GeneratedFile::from_template(format!("deploy/{file_name}"), source, &placeholders);
        file.is_user_editable = *file_name == BACKUP_HOOK_FILE;
        files.push(file);
    }
    Ok(files)
}

/// Returns the lines of a Caddyfile `header` block.
fn format_security_headers(site_url: &Url) -> String {
    let mut headers = SECURITY_HEADERS.to_vec();
    if site_url.scheme() == "https" {
        headers.push(("Strict-Transport-Security", "max-age=31536000"));
    }
    let lines: Vec<String> = headers.iter().map(|(name, value)| format!("{name} \"{value}\"")).collect();
    lines.join("\n\t\t")
}

/// Returns `path` if it needs no escaping. Units and Caddyfiles interpret quotes, `%`, `$`, braces and colons,
/// each in its own way.
fn validate_path(path: &Path) -> Result<&str, ConfigError> {
    match path.to_str() {
        Some(text)
            if text.chars().all(|character| character.is_alphanumeric() || " /._-+~".contains(character)) =>
        {
            Ok(text)
        }
        _ => Err(ConfigError::new(
            format!("{} cannot be written into a unit or a Caddyfile", path.display()),
            "use a path of letters, digits, spaces and . _ - + ~",
        )),
    }
}

/// Returns true if the user `caddy` has search permission on `directory`, as another user or through a group.
#[cfg(unix)]
fn is_accessible_to_caddy(directory: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    const GROUP_EXECUTE: u32 = 0o010;
    const OTHER_EXECUTE: u32 = 0o001;

    let Ok(metadata) = directory.metadata() else { return false };
    let is_caddy_in_group = || {
        capture_output(directory, "id", &["-G", "caddy"]).is_ok_and(|group_ids| {
            group_ids.split(' ').any(|group_id| group_id.parse() == Ok(metadata.gid()))
        })
    };
    metadata.mode() & OTHER_EXECUTE != 0 || (metadata.mode() & GROUP_EXECUTE != 0 && is_caddy_in_group())
}

#[cfg(not(unix))]
fn is_accessible_to_caddy(_directory: &Path) -> bool {
    true
}
