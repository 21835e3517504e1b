//! Runs the system's Chromium on one page.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;
use tokio::process::Command;
use url::Url;

use super::proxy::{ProxyPolicy, run_proxy};
use crate::parser::MAX_DOCUMENT_BYTES;
use crate::util::time::format_rounded_duration;

const PROGRAM_NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const FLAGS: &[&str] = &[
    "--headless",
    "--dump-dom",
    // Fast-forwards timers, but waits for network requests.
    "--virtual-time-budget=10000",
    "--blink-settings=imagesEnabled=false",
    // Nothing may bypass the proxy: neither loopback requests, DNS lookups, QUIC nor WebRTC.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
];

/// Returns the HTML of the page at `url` after its scripts have run, truncated to [`MAX_BYTES`].
pub async fn dump_dom(
    url: &Url,
    user_agent: &str,
    policy: ProxyPolicy,
    timeout: Duration,
) -> Result<Vec<u8>> {
    let program = find_program()?;
    let profile_directory = tempfile::tempdir()?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let mut browser = build_command(&program, profile_directory.path())
        .arg(format!("--proxy-server=http://{}", listener.local_addr()?))
        .arg(format!("--user-agent={user_agent}"))
        .arg(url.as_str())
        .spawn()
        .context("cannot start Chromium")?;

    let mut html = Vec::new();
    let mut stdout =
        browser.stdout.take().context("Chromium has no standard output")?.take(MAX_DOCUMENT_BYTES as u64);
    tokio::select! {
        result = stdout.read_to_end(&mut html) => result?,
        error = run_proxy(listener, policy) => return Err(error.into()),
        () = tokio::time::sleep(timeout) => {
            bail!("Chromium did not finish within {}", format_rounded_duration(timeout.as_secs().cast_signed()))
        }
    };
    ensure!(!html.is_empty(), "Chromium returned no HTML");
    Ok(html)
}

/// Returns the program named in the `CHROMIUM` variable or, if that is unset, the first of [`PROGRAM_NAMES`].
fn find_program() -> Result<PathBuf> {
    let path = match std::env::var("CHROMIUM") {
        Ok(name) => which::which(name).ok(),
        Err(_) => PROGRAM_NAMES.iter().find_map(|name| which::which(name).ok()),
    };
    path.context(
        "the page may need a browser to show its items: install Chromium (`apt install chromium`), or set \
         CHROMIUM to its path",
    )
}

fn build_command(program: &Path, profile_directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile_directory.display()));
    // This process created the directory, so its owner is the current user. As root, Chromium refuses to start
    // with its sandbox enabled.
    if is_owned_by_root(profile_directory) {
        command.arg("--no-sandbox");
    }
    // The browser runs untrusted scripts, so it must not inherit the secrets in the environment.
    command.env_clear().env("HOME", profile_directory);
    if let Some(search_path) = std::env::var_os("PATH") {
        command.env("PATH", search_path);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    command
}

#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|metadata| metadata.uid() == 0)
}

#[cfg(not(unix))]
fn is_owned_by_root(_path: &Path) -> bool {
    false
}
