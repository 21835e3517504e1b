//! Small text helpers.

/// Returns `count` and `noun` with a regular plural, such as `1 feed` or `2 feeds`.
pub fn format_count(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Compiles a constant pattern. Panics if `pattern` is invalid.
pub fn compile_regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is a constant")
}

/// Returns a size in decimal units, such as `1.50 MB`.
pub fn format_byte_count(byte_count: u64) -> String {
    indicatif::DecimalBytes(byte_count).to_string()
}
