//! Timestamps and durations. Both are whole seconds unless a name says otherwise.

use std::time::Duration;

use jiff::Timestamp;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// A larger difference between two clock readings indicates a long pause between runs, or a wrong clock.
pub const MAX_CLOCK_STEP_SECONDS: i64 = 7 * DAY;

const MAX_DURATION_SECONDS: i64 = 36_500 * DAY;

/// Converts Unix seconds to a timestamp, which displays and serialises as RFC 3339 in UTC. A value that is
/// out of range gives the epoch.
pub fn to_timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// Returns true if a task that ran at `last_run` should run again. It is due a fifth of `interval` early, so
/// that an hourly timer does not skip an hourly task. It is also due if a wrong clock put `last_run` in the
/// future.
pub fn is_due(last_run: i64, interval: i64, now: i64) -> bool {
    now - last_run >= interval - interval / 5 || last_run - now > interval
}

/// Parses a decimal number and one unit, such as `90m` or `1.5 Hours`. Case is ignored, so `1M` is a minute.
/// Returns `None` if `text` is invalid or exceeds 100 years.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let unit_start = text.find(|character: char| !character.is_ascii_digit() && character != '.')?;
    let number: f64 = text[..unit_start].parse().ok()?;
    let unit = text[unit_start..].trim().to_lowercase();
    if unit.is_empty() || !unit.chars().all(char::is_alphabetic) {
        return None;
    }
    // humantime parses only the unit, since it rejects numbers such as those in `.5h` and `0.333h`.
    let seconds = number * humantime::parse_duration(&format!("1{unit}")).ok()?.as_secs_f64();
    if seconds <= MAX_DURATION_SECONDS as f64 { Some(Duration::from_secs_f64(seconds)) } else { None }
}

/// Formats `seconds` rounded to the largest unit that it contains at least twice, such as `36h` or `3d`.
pub fn format_rounded_duration(seconds: i64) -> String {
    let (unit_seconds, suffix) = find_largest_unit(|unit_seconds| seconds >= 2 * unit_seconds);
    format!("{}{suffix}", (seconds + unit_seconds / 2) / unit_seconds)
}

/// Formats `seconds` in the largest unit that divides it, in the syntax of [`parse_duration`].
pub fn format_exact_duration(seconds: i64) -> String {
    let (unit_seconds, suffix) = find_largest_unit(|unit_seconds| seconds % unit_seconds == 0);
    format!("{}{suffix}", seconds / unit_seconds)
}

/// Returns the length and the suffix of the largest suitable unit, or else of the second.
fn find_largest_unit(is_suitable: impl Fn(i64) -> bool) -> (i64, char) {
    [(DAY, 'd'), (HOUR, 'h'), (MINUTE, 'm')]
        .into_iter()
        .find(|&(unit_seconds, _)| is_suitable(unit_seconds))
        .unwrap_or((1, 's'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_every_unit_spelling_in_any_case() {
        let units = [
            ("ms", Duration::from_millis(2)),
            ("s sec secs second seconds", Duration::from_secs(2)),
            ("m min mins minute minutes", Duration::from_mins(2)),
            ("h hr hrs hour hours", Duration::from_hours(2)),
            ("d day days", Duration::from_hours(48)),
            ("w week weeks", Duration::from_hours(14 * 24)),
        ];
        for (spellings, expected) in units {
            for unit in spellings.split(' ') {
                for text in [format!("2{unit}"), format!("2 {unit} "), format!("2{}", unit.to_uppercase())] {
                    assert_eq!(parse_duration(&text), Some(expected), "{text}");
                }
            }
        }
    }

    #[test]
    fn parses_fractions_and_limits() {
        let cases = [
            ("1.5h", 5400),
            (".5h", 1800),
            ("1.h", 3600),
            ("0.333h", 1198),
            ("0s", 0),
            ("36500d", MAX_DURATION_SECONDS),
        ];
        for (text, expected_seconds) in cases {
            assert_eq!(parse_duration(text).unwrap().as_secs().cast_signed(), expected_seconds, "{text}");
        }
    }

    #[test]
    fn rejects_invalid_durations() {
        for text in ["", "0", "5", "5 ", "h", "-1h", "1.2.3h", "1 5m", "2h30m", "1 fortnight", "36501d"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }
}
