//! `list`.

use super::CliContext;
use super::format::{format_relative_time, format_table};
use crate::commands::CommandResult;
use crate::commands::list::{FeedList, FeedRow, list_feeds};
use crate::domain::html::truncate_line;

const MAX_TITLE_CHARACTERS: usize = 36;

pub fn print_feeds(cli: &CliContext<'_>) -> CommandResult<()> {
    let list = list_feeds(cli.command)?;
    cli.terminal.print_output(&list.feeds, &format_feed_list(&list, cli.command.clock.now_seconds()))
}

fn format_feed_list(list: &FeedList, now: i64) -> Vec<String> {
    if list.feeds.is_empty() {
        return vec!["No feeds yet. Try `riverlet add URL` or `riverlet import FILE`.".to_owned()];
    }
    let mirror_heading = if list.feeds.iter().any(|feed| feed.mirror.is_some()) { "MIRROR" } else { "" };
    let headings = ["ID", "TITLE", "FOLDER", "STATUS", "UNREAD", "TOTAL", "NEXT", "IDENTITY", mirror_heading];
    let mut rows = vec![headings.map(str::to_owned)];
    rows.extend(list.feeds.iter().map(|feed| format_cells(feed, now)));

    let mut lines = format_table(&rows);
    lines.extend(list.mirrors.iter().map(|mirror| format!("Mirror {}: {}", mirror.id, mirror.url)));
    lines
}

fn format_cells(feed: &FeedRow, now: i64) -> [String; 9] {
    let mut identity = feed.identity.clone().unwrap_or_default();
    if let Some(reason) = &feed.identity_reason {
        identity += &format!(" ({reason})");
    }
    [
        feed.id.clone(),
        truncate_line(&feed.title, MAX_TITLE_CHARACTERS),
        feed.folders.join(", "),
        feed.status.to_string(),
        feed.unread.to_string(),
        feed.total.to_string(),
        feed.next_fetch.map(|time| format_relative_time(time.as_second().max(now), now)).unwrap_or_default(),
        identity,
        feed.mirror.clone().unwrap_or_default(),
    ]
}
