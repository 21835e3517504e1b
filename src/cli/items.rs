//! `items`, `read`, `open`, `star` and `digest`.

use anyhow::Context;
use clap::Args;
use serde::ser::{Error, Serialize, SerializeSeq, Serializer};

use super::format::format_item;
use super::{CliContext, terminal};
use crate::commands::CommandResult;
use crate::commands::items::ItemCollection;
use crate::domain::digest::format_heading;
use crate::domain::item::{ItemId, Sequence};
use crate::store::ItemDetail;

const DEFAULT_TEXT_LIMIT: usize = 20;
const MAX_OPENED_ITEMS: usize = 10;

#[derive(Args)]
pub struct QueryArguments {
    /// Such as 'title:rust is:unread'
    #[arg(allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    query: String,
    /// [default: 20; none with --json; `open` stops at 10]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl QueryArguments {
    fn resolve_limit(&self, cli: &CliContext<'_>) -> usize {
        self.limit.unwrap_or(if cli.terminal.prints_json { usize::MAX } else { DEFAULT_TEXT_LIMIT })
    }
}

#[derive(Args)]
pub struct StarArguments {
    /// As `riverlet items` prints it
    id: ItemId,
    /// Remove the star
    #[arg(long)]
    remove: bool,
}

/// Loads each item as it is serialised, so that listing a whole archive needs little memory.
struct LazyItemList<'a> {
    collection: &'a ItemCollection,
    sequences: &'a [Sequence],
}

impl Serialize for LazyItemList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.sequences.len()))?;
        for &sequence in self.sequences {
            list.serialize_element(
                &self.collection.load_view(sequence, ItemDetail::Full).map_err(S::Error::custom)?,
            )?;
        }
        list.end()
    }
}

fn print_items(
    cli: &CliContext<'_>,
    collection: &ItemCollection,
    sequences: &[Sequence],
) -> CommandResult<()> {
    if cli.terminal.prints_json {
        return terminal::print_json(&LazyItemList { collection, sequences });
    }
    let mut lines = Vec::new();
    for &sequence in sequences {
        lines
            .push(format_item(&collection.load_view(sequence, ItemDetail::Card)?, collection.get_timezone()));
    }
    terminal::print_lines(&lines)
}

pub fn list_items(cli: &CliContext<'_>, arguments: &QueryArguments) -> CommandResult<()> {
    let collection = ItemCollection::open_read_only(cli.command)?;
    let sequences = collection.find_items(&arguments.query, arguments.resolve_limit(cli))?;
    if sequences.is_empty() && !cli.terminal.prints_json {
        cli.terminal.print_hint("No item matches.");
    }
    print_items(cli, &collection, &sequences)
}

/// Items are marked read only after they were printed.
pub fn read_items(cli: &CliContext<'_>, arguments: &QueryArguments) -> CommandResult<()> {
    let collection = ItemCollection::open_for_marking(cli.command)?;
    let sequences = collection.find_unread_stories(&arguments.query, arguments.resolve_limit(cli))?;
    print_items(cli, &collection, &sequences)?;
    collection.mark_read(&sequences)
}

pub fn open_items(cli: &CliContext<'_>, arguments: &QueryArguments) -> CommandResult<()> {
    let collection = ItemCollection::open_for_marking(cli.command)?;
    let limit = arguments.limit.unwrap_or(MAX_OPENED_ITEMS).min(MAX_OPENED_ITEMS);
    let sequences = collection.find_unread_stories_with_url(&arguments.query, limit)?;
    for &sequence in &sequences {
        let url = collection.load_view(sequence, ItemDetail::Card)?.url.unwrap_or_default();
        let result = match std::env::var("BROWSER") {
            Ok(browser) => open::with(url, browser),
            Err(_) => open::that(url),
        };
        result.context("cannot start a browser; name one in BROWSER")?;
        collection.mark_read(&[sequence])?;
    }
    print_items(cli, &collection, &sequences)
}

pub fn star_item(cli: &CliContext<'_>, arguments: &StarArguments) -> CommandResult<()> {
    let collection = ItemCollection::open_for_marking(cli.command)?;
    let item = if arguments.remove {
        collection.remove_star(arguments.id)?
    } else {
        collection.add_star(arguments.id)?
    };
    cli.terminal.print_outcome(&item, format_item(&item, collection.get_timezone()))
}

pub fn print_digest(cli: &CliContext<'_>) -> CommandResult<()> {
    let collection = ItemCollection::open_read_only(cli.command)?;
    let sequences = collection.rank_digest()?;
    if !cli.terminal.prints_json {
        terminal::print_lines(&[format_heading(sequences.len()), String::new()])?;
    }
    print_items(cli, &collection, &sequences)
}
