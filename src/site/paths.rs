//! The paths of the site's files, relative to the home directory, which is the directory of the front page.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::data_file;

pub const MANIFEST_FILE: &str = "manifest.json";
pub const FRONT_PAGE_FILE: &str = "index.html";
pub const DAY_LIST_FILE: &str = "days.html";
pub const FEED_LIST_FILE: &str = "feeds.html";
pub const RULES_FILE: &str = "rules.html";
/// The start of the name of a file that is still being written.
pub const TEMPORARY_FILE_PREFIX: &str = ".riverlet-tmp-";

const PAGE_DIRECTORIES: [&str; 3] = ["day/", "feed/", "page/"];
/// In hexadecimal digits.
const TOKEN_LENGTH: usize = 32;
const CONTENT_HASH_LENGTH: usize = 16;
const ESCAPED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Percent-encodes `name` for use as one segment of a URL's path.
pub fn encode_path_segment(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED_CHARACTERS).to_string()
}

pub fn format_feed_page_path(feed_id: &str) -> String {
    format!("feed/{feed_id}.html")
}

/// Returns the relative URL of a feed's page.
pub fn format_feed_page_url(feed_id: &str) -> String {
    format_feed_page_path(&encode_path_segment(feed_id))
}

/// Returns the last segment of `path`. Error messages show only this, since the others may contain a token.
pub fn get_file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns true if `name` has the form of the token of a river or of an output feed.
pub fn is_token(name: &str) -> bool {
    is_hexadecimal(name, TOKEN_LENGTH)
}

/// Returns true for a data file, an asset or an image, whose paths contain a hash of the content.
pub fn is_content_addressed(path: &str) -> bool {
    is_data_file_or_asset(path) || has_hash_between(path, "images/", '.')
}

/// Returns true for the kinds of content-addressed file that every build has.
pub fn is_data_file_or_asset(path: &str) -> bool {
    data_file::parse_path_hash(path).is_some() || has_hash_between(path, "assets/", '/')
}

fn has_hash_between(path: &str, prefix: &str, terminator: char) -> bool {
    path.strip_prefix(prefix)
        .and_then(|rest| rest.split_once(terminator))
        .is_some_and(|(hash, _)| is_hexadecimal(hash, CONTENT_HASH_LENGTH))
}

/// Returns true if a build can write an HTML page at `path`, other than the front page.
pub fn has_page_name(path: &str) -> bool {
    [DAY_LIST_FILE, FEED_LIST_FILE, RULES_FILE].contains(&path)
        || (path.ends_with(".html") && PAGE_DIRECTORIES.iter().any(|directory| path.starts_with(directory)))
}

/// Returns true for `day/DATE.html` and `day/DATE-NUMBER.html`.
pub fn is_day_page(path: &str) -> bool {
    let Some(stem) = path.strip_prefix("day/").and_then(|name| name.strip_suffix(".html")) else {
        return false;
    };
    stem.split('-').count() >= 3 && stem.split('-').all(|number| number.parse::<u32>().is_ok())
}

/// Returns true for a path below `site/feeds/`.
pub fn is_output_feed_file(path: &str) -> bool {
    path.trim_start_matches("../").starts_with("feeds/")
}

pub fn is_temporary_file(path: &str) -> bool {
    path.contains(TEMPORARY_FILE_PREFIX)
}

fn is_hexadecimal(text: &str, expected_length: usize) -> bool {
    text.len() == expected_length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
