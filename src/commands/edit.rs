//! The commands that edit one feed in `feeds.toml`: `remove`, `rename`, `pause`, `resume` and `set`.

use anyhow::{Result, bail};

use super::prune::{Confirmation, prune_with_confirmation, pull_stars};
use super::{CommandContext, CommandResult, Event};
use crate::config::edit::ConfigEditor;
use crate::config::{Config, ConfigError, FEED_KEYS};
use crate::domain::feed::Feed;
use crate::domain::marks::AlertSource;
use crate::feeds::id_allocator::duplicate_id_error;
use crate::feeds::{NameMatch, Subscription, find_subscription, match_name};
use crate::items::marks::end_silence;
use crate::items::retention::purge_feed;
use crate::project::LockedProject;
use crate::site::invalidate_build_cache;
use crate::update::register::register_subscriptions;
use crate::util::suggest::suggest_choices;

pub struct FeedChange {
    /// The feed's id after the change.
    pub id: String,
    pub kind: FeedChangeKind,
}

pub enum FeedChangeKind {
    Removed,
    Purged { item_count: usize },
    Renamed { old_id: String },
    Paused,
    Resumed,
    KeySet { key: String, pruned_count: usize },
    Released { item_count: usize },
    Discarded { item_count: usize },
}

/// Locks the river, and runs `operation` on the feed that `feed_name` matches.
pub(super) fn change_feed(
    context: CommandContext<'_>,
    feed_name: &str,
    operation: impl FnOnce(&Config, &LockedProject, &Subscription<'_>) -> Result<FeedChangeKind>,
) -> CommandResult<FeedChange> {
    let config = context.load_config()?;
    let project = LockedProject::open_or_create(&config)?;
    let subscriptions = register_subscriptions(&config, &project)?.subscriptions;
    let subscription = find_subscription(&subscriptions, feed_name)?;
    Ok(FeedChange { id: subscription.feed.id.clone(), kind: operation(&config, &project, subscription)? })
}

/// Fails unless `feed_name` matches `feed` at least as well as `required_match`, or the user confirms `action`.
pub(super) fn confirm_feed_match(
    feed: &Feed,
    feed_name: &str,
    required_match: NameMatch,
    action: &str,
    confirmation: Confirmation<'_>,
) -> Result<()> {
    let Confirmation::Ask(ask_user) = confirmation else { return Ok(()) };
    if match_name(feed, feed_name).is_some_and(|name_match| name_match <= required_match) {
        return Ok(());
    }
    let description = format!(
        "`{feed_name}` is only a part of the title of \"{}\", and this would {action}",
        feed.display_title()
    );
    if !ask_user(&description) {
        bail!(ConfigError::new(
            description,
            format!("nothing was changed; use its id `{}`, or add --yes", feed.id)
        ));
    }
    Ok(())
}

fn remove_from_config(config: &Config, project: &LockedProject, id: &str) -> Result<()> {
    let mut editor = ConfigEditor::load_files(config)?;
    editor.remove_feed(id)?;
    register_subscriptions(&editor.save_files()?, project)?;
    Ok(())
}

/// Unsubscribes. The feed turns dormant and its items stay.
pub fn remove_feed(
    context: CommandContext<'_>,
    feed_name: &str,
    confirmation: Confirmation<'_>,
) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |config, project, subscription| {
        let action = "delete that feed's settings";
        confirm_feed_match(&subscription.feed, feed_name, NameMatch::WordsOfTitle, action, confirmation)?;
        remove_from_config(config, project, &subscription.feed.id)?;
        Ok(FeedChangeKind::Removed)
    })
}

/// Unsubscribes, unless the feed is dormant already, and deletes its unstarred items.
pub fn remove_feed_and_items(
    context: CommandContext<'_>,
    feed_name: &str,
    confirmation: Confirmation<'_>,
) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |config, project, subscription| {
        let action = "delete that feed and its items";
        confirm_feed_match(&subscription.feed, feed_name, NameMatch::WholeTitle, action, confirmation)?;
        pull_stars(config, project)?;
        if subscription.settings.is_some() {
            remove_from_config(config, project, &subscription.feed.id)?;
        }
        let store = &project.store;
        store.in_transaction(|| {
            invalidate_build_cache(store)?;
            Ok(FeedChangeKind::Purged { item_count: purge_feed(store, &subscription.feed)? })
        })
    })
}

