//! The global options and the list of commands. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand};

use super::{explain, feeds, health, init, items, link, manual, peek, rules, run, serve, transfer, workflow};

/// A personal river of news: feeds in, a static reader and alert mail out.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    /// The river's directory [default: the current one]
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Start the clock at this time, such as 2027-01-04T07:00:00Z
    #[arg(long, global = true, value_name = "RFC3339")]
    pub now: Option<jiff::Timestamp>,
    /// Print only what was asked for, warnings and errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also print each fetch and the time of each build step; -vv adds each request and decision
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try Riverlet on fictional publishers, with no network
    Demo(serve::DemoArguments),
    /// Start a new river in this directory, or give one the files to run unattended
    Init(init::InitArguments),
    /// Fetch what is due, build the site and send alerts
    Run(run::ScheduleArguments),
    /// Only fetch
    Fetch(run::FetchArguments),
    /// Only build the site
    Build(run::BuildArguments),
    /// Only send alerts and the digest
    Notify(run::NotifyArguments),
    /// Only write the pending summaries, trying again those that were refused
    Summarize(run::SummarizeArguments),
    /// Serve the site
    Serve(serve::ServeArguments),
    /// Print the site's URL and its QR code, or an output feed's URLs
    Link(link::LinkArguments),
    /// Change the secret, so that every earlier link stops working
    Rotate,
    /// Subscribe to a feed, or to the feed of a site, channel or profile
    Add(feeds::AddArguments),
    /// Unsubscribe; the items stay unless purged
    Remove(feeds::RemoveArguments),
    /// Change a feed's id, keeping its items and marks
    Rename(feeds::RenameArguments),
    /// Stop fetching a feed
    Pause(feeds::FeedName),
    /// Fetch a paused or gone feed again
    Resume(feeds::FeedName),
    /// Change one of a feed's settings
    Set(feeds::SetArguments),
    /// Apply a changed `keep` that deletes many items
    Prune(feeds::PruneArguments),
    /// List the feeds
    List,
    /// Show which feeds have a problem, and what to do
    Health(health::HealthArguments),
    /// Show a feed's latest fetches
    Log(feeds::FeedName),
    /// Publish, list or discard a feed's held items
    Release(feeds::ReleaseArguments),
    /// Fix a scraped page's selectors
    Repair(feeds::RepairArguments),
    /// Show what Riverlet reads at a URL or in a file, storing no item
    Peek(peek::PeekArguments),
    /// List items, muted ones included
    Items(items::QueryArguments),
    /// List unread items and mark them read
    Read(items::QueryArguments),
    /// Open up to ten unread items in the browser and mark them read
    Open(items::QueryArguments),
    /// Star an item
    Star(items::StarArguments),
    /// Show why an item is new, edited, merged, held, muted or alerted, and its earlier versions
    Explain(explain::ExplainArguments),
    /// Take an item out of its story
    Split(explain::SplitArguments),
    /// Show the top stories of the last 24 hours
    Digest,
    /// Print a shell's completions
    Completions(manual::CompletionsArguments),
    /// Print the man page, or write one for each command into a directory
    Man(manual::ManArguments),
    /// The steps of the workflow that `init --github` writes
    #[command(subcommand)]
    Workflow(workflow::WorkflowStep),
    /// Check, review, apply and switch rules
    #[command(subcommand)]
    Rules(rules::RulesCommand),
    /// Import OPML, a Riverlet export, a browser's marks or another reader's stars
    Import(transfer::FileArgument),
    /// Write the subscriptions, or the whole river, to standard output
    Export(transfer::ExportArguments),
    /// Save the database and the settings as one encrypted file
    Backup(transfer::FileArgument),
    /// Check a backup and install it, keeping the database that it replaces
    Restore(transfer::FileArgument),
}
