//! Parses dates and durations in the formats that publishers use. An ambiguous date is rejected.

use jiff::civil::Date;
use jiff::tz::Offset;

use crate::util::time::DAY;

const MAX_DATE_BYTES: usize = 120;

/// A duration of 1,000 hours or more is taken to be an error.
const MAX_DURATION_SECONDS: f64 = 3_600_000.0;

/// The names of each month. A prefix of three bytes or more also matches, if it is unique to one month.
const MONTHS: [&str; 12] = [
    "january januar januari jänner janvier enero gennaio janeiro января январь มค",
    "february februar februari février fevrier febrero febbraio fevereiro февраля февраль กพ",
    "march märz maerz mrz mär maart mrt mars marts marzo março марта มีค",
    "april avril abril aprile апреля апрель เมย",
    "may mai mei maj mayo maggio maio мая май พค",
    "june juni juin junio giugno junho июня июнь มิย",
    "july juli juillet julio luglio julho июля июль กค",
    "august augustus augusti août aout agosto августа สค",
    "september septembre septiembre settembre setembro сентября сентябрь กย",
    "october oktober octobre octubre ottobre outubro октября октябрь ตค",
    "november novembre noviembre novembro ноября ноябрь พย",
    "december dezember décembre decembre diciembre dicembre dezembro декабря декабрь ธค",
];

/// Abbreviations and their UTC offsets in minutes. `CST` is American, as in RFC 822. `IST` is omitted
/// because it has three meanings.
#[rustfmt::skip]
const TIME_ZONES: &[(&str, i64)] = &[
    ("z ut utc gmt wet", 0), ("bst west cet met mez wat", 60), ("cest mest mesz eet sast", 120),
    ("eest msk eat trt", 180), ("msd", 240), ("pkt", 300), ("ict wib", 420), ("hkt sgt awst pht", 480),
    ("jst kst", 540), ("acst", 570), ("aest", 600), ("acdt", 630), ("aedt", 660), ("nzst", 720),
    ("nzdt", 780), ("ndt", -150), ("adt brt art", -180), ("nst", -210), ("edt", -240), ("est cdt", -300),
    ("cst mdt", -360), ("mst pdt", -420), ("pst akdt", -480), ("akst", -540), ("hst", -600),
];

/// Words that are ignored between the parts of a date.
const IGNORED_WORDS: &[&str] =
    &["gmt", "utc", "t", "st", "nd", "rd", "th", "of", "at", "de", "um", "à", "г", "в", "年", "月", "日"];

#[derive(Clone, Copy)]
enum Meridiem {
    Am,
    Pm,
}

/// A date's text, split around the time of day.
struct DateTimeParts<'a> {
    date: &'a str,
    time: &'a str,
    /// Any of AM or PM, the time zone and the year.
    suffix: &'a str,
}

/// The result of searching a date for a month name.
enum MonthName {
    Found(i8),
    Absent,
    /// The date has a word that is not a month, a leading weekday or one of [`IGNORED_WORDS`].
    Unrecognized,
}

/// Returns Unix time in seconds. A time with no zone is taken as UTC, and the weekday is ignored.
pub fn parse(text: &str) -> Option<i64> {
    let text = text.trim();
    if text.len() > MAX_DATE_BYTES {
        return None;
    }
    let text = text.to_lowercase().replace(char::is_whitespace, " ");
    let seconds = match (text.parse::<i64>(), text.len()) {
        (Ok(seconds), 10) if seconds < 2_000_000_000 => seconds,
        (Ok(milliseconds), 13) => milliseconds / 1000,
        _ => parse_date_time(&text)?,
    };
    // Many programs print a missing date as the Unix epoch, in their own time zone.
    if seconds.abs() < DAY { None } else { Some(seconds) }
}

