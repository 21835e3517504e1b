//! The commands that change feeds: `add`, `remove`, `rename`, `set`, `prune`, `release` and `repair`.

use clap::Args;
use serde_json::json;

use super::format::format_item;
use super::serve::{ServeArguments, serve_page};
use super::{CliContext, terminal};
use crate::commands::add::{self, AddOptions};
use crate::commands::edit::{self, FeedChange};
use crate::commands::prune::{self, Confirmation};
use crate::commands::release::HeldItemList;
use crate::commands::repair::ScrapedFeed;
use crate::commands::{CommandResult, release};
use crate::domain::changes::ReleaseMode;
use crate::domain::selectors::Selectors;
use crate::site::encode_path_segment;
use crate::update::discovery::DiscoveryMode;
use crate::util::text::format_count;

#[derive(Args)]
pub struct FeedName {
    /// An id, or a unique part of a title
    pub feed: String,
}

pub fn print_change(cli: &CliContext<'_>, change: &FeedChange) -> CommandResult<()> {
    cli.terminal.print_outcome(&json!({ "id": change.id, "message": change.to_string() }), change)
}

#[derive(Args)]
pub struct AddArguments {
    /// A feed, a site, a YouTube channel, a subreddit, a Mastodon profile or a GitHub repository
    url: String,
    /// Its permanent name [default: from its title]
    #[arg(long)]
    id: Option<String>,
    /// [default: the feed's own]
    #[arg(long)]
    title: Option<String>,
    /// Such as Tech/Linux; may be repeated
    #[arg(long = "folder", value_name = "PATH")]
    folders: Vec<String>,
    /// Follow the page's own list of items, even if the site has a feed
    #[arg(long)]
    scrape: bool,
}

pub fn add_feed(cli: &CliContext<'_>, arguments: AddArguments) -> CommandResult<()> {
    let AddArguments { url, id, title, folders, scrape } = arguments;
    let mode = if scrape { DiscoveryMode::Page } else { DiscoveryMode::FeedOrPage };
    let report = add::add_feed(cli.command, AddOptions { url, id, title, folders, mode })?;
    if let Some(sample) = &report.scrape_sample {
        cli.terminal.print_hint(&format!(
            "Found {} on the page by {}, starting with:\n  {}",
            format_count(sample.item_count, "item"),
            sample.method,
            sample.first_titles.join("\n  ")
        ));
    }
    cli.terminal.print_report(&report)
}

#[derive(Args)]
pub struct RemoveArguments {
    #[command(flatten)]
    name: FeedName,
    /// Also delete its items, except starred ones
    #[arg(long)]
    purge: bool,
    /// Do not ask if FEED is only a part of the title
    #[arg(long)]
    yes: bool,
}

pub fn remove_feed(cli: &CliContext<'_>, arguments: &RemoveArguments) -> CommandResult<()> {
    let command = if arguments.purge { edit::remove_feed_and_items } else { edit::remove_feed };
    print_change(cli, &command(cli.command, &arguments.name.feed, choose_confirmation(arguments.yes))?)
}

#[derive(Args)]
pub struct RenameArguments {
    #[command(flatten)]
    name: FeedName,
    new_id: String,
}

pub fn rename_feed(cli: &CliContext<'_>, arguments: &RenameArguments) -> CommandResult<()> {
    print_change(cli, &edit::rename_feed(cli.command, &arguments.name.feed, &arguments.new_id)?)
}

#[derive(Args)]
pub struct SetArguments {
    #[command(flatten)]
    name: FeedName,
    /// Such as title, folder, url, every, notify or keep
    key: String,
    /// Plain text, or TOML for a list or table; "" removes the key
    #[arg(allow_hyphen_values = true)]
    value: String,
    #[command(flatten)]
    prune: PruneArguments,
}

pub fn set_feed_key(cli: &CliContext<'_>, arguments: &SetArguments) -> CommandResult<()> {
    let SetArguments { name, key, value, prune } = arguments;
    print_change(
        cli,
        &edit::set_feed_key(cli.command, &name.feed, key, value, choose_confirmation(prune.yes))?,
    )
}

#[derive(Args)]
pub struct PruneArguments {
    /// Do not ask before deleting many items
    #[arg(long)]
    yes: bool,
}

fn choose_confirmation(has_yes_flag: bool) -> Confirmation<'static> {
    if has_yes_flag { Confirmation::Given } else { Confirmation::Ask(&terminal::ask_confirmation) }
}

pub fn prune_feeds(cli: &CliContext<'_>, arguments: &PruneArguments) -> CommandResult<()> {
    let pruned_count = prune::prune_feeds(cli.command, choose_confirmation(arguments.yes))?;
    let message = format!("Deleted {}.", format_count(pruned_count, "item"));
    cli.terminal.print_outcome(&json!({ "pruned": pruned_count }), message)
}

#[derive(Args)]
pub struct ReleaseArguments {
    #[command(flatten)]
    name: FeedName,
    /// Publish them as read
    #[arg(long)]
    as_seen: bool,
    /// Only show them
    #[arg(long, conflicts_with_all = ["as_seen", "discard"])]
    list: bool,
    /// Drop them instead
    #[arg(long, conflicts_with = "as_seen")]
    discard: bool,
}

pub fn release_feed(cli: &CliContext<'_>, arguments: &ReleaseArguments) -> CommandResult<()> {
    if arguments.list {
        let HeldItemList { items, timezone } = release::list_held_items(cli.command, &arguments.name.feed)?;
        if items.is_empty() && !cli.terminal.prints_json {
            cli.terminal.print_hint("No item is held.");
        }
        let lines: Vec<String> = items.iter().map(|item| format_item(item, &timezone)).collect();
        return cli.terminal.print_output(&items, &lines);
    }
    if arguments.discard {
        return print_change(cli, &release::discard_held_items(cli.command, &arguments.name.feed)?);
    }
    let mode = if arguments.as_seen { ReleaseMode::AsRead } else { ReleaseMode::AsUnread };
    print_change(cli, &release::release_feed(cli.command, &arguments.name.feed, mode)?)
}

#[derive(Args)]
pub struct RepairArguments {
    #[command(flatten)]
    name: FeedName,
    /// Save the selectors that Riverlet proposes, and fetch the page again
    #[arg(long)]
    accept: bool,
    /// Save these instead, such as '{"item": ["article"]}'
    #[arg(long, value_name = "JSON", conflicts_with = "accept", value_parser = parse_selectors)]
    selectors: Option<Selectors>,
    #[command(flatten)]
    serve: ServeArguments,
}

impl RepairArguments {
    pub fn opens_editor(&self) -> bool {
        !self.accept && self.selectors.is_none()
    }
}

fn parse_selectors(json: &str) -> serde_json::Result<Selectors> {
    serde_json::from_str(json)
}

pub fn repair_feed(cli: &CliContext<'_>, arguments: &RepairArguments) -> CommandResult<()> {
    let page = ScrapedFeed::load(cli.command, &arguments.name.feed)?;
    if arguments.opens_editor() {
        let editor_path = format!("manage/repair.html?feed={}", encode_path_segment(&page.feed.id));
        drop(page);
        return serve_page(cli, &arguments.serve, &editor_path);
    }
    let report = match &arguments.selectors {
        Some(selectors) => page.save_selectors(cli.command, selectors)?,
        None => page.accept_proposal(cli.command)?,
    };
    cli.terminal.print_outcome(&report.fetch, &report)
}
