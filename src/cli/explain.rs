//! `explain` and `split`.

use clap::Args;

use super::CliContext;
use super::format::{format_item, format_local_time};
use crate::commands::CommandResult;
use crate::commands::explain::{Explanation, explain_item};
use crate::commands::split::{self, SplitTarget};
use crate::domain::html::{extract_text, to_single_line};
use crate::domain::item::ItemId;

#[derive(Args)]
pub struct ExplainArguments {
    /// As `riverlet items` prints it
    id: ItemId,
}

pub fn print_explanation(cli: &CliContext<'_>, arguments: &ExplainArguments) -> CommandResult<()> {
    let explanation = explain_item(cli.command, arguments.id)?;
    let mut lines = vec![format_item(&explanation.item, &explanation.timezone), String::new()];
    lines.extend(format_decisions(&explanation));
    lines.extend(format_current_state(&explanation));
    lines.extend(format_story(&explanation));
    lines.extend(format_revisions(&explanation));
    cli.terminal.print_output(&explanation, &lines)
}

fn format_decisions(Explanation { decisions, timezone, .. }: &Explanation) -> Vec<String> {
    if decisions.is_empty() {
        return vec![
            "No decision is recorded: the item was stored by an earlier release or imported.".to_owned(),
        ];
    }
    decisions
        .iter()
        .map(|decision| format!("{}  {}", format_local_time(decision.time, timezone), decision.message))
        .collect()
}

fn format_current_state(explanation: &Explanation) -> Vec<String> {
    let item = &explanation.item;
    let mut lines = Vec::new();
    if explanation.held {
        let feed_id = item.feed.as_deref().unwrap_or_default();
        lines.push(format!("It is still held; `riverlet release {feed_id}` publishes it."));
    } else if item.muted {
        lines.push(format!("It is muted by the rule `{}`.", item.rule.as_deref().unwrap_or_default()));
    } else if explanation.alerted {
        lines.push("It has alerted.".to_owned());
    } else if explanation.has_story_alerted {
        lines.push("It has not alerted, because another item of its story has.".to_owned());
    }
    lines
}

fn format_story(Explanation { story, timezone, .. }: &Explanation) -> Vec<String> {
    if story.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["\nIts story also has these items; `riverlet split ID` takes one out:\n".to_owned()];
    lines.extend(story.iter().map(|member| format_item(member, timezone)));
    lines
}

fn format_revisions(Explanation { revisions, timezone, .. }: &Explanation) -> Vec<String> {
    let mut lines = Vec::new();
    for revision in revisions.iter().rev() {
        lines.push(format!("\nUntil {}: {}", format_local_time(revision.replaced, timezone), revision.title));
        lines.extend(revision.url.iter().map(|url| format!("  {url}")));
        lines.push(format!("  {}", to_single_line(&extract_text(&revision.content))));
    }
    lines
}

#[derive(Args)]
pub struct SplitArguments {
    /// As `riverlet items` prints it
    id: ItemId,
    /// Make its last edit an item of its own instead, and restore its earlier version
    #[arg(long)]
    edit: bool,
}

pub fn split_item(cli: &CliContext<'_>, arguments: &SplitArguments) -> CommandResult<()> {
    let target = if arguments.edit { SplitTarget::LastEdit } else { SplitTarget::Story };
    let report = split::split_item(cli.command, arguments.id, target)?;
    let message = match report.new_id {
        Some(new_id) => {
            format!("Restored the earlier version of {}. Its last edit is now item {new_id}.", report.id)
        }
        None => format!("Item {} is now a story of its own.", report.id),
    };
    cli.terminal.print_outcome(&report, message)
}
