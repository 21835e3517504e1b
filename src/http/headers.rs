//! Parses the response headers about time, caching and rate limits. `now` is a Unix time in seconds.

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;

/// A rate limit reset value above this is a Unix time, and not a delay.
const MIN_RESET_TIMESTAMP: f64 = 1e9;
const RATE_LIMIT_PREFIXES: [&str; 3] = ["x-ratelimit", "ratelimit", "x-rate-limit"];

/// Returns a header's value decoded as Latin-1, so that [`encode_latin1`] restores its exact bytes.
pub fn get_header_text(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(headers.get(name)?.as_bytes().iter().copied().map(char::from).collect())
}

/// Omits the characters above U+00FF.
pub(super) fn encode_latin1(text: &str) -> Vec<u8> {
    text.chars().filter_map(|character| u8::try_from(character).ok()).collect()
}

/// Returns the `Retry-After` delay in seconds.
pub fn parse_retry_after(headers: &HeaderMap, now: i64) -> Option<f64> {
    let text = get_header_text(headers, "retry-after")?;
    if let Some(seconds) = parse_non_negative_number(&text) {
        return Some(seconds);
    }
    Some(compute_seconds_until(parse_http_date(&text)? as f64, headers, now))
}

/// Returns the `Date` header as a Unix time.
pub fn parse_server_time(headers: &HeaderMap) -> Option<i64> {
    parse_http_date(&get_header_text(headers, "date")?)
}

/// Returns the `max-age` of `Cache-Control` in seconds.
pub fn parse_max_age(headers: &HeaderMap) -> Option<i64> {
    let directives = get_header_text(headers, "cache-control")?.to_ascii_lowercase();
    let seconds = directives.split(',').find_map(|directive| {
        parse_non_negative_number(directive.trim().strip_prefix("max-age=")?.trim_matches('"'))
    })?;
    Some(seconds as i64)
}

/// Returns the seconds until the request quota resets. The header holds a delay, or a Unix time in seconds or
/// milliseconds.
pub(super) fn parse_quota_reset(headers: &HeaderMap, now: i64) -> Option<f64> {
    let value = parse_rate_limit_header(headers, "reset")?;
    if value > MIN_RESET_TIMESTAMP * 1000.0 {
        Some(compute_seconds_until(value / 1000.0, headers, now))
    } else if value > MIN_RESET_TIMESTAMP {
        Some(compute_seconds_until(value, headers, now))
    } else {
        Some(value)
    }
}

pub(super) fn is_quota_exhausted(headers: &HeaderMap) -> bool {
    parse_rate_limit_header(headers, "remaining").is_some_and(|remaining| remaining < 1.0)
}

fn parse_rate_limit_header(headers: &HeaderMap, suffix: &str) -> Option<f64> {
    RATE_LIMIT_PREFIXES.iter().find_map(|prefix| {
        parse_non_negative_number(&get_header_text(headers, &format!("{prefix}-{suffix}"))?)
    })
}

/// Returns the seconds until `time` by the local clock or, if `time` has passed there, by the server's clock.
fn compute_seconds_until(time: f64, headers: &HeaderMap, now: i64) -> f64 {
    let local_seconds = time - now as f64;
    if local_seconds > 0.0 {
        return local_seconds;
    }
    let server_now = parse_server_time(headers).unwrap_or(now);
    (time - server_now as f64).max(0.0)
}

fn parse_non_negative_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

/// Returns a Unix time. Also accepts an RFC 2822 date, even with a wrong weekday.
fn parse_http_date(text: &str) -> Option<i64> {
    if let Ok(time) = httpdate::parse_http_date(text)
        && let Ok(timestamp) = Timestamp::try_from(time)
    {
        return Some(timestamp.as_second());
    }
    let timestamp = DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text.trim()).ok()?;
    Some(timestamp.as_second())
}
