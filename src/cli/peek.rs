//! `peek`.

use clap::Args;
use jiff::tz::TimeZone;
use serde_json::json;

use super::CliContext;
use super::format::format_item;
use crate::commands::CommandResult;
use crate::commands::peek::{PeekMode, PeekReport, peek_source};
use crate::domain::html::{extract_text, to_single_line};
use crate::util::text::format_count;

#[derive(Args)]
pub struct PeekArguments {
    #[arg(value_name = "URL|FILE")]
    source: String,
    /// The URL that a file's relative links are resolved against
    #[arg(long, value_name = "URL")]
    base: Option<url::Url>,
    /// Read it as a web page with a list of items
    #[arg(long)]
    scrape: bool,
    /// Read it as a web page with one article
    #[arg(long, conflicts_with = "scrape")]
    article: bool,
}

pub fn print_source(cli: &CliContext<'_>, arguments: &PeekArguments) -> CommandResult<()> {
    let mode = if arguments.article {
        PeekMode::Article
    } else if arguments.scrape {
        PeekMode::Page
    } else {
        PeekMode::Feed
    };
    let PeekReport { title, items, scrape_details } =
        peek_source(cli.command, &arguments.source, arguments.base.as_ref(), mode)?;

    if mode == PeekMode::Article
        && let [article] = &items[..]
    {
        let text = to_single_line(&extract_text(&article.content));
        return cli
            .terminal
            .print_output(article, &[format_item(article, &TimeZone::UTC), String::new(), text]);
    }

    let mut value = json!({ "title": title, "items": items });
    let mut heading =
        format!("{}: {}", title.as_deref().unwrap_or("Untitled"), format_count(items.len(), "item"));
    if let Some(details) = scrape_details
        && !items.is_empty()
    {
        heading += &format!(", found by {}", details.method);
        value["method"] = json!(details.method);
        value["selectors"] = json!(details.selectors);
    }
    let mut lines = vec![heading, String::new()];
    lines.extend(items.iter().map(|item| format_item(item, &TimeZone::UTC)));
    cli.terminal.print_output(&value, &lines)
}
