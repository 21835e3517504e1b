//! Keeps the marks that were made after a backup.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use tracing::debug;

use crate::domain::marks::{BackupContents, Marks};
use crate::store::Store;

/// Where a restore found the marks that it merged into the backup's database.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MarksSource {
    /// The database that was replaced.
    Database,
    /// The last build of the site.
    Site,
}

/// Merges into the database at `restored_path` the marks of the one at `replaced_path` or, if that one is missing,
/// unreadable or of another river, the result of `read_site_marks`. Returns `None` if neither has marks.
pub fn merge_newer_marks(
    restored_path: &Path,
    replaced_path: &Path,
    read_site_marks: impl FnOnce() -> Result<Option<Marks>>,
) -> Result<Option<MarksSource>> {
    let store = Store::open_and_migrate(restored_path)?;
    let (marks, source) = if let Some(marks) = ignore_error(load_replaced_marks(replaced_path, &store)) {
        (marks, MarksSource::Database)
    } else if let Some(marks) = ignore_error(read_site_marks()) {
        (marks.remove_backlog_range(), MarksSource::Site)
    } else {
        return Ok(None);
    };
    store.in_transaction(|| store.add_marks(marks))?;
    // Only the main file is installed, so it must have the content of the write-ahead log.
    store.flush_to_disk()?;
    Ok(Some(source))
}

/// Missing or corrupt files are the usual reason for a restore, so they must not prevent it.
fn ignore_error(result: Result<Option<Marks>>) -> Option<Marks> {
    result.inspect_err(|error| debug!(%error, "cannot read the marks made since the backup")).ok().flatten()
}

/// Returns the marks in the database at `database_path`, as marks to merge into `backup_store`. Returns `None` if
/// that database belongs to another river.
fn load_replaced_marks(database_path: &Path, backup_store: &Store) -> Result<Option<Marks>> {
    let store = Store::open_read_only(database_path)?;
    if store.get_river_id()? != backup_store.get_river_id()? {
        return Ok(None);
    }
    let marks = store.load_marks_with_copies()?;
    let feeds = store.list_feeds()?.iter().map(|feed| (feed.number, feed.to_label())).collect();
    let backup = list_backup_contents(backup_store)?;
    Ok(Some(marks.prepare_for_restore(&store.list_all_headers()?, &feeds, &backup)))
}

fn list_backup_contents(store: &Store) -> Result<BackupContents> {
    let feeds = store.list_feeds()?.into_iter();
    Ok(BackupContents {
        item_ids: store.list_all_headers()?.iter().map(|item| item.id).collect(),
        latest_times: feeds
            .filter_map(|feed| Some((feed.key, feed.state.history.latest_river_time?)))
            .collect(),
    })
}
