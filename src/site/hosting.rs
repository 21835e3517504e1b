//! The response headers and placeholder pages that a host should serve. `serve`, `_headers` and the Caddyfile all
//! take their headers from here.

use std::fs;

use anyhow::Result;

use super::output::Output;
use crate::config::{Access, Config};
use crate::project;

/// Only a header can forbid framing. The rest of the content security policy is in the pages.
pub const SECURITY_HEADERS: [(&str, &str); 3] = [
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "SAMEORIGIN"),
];

/// The subdirectories of the home directory whose files are content-addressed.
pub const IMMUTABLE_DIRECTORIES: [&str; 3] = ["assets", "data", "images"];
pub const CACHE_IMMUTABLE: &str = "private, max-age=31536000, immutable";
pub const CACHE_REVALIDATE: &str = "no-cache";

/// Set on the manifest's response if the relative URL `sync` is an endpoint of `riverlet serve`.
pub const SYNC_HEADER: &str = "x-riverlet-sync";

/// Served in place of a directory listing or of a missing page.
pub const BLANK_PAGE: &str = "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"robots\" content=\"noindex\">\
                              <title>Nothing here</title><p>Nothing here.</p></html>\n";

const HEADERS_FILE: &str = "_headers";
/// The first line of a `_headers` file that a build may overwrite.
const GENERATED_FILE_NOTICE: &str = "# Written by Riverlet. Delete this line to keep your own changes.\n";

/// Writes the placeholder pages and `_headers` in `site/`, except where the user has provided the file.
pub(super) fn write_hosting_files(config: &Config, output: &Output) -> Result<()> {
    let site_directory = project::get_site_path(config);
    // Without these pages, some hosts list the directory or serve another page for an unknown path.
    let placeholder_names: &[&str] = match config.site.access {
        Access::Link => &["404.html", "index.html"],
        Access::Encrypted | Access::Public => &["404.html"],
    };
    for name in placeholder_names {
        if !site_directory.join(name).exists() {
            output.write_file(&output.resolve_site_path(name), BLANK_PAGE.as_bytes())?;
        }
    }

    let has_custom_headers = fs::read(site_directory.join(HEADERS_FILE))
        .is_ok_and(|content| !content.starts_with(GENERATED_FILE_NOTICE.as_bytes()));
    if has_custom_headers {
        return Ok(());
    }
    output.write_file(
        &output.resolve_site_path(HEADERS_FILE),
        format_headers_file(config.site.access).as_bytes(),
    )
}

/// Returns `_headers` for Cloudflare Pages and Netlify.
///
/// `/*` has no `Cache-Control`: these hosts join the values of overlapping rules, and revalidate by default.
fn format_headers_file(access: Access) -> String {
    let mut text = format!("{GENERATED_FILE_NOTICE}/*\n");
    for (name, value) in SECURITY_HEADERS {
        text += &format!("  {name}: {value}\n");
    }
    if access != Access::Public {
        text += "  X-Robots-Tag: noindex, nofollow\n";
    }
    // A placeholder stands for the token, since a host may serve this file to anyone.
    let home_path = if access == Access::Link { "/:river" } else { "" };
    for directory in IMMUTABLE_DIRECTORIES {
        text += &format!("{home_path}/{directory}/*\n  Cache-Control: {CACHE_IMMUTABLE}\n");
    }
    text
}