/// Changes a feed's id. The first id is kept in `was`, so items and marks follow on any machine that has the file.
pub fn rename_feed(context: CommandContext<'_>, feed_name: &str, new_id: &str) -> CommandResult<FeedChange> {
    let config = context.load_config()?;
    let project = LockedProject::open_or_create(&config)?;
    let stored_feeds = project.store.list_feeds()?;

    // If the id was already edited by hand, the old id is only in the database and the new one in the file.
    let is_missing_from_file = |feed: &Feed| config.feeds.iter().all(|settings| settings.key != feed.key);
    let (feed, id_in_file) = if let Some(feed) =
        stored_feeds.iter().find(|feed| feed.id == feed_name && is_missing_from_file(feed))
        && config.feeds.iter().any(|settings| settings.id == new_id)
    {
        (feed.clone(), new_id.to_owned())
    } else {
        let subscriptions = register_subscriptions(&config, &project)?.subscriptions;
        let feed = &find_subscription(&subscriptions, feed_name)?.feed;
        (feed.clone(), feed.id.clone())
    };

    let uses_new_id =
        |other: &Feed| other.id.eq_ignore_ascii_case(new_id) || other.key.eq_ignore_ascii_case(new_id);
    if project
        .store
        .list_feeds()?
        .iter()
        .any(|other| other.key != feed.key && other.has_items() && uses_new_id(other))
    {
        return Err(duplicate_id_error(new_id).into());
    }

    let mut editor = ConfigEditor::load_files(&config)?;
    editor.set_feed_key(&id_in_file, "id", Some(new_id.into()))?;
    editor.set_feed_key(new_id, "was", if feed.key == new_id { None } else { Some(feed.key.into()) })?;
    register_subscriptions(&editor.save_files()?, &project)?;
    Ok(FeedChange { id: new_id.to_owned(), kind: FeedChangeKind::Renamed { old_id: feed.id } })
}

pub fn pause_feed(context: CommandContext<'_>, feed_name: &str) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |config, _, subscription| {
        let mut editor = ConfigEditor::load_files(config)?;
        editor.set_feed_key(&subscription.feed.id, "paused", Some(true.into()))?;
        editor.save_files()?;
        Ok(FeedChangeKind::Paused)
    })
}

/// Ends a pause, and makes a failing or gone feed due at once.
pub fn resume_feed(context: CommandContext<'_>, feed_name: &str) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |config, project, subscription| {
        let mut feed = subscription.feed.clone();
        let mut editor = ConfigEditor::load_files(config)?;
        editor.set_feed_key(&feed.id, "paused", None)?;
        // Removing the key is not enough if `[defaults]` has `paused = true`.
        if editor.parse_edited()?.feeds.iter().any(|settings| settings.id == feed.id && settings.paused) {
            editor.set_feed_key(&feed.id, "paused", Some(false.into()))?;
        }
        editor.save_files()?;

        feed.state.resume_fetching();
        project.store.save_feed_state(&feed)?;
        Ok(FeedChangeKind::Resumed)
    })
}

/// Sets one key of a feed, or removes it if `text` is empty. A new `keep` is applied before it is saved.
pub fn set_feed_key(
    context: CommandContext<'_>,
    feed_name: &str,
    key: &str,
    text: &str,
    confirmation: Confirmation<'_>,
) -> CommandResult<FeedChange> {
    let key = key.trim().to_lowercase();
    ensure_key_is_settable(&key)?;
    change_feed(context, feed_name, |config, project, Subscription { feed, .. }| {
        let create_edit = || edit_feed_key(config, &feed.id, &key, text.trim());
        let mut pruned_count = 0;
        if key == "keep" {
            let edited_config = create_edit()?.parse_edited()?;
            if edited_config
                .feeds
                .iter()
                .any(|settings| settings.id == feed.id && settings.retention.is_some())
            {
                let action = "delete that feed's older items";
                confirm_feed_match(feed, feed_name, NameMatch::WholeTitle, action, confirmation)?;
            }
            pruned_count =
                prune_with_confirmation(context, &edited_config, project, Some(&feed.id), confirmation)?;
        }
        // The file is loaded again, because it may have changed while the user was asked to confirm.
        for warning in &create_edit()?.save_files()?.warnings {
            if !config.warnings.contains(warning) {
                context.emit_event(Event::ConfigWarning(warning));
            }
        }
        if key == "notify" {
            end_silence(&project.store, AlertSource::Feed(&feed.key), context.clock.now_millis())?;
        }
        Ok(FeedChangeKind::KeySet { key, pruned_count })
    })
}

fn ensure_key_is_settable(key: &str) -> Result<()> {
    if matches!(key, "id" | "was") {
        bail!(ConfigError::new("items are tied to a feed's id", "use `riverlet rename FEED NEW_ID`"));
    }
    if !FEED_KEYS.contains(&key) {
        bail!(ConfigError::new(format!("unknown key `{key}`"), suggest_choices(key, FEED_KEYS)));
    }
    Ok(())
}

/// Returns the unsaved edit. `text` is parsed as TOML, except for the keys whose value is always text.
fn edit_feed_key<'a>(config: &'a Config, id: &str, key: &str, text: &str) -> Result<ConfigEditor<'a>> {
    let mut editor = ConfigEditor::load_files(config)?;
    let value = match key {
        _ if text.is_empty() => None,
        "url" => {
            // An id that was derived from the old URL would otherwise change with it.
            editor.set_feed_key(id, "id", Some(id.into()))?;
            Some(editor.move_secrets_to_env(text, id).into())
        }
        "title" | "note" => Some(text.into()),
        "folder" | "channel" if !text.starts_with('[') => Some(text.into()),
        _ => Some(
            text.parse()
                .or_else(|_| text.to_lowercase().parse())
                .unwrap_or_else(|_| toml_edit::Value::from(text)),
        ),
    };
    editor.set_feed_key(id, key, value)?;
    Ok(editor)
}
