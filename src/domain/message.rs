//! A composed message, as the outbox stores it and as mail templates and the JSON webhook receive it.

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    #[default]
    Alerts,
    Digest,
    Test,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub version: u32,
    /// Equal for every delivery attempt.
    pub id: String,
    pub kind: MessageKind,
    pub created: jiff::Timestamp,
    pub subject: String,
    /// The URL of the river. It is a secret, so it is set only for mail.
    pub river: Option<String>,
    pub alarms: Vec<String>,
    pub items: Vec<MessageItem>,
    /// The rules and feeds that alerted.
    pub causes: Vec<AlertCause>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MessageItem {
    pub id: String,
    pub title: String,
    pub url: Option<String>,
    /// The title of the feed.
    pub feed: String,
    pub excerpt: String,
    pub summary: Option<String>,
    pub why: Option<String>,
    /// The name of the item's [`AlertCause`].
    pub rule: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AlertCause {
    pub name: String,
    /// The number of items that did not fit in the message. They are not sent later.
    pub overflow: usize,
    /// The URL that shows those items in the river.
    pub overflow_link: Option<String>,
    /// The command that lists those items.
    pub overflow_command: String,
    pub silence_command: String,
    /// The URL of the page that silences this cause from any device that syncs.
    pub silence_page: Option<String>,
    /// The URL of this cause's line in the configuration on GitHub.
    pub silence_link: Option<String>,
}
