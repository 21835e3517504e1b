//! Finds an absolute, relative or yearless date in an element, a text or a URL.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::Offset;
use regex::Regex;
use url::Url;

use super::page_index::{IndexedElement, PageIndex};
use crate::parser::date;
use crate::util::text::compile_regex;
use crate::util::time::DAY;

/// A longer text is prose, and a date in it is not the item's date.
const MAX_DATELINE_BYTES: usize = 160;

/// Every valid day and month exists in this year.
const LEAP_YEAR: i16 = 2000;

const DATE_ATTRIBUTES: [&str; 7] =
    ["datetime", "content", "data-date", "data-time", "data-timestamp", "title", "data-published"];

const DATE_KEYWORDS: &[&str] =
    &["date", "time", "published", "pubdate", "dateline", "timestamp", "age", "posted"];

/// The prefixes of the names of each unit, and its length in seconds. Months precede minutes, because `m` is a
/// prefix of both.
const TIME_UNITS: [(&str, i64); 7] = [
    ("y jahr an año 年", 365 * DAY),
    ("mo mes mês 个月 ヶ月 か月", 30 * DAY),
    ("w sem 周 週", 7 * DAY),
    ("d tag jour 天 日", DAY),
    ("h stund 小时 時間", 3600),
    ("m 分", 60),
    ("s 秒", 1),
];

/// Group 1 is the date without the time. The patterns overlap, so each one is searched separately.
static ABSOLUTE_DATE_PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let time = r"((?:t|,? (?:at )?)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[ap]m)?(?:z|[+-][0-9:]{4,5})?)?";
    [
        r"[0-9]{4} ?[-/.年년] ?[0-9]{1,2} ?[-/.月월] ?[0-9]{1,2}|[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{4}",
        r"[0-9]{1,2}(?:st|nd|rd|th|\.)?[ -]?(?:of |de )?[a-zà-ÿа-я]{3,10}\.?,?[ -]?(?:de )?[0-9]{4}",
        r"[a-zà-ÿ]{3,10}\.? ?[0-9]{1,2}(?:st|nd|rd|th)?(?:, ?| )[0-9]{4}",
    ]
    .map(|day| compile_regex(&format!("({day}){time}")))
});

/// The two groups that match are the amount and the unit.
static RELATIVE_DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let amount = "([0-9]{1,3}|an?|one|einer|einem|une?) ?([a-zñê]+)";
    compile_regex(&format!(
        r"(?:^|[^a-z0-9]){amount}\.? ago|(?:vor|il y a|hace|há) {amount}|([0-9]{{1,3}}) ?(年|个月|ヶ月|か月|周|週間|天|日|小时|時間|分钟|分|秒)前|^([0-9]{{1,2}}) ?(h|hrs?|d)$"
    ))
});

static YEARLESS_DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?:^|[·|,•] |on )([a-zà-ÿ]{3,10}\.? [0-9]{1,2}(?:st|nd|rd|th)?|[0-9]{1,2}(?:st|nd|rd|th|\.)? [a-zà-ÿа-я]{3,10})\.?(?:$|[,:] | ?[-–—·|•»]| at )",
    )
});

static URL_DATE_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"/([0-9]{4}[/-][0-9]{2}[/-][0-9]{2})[/-]"));

#[derive(Clone, Debug, PartialEq)]
pub enum PageDate {
    /// Unix seconds.
    Absolute(i64),
    SecondsAgo(i64),
    /// A day and a month, as written on the page.
    Yearless(String),
}

impl PageDate {
    /// Returns the date in an element's attributes, or else in its text, or else beside it.
    pub fn find_in_element(page: &PageIndex, index: usize) -> Option<Self> {
        let element = &page[index];
        let is_date_element =
            element.tag.contains("time") || element.has_tag(&["abbr"]) || has_date_keyword(element);
        if is_date_element && let Some(timestamp) = parse_date_attributes(element) {
            return Some(Self::Absolute(timestamp));
        }
        if let Some(date) = Self::find_in_text(&element.own_text) {
            return Some(date);
        }
        let full_text = page.get_text(index);
        if full_text != element.own_text.trim()
            && (is_date_element || full_text.len() <= 40)
            && let Some(date) = Self::find_in_text(full_text)
        {
            return Some(date);
        }
        Self::find_beside_link(element)
    }

    /// In a list whose items are lines separated by `<br>`, returns the date in the text next to `link`.
    fn find_beside_link(link: &IndexedElement) -> Option<Self> {
        if link.link_url.is_none() || !link.node.next_element_sibling()?.has_name("br") {
            return None;
        }
        let siblings = [link.node.prev_sibling(), link.node.next_sibling()].into_iter().flatten();
        siblings.filter(|node| node.is_text()).find_map(|node| Self::find_in_text(&node.text()))
    }

