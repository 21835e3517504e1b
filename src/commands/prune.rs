//! `prune`.

use anyhow::{Context, Result, bail};

use super::{CommandContext, CommandResult};
use crate::config::{Config, ConfigError};
use crate::feeds::load_subscriptions;
use crate::items::retention::{PruneMode, prune_items};
use crate::project::LockedProject;
use crate::sync;
use crate::update::register::register_subscriptions;

/// Whether a large or uncertain deletion may go ahead.
#[derive(Clone, Copy)]
pub enum Confirmation<'a> {
    Given,
    /// The function gets a description of the deletion, and returns true to confirm it.
    Ask(&'a dyn Fn(&str) -> bool),
}

/// Applies every feed's `keep`, and returns the number of deleted items.
pub fn prune_feeds(context: CommandContext<'_>, confirmation: Confirmation<'_>) -> CommandResult<usize> {
    let config = context.load_config()?;
    let project = LockedProject::open_or_create(&config)?;
    register_subscriptions(&config, &project)?;
    Ok(prune_with_confirmation(context, &config, &project, None, confirmation)?)
}

/// Imports the devices' marks. Call it before deleting items, because a star may so far be only on a device.
pub(super) fn pull_stars(config: &Config, project: &LockedProject) -> Result<()> {
    sync::pull_marks(config, project, &load_subscriptions(config, &project.store)?)
        .context("nothing was deleted")
}

/// Prunes the feed with `feed_id`, or every feed, and returns the number of deleted items.
pub(super) fn prune_with_confirmation(
    context: CommandContext<'_>,
    config: &Config,
    project: &LockedProject,
    feed_id: Option<&str>,
    confirmation: Confirmation<'_>,
) -> Result<usize> {
    pull_stars(config, project)?;
    let mut subscriptions = load_subscriptions(config, &project.store)?;
    subscriptions.retain(|subscription| feed_id.is_none_or(|id| subscription.feed.id == id));
    let prune_in_mode = |mode| prune_items(&project.store, &subscriptions, mode, context.clock.now_seconds());

    let Confirmation::Ask(ask_user) = confirmation else {
        return Ok(prune_in_mode(PruneMode::Confirmed)?.pruned_count);
    };
    let report = prune_in_mode(PruneMode::Unconfirmed)?;
    if report.unconfirmed.is_empty() {
        return Ok(report.pruned_count);
    }
    let deletions: Vec<String> = report
        .unconfirmed
        .iter()
        .map(|deletion| format!("{} items of {}", deletion.item_count, deletion.feed_id))
        .collect();
    let description = format!("this `keep` would delete {}", deletions.join(", "));
    if !ask_user(&description) {
        bail!(ConfigError::new(description, "they were kept; add --yes to delete them"));
    }
    Ok(report.pruned_count + prune_in_mode(PruneMode::Confirmed)?.pruned_count)
}