/// Returns seconds, from `3723`, `62:03`, `1:02:03.5`, `1h 2m 3s` or `PT1H2M3S`. Returns `None` outside
/// the range from 1 to [`MAX_DURATION_SECONDS`].
pub fn parse_duration(text: &str) -> Option<u64> {
    let text = text.trim();
    let seconds = text
        .split(':')
        .try_fold(0.0, |sum, part| Some(sum * 60.0 + part.trim().parse::<f64>().ok()?))
        .or_else(|| Some(text.parse::<jiff::SignedDuration>().ok()?.as_secs_f64()))?;
    if (1.0..MAX_DURATION_SECONDS).contains(&seconds) { Some(seconds as u64) } else { None }
}

/// Returns Unix time in seconds. `text` is in lower case.
fn parse_date_time(text: &str) -> Option<i64> {
    let Some(DateTimeParts { date, time, suffix }) = split_at_time(text) else {
        return parse_calendar_date(text.trim_end_matches('z'), None);
    };
    // Remove a comment, as in `+0100 (CET)`.
    let suffix = suffix.split_once('(').map_or(suffix, |(before_comment, _)| before_comment);
    let mut year = None;
    let mut meridiem = None;
    let mut zone = String::new();
    for word in suffix.split([' ', ',']) {
        match word {
            "am" | "a.m." => meridiem = Some(Meridiem::Am),
            "pm" | "p.m." => meridiem = Some(Meridiem::Pm),
            "uhr" => {}
            _ if word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit()) => year = Some(word),
            _ => zone.push_str(word),
        }
    }
    Some(parse_calendar_date(date, year)? + parse_time(time, meridiem)? - parse_offset_minutes(&zone)? * 60)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Returns `None` if `text` has no time of day.
fn split_at_time(text: &str) -> Option<DateTimeParts<'_>> {
    let time_start = match text.find(':') {
        Some(colon_index) => text[..colon_index].trim_end_matches(is_digit).len(),
        // `20181203t130347z`
        None if text.get(8..9) == Some("t") && text.starts_with(is_digit) => 9,
        // `03 apr 02 1500 gmt`
        None => {
            let (date, time) = text.rsplit_once(' ')?.0.rsplit_once(' ')?;
            if time.len() != 4 || date.split(' ').filter(|word| !word.ends_with(',')).count() != 3 {
                return None;
            }
            date.len() + 1
        }
    };
    let (date, remainder) = text.split_at(time_start);
    // In `2018-12-03+01:00` the colon belongs to the offset.
    if date.ends_with('+') {
        return Some(DateTimeParts { date, time: "0:00", suffix: &text[time_start - 1..] });
    }
    let suffix = remainder.trim_start_matches(|character| matches!(character, '0'..='9' | ':' | '.'));
    Some(DateTimeParts { date, time: &remainder[..remainder.len() - suffix.len()], suffix })
}

/// Returns seconds since midnight. Fractions of a second are dropped.
fn parse_time(time: &str, meridiem: Option<Meridiem>) -> Option<i64> {
    let time = time.split('.').next()?;
    let fields: Vec<&str> = if time.contains(':') {
        time.split(':').collect()
    } else if matches!(time.len(), 4 | 6) {
        (0..time.len()).step_by(2).map(|offset| &time[offset..offset + 2]).collect()
    } else {
        return None;
    };
    let parse_field = |index: usize| fields.get(index).map_or(Some(0), |field| parse_small_number(field));
    let hour = match (parse_field(0)?, meridiem) {
        (hour @ 0..=12, Some(Meridiem::Am)) => hour % 12,
        (hour @ 0..=12, Some(Meridiem::Pm)) => hour % 12 + 12,
        (hour, _) => hour,
    };
    let minute = parse_field(1)?;
    let second = parse_field(2)?;
    let seconds = hour * 3600 + minute * 60 + second.min(59);
    if seconds <= DAY && minute < 60 && second <= 60 { Some(seconds) } else { None }
}

/// Parses a number from 0 to 255.
fn parse_small_number(digits: &str) -> Option<i64> {
    digits.parse::<u8>().ok().map(i64::from)
}