    /// Returns the date in `text`, or `None` if it has none or is longer than [`MAX_DATELINE_BYTES`].
    pub fn find_in_text(text: &str) -> Option<Self> {
        if !(2..=MAX_DATELINE_BYTES).contains(&text.len()) {
            return None;
        }
        let text = text.trim().to_lowercase();
        if let Some(seconds) = parse_relative_phrase(&text) {
            return Some(Self::SecondsAgo(seconds));
        }
        if !text.contains(|character: char| character.is_ascii_digit()) && !text.contains("ago") {
            return None;
        }
        if let Some(timestamp) = parse_absolute_date(&text) {
            return Some(Self::Absolute(timestamp));
        }
        if let Some(seconds) = parse_relative_date(&text) {
            return Some(Self::SecondsAgo(seconds));
        }
        let day_and_month = YEARLESS_DATE_PATTERN.captures(&text)?[1].to_owned();
        parse_with_year(&day_and_month, LEAP_YEAR)?;
        Some(Self::Yearless(day_and_month))
    }

    /// Returns the date in a path such as `/2024/05/17/title`.
    pub fn find_in_url(url: &Url) -> Option<Self> {
        date::parse(&URL_DATE_PATTERN.captures(url.path())?[1]).map(Self::Absolute)
    }

    /// Returns the timestamp of an absolute date, and `None` for the other kinds.
    pub fn get_exact_time(&self) -> Option<i64> {
        match self {
            Self::Absolute(timestamp) => Some(*timestamp),
            Self::SecondsAgo(_) | Self::Yearless(_) => None,
        }
    }

    /// Returns the timestamp of a relative or yearless date that was read at `now`, and `None` for an absolute one.
    pub fn estimate_time(&self, now: i64) -> Option<i64> {
        match self {
            Self::Absolute(_) => None,
            Self::SecondsAgo(seconds) => now.checked_sub(*seconds),
            Self::Yearless(day_and_month) => find_latest_occurrence(day_and_month, now),
        }
    }
}

pub fn has_date_keyword(element: &IndexedElement) -> bool {
    element.has_keyword(DATE_KEYWORDS)
}

fn parse_date_attributes(element: &IndexedElement) -> Option<i64> {
    DATE_ATTRIBUTES.iter().find_map(|name| {
        let value = element.get_attribute(name)?;
        // Some sites append the same date in a second format.
        date::parse(&value).or_else(|| date::parse(value.split(' ').next()?))
    })
}

fn parse_absolute_date(text: &str) -> Option<i64> {
    ABSOLUTE_DATE_PATTERNS.iter().flat_map(|pattern| pattern.captures_iter(text)).find_map(|captures| {
        date::parse(&captures[0]).or_else(|| date::parse(&captures[1].replace(['년', '월'], "-")))
    })
}

/// Returns the age in seconds for a phrase without a number, such as "yesterday".
fn parse_relative_phrase(text: &str) -> Option<i64> {
    let mut clauses = text.split([',', '·', '|', '•']).flat_map(|clause| clause.split(" at "));
    clauses.find_map(|clause| match clause.trim().trim_start_matches("posted ") {
        "just now" | "today" | "heute" | "aujourd'hui" | "hoy" | "сегодня" | "今天" => Some(0),
        "yesterday" | "gestern" | "ayer" | "вчера" | "昨天" => Some(DAY),
        "last week" => Some(7 * DAY),
        "last month" => Some(30 * DAY),
        _ => None,
    })
}

/// Returns the age in seconds for an amount and a unit, such as "3 hours ago" or "an hour ago".
fn parse_relative_date(text: &str) -> Option<i64> {
    let captures = RELATIVE_DATE_PATTERN.captures(text)?;
    let mut groups = captures.iter().skip(1).flatten().map(|group| group.as_str());
    let amount = groups.next()?.parse().unwrap_or(1);
    let unit = groups.next()?;
    let (_, unit_seconds) =
        TIME_UNITS.iter().find(|(prefixes, _)| prefixes.split(' ').any(|prefix| unit.starts_with(prefix)))?;
    Some(amount * unit_seconds)
}

fn parse_with_year(day_and_month: &str, year: i16) -> Option<i64> {
    date::parse(&format!("{day_and_month} {year}"))
}

/// Returns the latest occurrence of `day_and_month` up to one day after `now`, since the publisher's time zone
/// may be ahead.
fn find_latest_occurrence(day_and_month: &str, now: i64) -> Option<i64> {
    let tomorrow = now.checked_add(DAY)?;
    let current_year = Offset::UTC.to_datetime(Timestamp::from_second(tomorrow).ok()?).year();
    // 29 February may be four years back.
    (0..=4)
        .filter_map(|years_ago| parse_with_year(day_and_month, current_year - years_ago))
        .find(|timestamp| *timestamp <= tomorrow)
}
