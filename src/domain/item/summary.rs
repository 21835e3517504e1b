//! The summary of an item.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Summary {
    #[default]
    #[serde(rename = "unwanted")]
    NotRequested,
    Pending,
    /// Plain text from a language model.
    Written {
        text: String,
        /// Why the story matters.
        why: String,
    },
}

impl Summary {
    pub fn is_written(&self) -> bool {
        matches!(self, Self::Written { .. })
    }

    pub fn get_text(&self) -> Option<&str> {
        match self {
            Self::Written { text, .. } => Some(text),
            Self::NotRequested | Self::Pending => None,
        }
    }

    /// Returns the sentence on why the story matters.
    pub fn get_why(&self) -> Option<&str> {
        match self {
            Self::Written { why, .. } => Some(why),
            Self::NotRequested | Self::Pending => None,
        }
    }
}
