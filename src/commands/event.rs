//! What a command reports while it runs.

use crate::items::retention::UnconfirmedDeletion;
use crate::site::BuildReport;
use crate::update::FetchReport;
use crate::update::fetch::FetchProgress;

/// A step that may take long enough to need a progress indicator.
#[derive(Clone, Copy)]
pub enum Stage {
    Discover,
    Fetch,
    Enrich,
    Summarize,
    Build,
    Backup,
    Restore,
}

pub enum Event<'a> {
    StageStarted(Stage),
    StageFinished,
    FetchProgressed(FetchProgress),
    FetchFinished(&'a FetchReport),
    BuildFinished(&'a BuildReport),
    ConfigWarning(&'a str),
    /// `site/` exists but the database did not, so an empty one was created.
    DatabaseRecreated,
    FeedBecameDormant {
        id: &'a str,
    },
    /// The feed that the user named is paused, gone or dormant.
    FeedNotFetched {
        id: &'a str,
    },
    /// The devices' marks could not be read, so nothing is pruned.
    SyncFailed(&'a anyhow::Error),
    PruningUnconfirmed(&'a UnconfirmedDeletion),
    SummaryModelUnavailable {
        reason: &'a str,
    },
    /// `description` names the channel and the cause. The message stays queued.
    DeliveryFailed {
        description: &'a str,
    },
}
