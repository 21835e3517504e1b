//! All SQL: one SQLite file, with a module for each group of tables.

mod connection;
mod decisions;
mod feeds;
mod file;
mod former_members;
mod held;
mod hosts;
mod images;
mod items;
mod jobs;
mod lost_items;
mod marks;
mod meta;
mod public;
mod query;
mod queues;
mod rule_stats;
mod schema;
mod secrets;
mod seen_entries;
mod snapshots;
mod stories;
mod summaries;

use std::cell::RefCell;
use std::path::PathBuf;

pub use file::{copy_database_files, install_database, is_corruption_error};
pub use held::HeldPost;
pub use images::ImageFile;
pub use items::{ChangedItem, ItemDetail, SearchIndexEffect};
pub use jobs::{EnrichmentJob, QueuedJob};
pub use marks::{MarkShard, ShardKind};
pub use queues::{OutboxMessage, QueuedAlert};
pub use snapshots::PageSnapshot;
pub use summaries::CachedSummary;

/// One connection to a river's database.
pub struct Store {
    connection: rusqlite::Connection,
    /// Empty for an in-memory database.
    path: PathBuf,
    /// The SQL that creates the temporary views of a [public view](Self::open_public_view).
    view_definitions: Option<String>,
    marks_cache: RefCell<marks::MarksCache>,
}
