//! Text forms that several commands print.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use crate::commands::item_view::ItemView;
use crate::domain::feed::FetchRecord;
use crate::util::text::format_byte_count;
use crate::util::time::format_rounded_duration;

const COLUMN_GAP: usize = 2;

/// Returns one line for each row, with each column padded to its widest cell.
pub fn format_table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> Vec<String> {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let mut lines = Vec::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += cell;
            line += &" ".repeat(width - cell.width() + COLUMN_GAP);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

/// Returns `3h ago`, `now` or `in 40m`.
pub fn format_relative_time(time: i64, now: i64) -> String {
    match time - now {
        -59..=0 => "now".to_owned(),
        seconds @ 1.. => format!("in {}", format_rounded_duration(seconds)),
        seconds => format!("{} ago", format_rounded_duration(-seconds)),
    }
}

pub fn format_local_time(time: Timestamp, timezone: &TimeZone) -> String {
    time.to_zoned_datetime(timezone.clone()).strftime("%F %R").to_string()
}

/// Returns the cells for the status, the size, the item counts and the message.
pub fn format_fetch_record(record: &FetchRecord) -> [String; 4] {
    let mut item_counts = format!("{} new", record.new_count);
    if record.updated_count > 0 {
        item_counts += &format!(", {} updated", record.updated_count);
    }
    [
        record.status.map_or("no response".to_owned(), |status| status.to_string()),
        format_byte_count(record.byte_count as u64),
        item_counts,
        record.message.clone().unwrap_or_default(),
    ]
}

/// Returns the title, followed by indented lines for the item's attributes, its summary and its URL.
pub fn format_item(item: &ItemView, timezone: &TimeZone) -> String {
    let mut attributes = Vec::from_iter(item.id.map(String::from));
    attributes.extend(item.feed.clone());
    attributes.extend(item.time.or(item.published).map(|time| format_local_time(time, timezone)));
    for (applies, state) in [
        (item.read, "read"),
        (item.starred, "starred"),
        (item.muted, "muted"),
        (item.revised.is_some(), "updated"),
    ] {
        if applies {
            attributes.push(state.to_owned());
        }
    }
    attributes.extend(item.rule.iter().map(|rule| format!("rule {rule}")));
    attributes.extend(item.tags.iter().map(|tag| format!("#{tag}")));

    let mut lines = vec![item.title.clone()];
    if !attributes.is_empty() {
        lines.push(attributes.join(" · "));
    }
    lines.extend(item.summary.iter().map(|summary| format!("Machine-written summary: {summary}")));
    lines.extend(item.url.clone());
    lines.join("\n  ")
}