/// Returns the UTC offset of `zone` in minutes; 0 if `zone` is empty.
fn parse_offset_minutes(zone: &str) -> Option<i64> {
    if zone.is_empty() {
        return Some(0);
    }
    // A numeric offset takes precedence over an abbreviation before or after it.
    let Some(sign_index) = zone.find(['+', '-']) else {
        let (_, minutes) = TIME_ZONES.iter().find(|(names, _)| names.split(' ').any(|name| name == zone))?;
        return Some(*minutes);
    };
    let number = zone[sign_index + 1..].split(|character| !is_digit(character) && character != ':').next()?;
    let (hours, minutes) = match number.split_once(':') {
        Some(fields) => fields,
        None if number.len() > 2 => number.split_at(number.len() - 2),
        None => (number, "0"),
    };
    let hours = parse_small_number(hours)?;
    let minutes = parse_small_number(minutes)?;
    let sign = if zone[sign_index..].starts_with('-') { -1 } else { 1 };
    if hours <= 14 && minutes < 60 { Some(sign * (hours * 60 + minutes)) } else { None }
}

/// Returns the Unix time of midnight UTC on the date in `text`. `trailing_year` is a year that followed
/// the time of day.
fn parse_calendar_date(text: &str, trailing_year: Option<&str>) -> Option<i64> {
    // Remove the weekday first: Spanish abbreviates both Tuesday and March as `mar`.
    let text = match text.split_once(',') {
        Some((weekday, remainder)) if !weekday.contains(is_digit) => remainder,
        _ => text,
    };
    let mut numbers: Vec<&str> =
        text.split(|character| !is_digit(character)).filter(|digits| !digits.is_empty()).collect();
    numbers.extend(trailing_year);
    let parse_number = |digits: &str| digits.parse::<i8>().ok();
    let (year, month, day) = match (find_month_name(text), numbers.as_slice()) {
        (MonthName::Found(month), &[year, day]) if year.len() == 4 => (year, month, parse_number(day)?),
        (MonthName::Found(month), &[day, year]) => (year, month, parse_number(day)?),
        (MonthName::Absent, &[digits]) if digits.len() == 8 => {
            (&digits[..4], parse_number(&digits[4..6])?, parse_number(&digits[6..])?)
        }
        (MonthName::Absent, &[year, month, day]) if year.len() == 4 => {
            (year, parse_number(month)?, parse_number(day)?)
        }
        (MonthName::Absent, &[first, second, year]) if year.len() == 4 => {
            match (parse_number(first)?, parse_number(second)?) {
                (day, month) if day > 12 || day == month || text.contains('.') => (year, month, day),
                (month, day) if day > 12 => (year, month, day),
                _ => return None,
            }
        }
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year @ 0..70) => year + 2000,
        (2, year) => year + 1900,
        (4, year @ 1800..2200) => year,
        _ => return None,
    };
    let midnight = Date::new(year, month, day).ok()?.at(0, 0, 0, 0);
    Some(Offset::UTC.to_timestamp(midnight).ok()?.as_second())
}

fn find_month_name(text: &str) -> MonthName {
    let is_separator = |character: char| {
        character.is_whitespace()
            || (character.is_ascii() && !character.is_ascii_alphabetic() && character != '.')
    };
    let mut result = MonthName::Absent;
    for (index, word) in text.trim_start().split(is_separator).enumerate() {
        let word = word.replace('.', "");
        if word.is_empty() || IGNORED_WORDS.contains(&word.as_str()) {
            continue;
        }
        match parse_month(&word) {
            Some(month) => result = MonthName::Found(month),
            // A weekday with no comma after it.
            None if index == 0 => {}
            None => return MonthName::Unrecognized,
        }
    }
    result
}

/// Returns the number, from 1, of the only month that has a name starting with `prefix`.
fn parse_month(prefix: &str) -> Option<i8> {
    if prefix.len() < 3 {
        return None;
    }
    // `contains` is a fast test that excludes most months.
    let mut matches = (1..)
        .zip(MONTHS)
        .filter(|(_, names)| names.contains(prefix) && names.split(' ').any(|name| name.starts_with(prefix)));
    match (matches.next(), matches.next()) {
        (Some((month, _)), None) => Some(month),
        _ => None,
    }
}
