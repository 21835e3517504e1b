//! Which `[[mirror]]` queries may publish a feed's items.

use serde::{Deserialize, Serialize};

/// Stored for each feed, so that it still applies after the feed has left `feeds.toml`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MirrorPermission {
    #[default]
    Denied,
    /// Only those of a site in `link` mode.
    Implicit,
    /// The feed has `mirror = true`.
    Explicit,
}

impl MirrorPermission {
    pub fn from_settings(mirror: Option<bool>, is_private: bool) -> Self {
        match mirror {
            Some(true) => Self::Explicit,
            None if !is_private => Self::Implicit,
            _ => Self::Denied,
        }
    }
}
