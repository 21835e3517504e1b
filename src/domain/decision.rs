//! The record of what Riverlet inferred about an item, and why. Decisions are stored as JSON.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::identity::{EntryField, RecurrenceEvidence};
use super::item::ItemId;
use super::revisions::EditKind;
use super::stories::StoryEvidence;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimedDecision {
    pub time: i64,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Decision {
    #[default]
    New,
    /// New, and published before the subscription began.
    Backlog,
    /// New, although it resembles the item `earlier`.
    Recurring {
        earlier: ItemId,
        evidence: RecurrenceEvidence,
    },
    Imported,
    Held {
        reason: String,
    },
    /// The user ended the hold.
    Released,
    /// The hold ended because the feed became plausible again.
    Recovered,
    Edited {
        change: EditKind,
        equal_fields: Vec<EntryField>,
    },
    Merged {
        other: ItemId,
        evidence: StoryEvidence,
    },
    /// The user took the item out of its story.
    Split,
    /// The user made the last edit an item of its own. Both items name the other.
    EditSplit {
        other: ItemId,
    },
    /// `rule` is `None` where the feed's `notify` setting asked for the alert.
    Alerted {
        rule: Option<String>,
    },
}

impl Display for Decision {
    fn fmt(&self, output: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => write!(output, "New: it matches no entry that the feed has listed before."),
            Self::Backlog => write!(output, "New: it is part of the feed's backlog, which does not alert."),
            Self::Recurring { earlier, evidence } => {
                write!(output, "New: it resembles item {earlier}, but {}.", describe_recurrence(*evidence))
            }
            Self::Imported => write!(output, "New: it was imported, and imports do not alert."),
            Self::Held { reason } => write!(output, "Held: {reason}."),
            Self::Released => write!(output, "Released by `riverlet release`, which does not alert."),
            Self::Recovered => write!(output, "Published: the feed is no longer held, and still lists it."),
            Self::Edited { change, equal_fields } => {
                write!(output, "Edited: {}. {}.", describe_edit(*change), describe_match(equal_fields))
            }
            Self::Merged { other, evidence } => {
                write!(output, "Merged into the story of item {other}: {}.", describe_story(*evidence))
            }
            Self::Split => write!(output, "Taken out of its story by `riverlet split`."),
            Self::EditSplit { other } => {
                write!(output, "Separated from item {other} by `riverlet split --edit`.")
            }
            Self::Alerted { rule: Some(rule) } => write!(output, "An alert was queued by the rule `{rule}`."),
            Self::Alerted { rule: None } => {
                write!(output, "An alert was queued, because the feed has `notify = true`.")
            }
        }
    }
}

fn describe_recurrence(evidence: RecurrenceEvidence) -> &'static str {
    match evidence {
        RecurrenceEvidence::NewIdAndDate => "has a new id and a later date",
        RecurrenceEvidence::NewTitleNumber => "has other numbers in its title",
        RecurrenceEvidence::NewDateAndWording => "has a later date and other words",
        RecurrenceEvidence::NewIdAndQuery => "has another id, link and text",
        RecurrenceEvidence::NewText => "has a new text, and no id or date",
        RecurrenceEvidence::NewDate => "is dated days later",
        RecurrenceEvidence::Relisted => "that one had left the feed, and this one has a new id, date or text",
    }
}

fn describe_edit(change: EditKind) -> &'static str {
    match change {
        EditKind::Text => "its title or text changed",
        EditKind::Selectors => "new selectors read it differently",
        EditKind::RisingNumbers | EditKind::Numbers => "a number in its title or text changed",
        EditKind::Truncation => "its text was shortened",
        EditKind::Attribution => "its link, author or content warning changed",
        EditKind::Minor | EditKind::Counters => "a counter, its markup or a media URL changed",
    }
}

fn describe_match(equal_fields: &[EntryField]) -> String {
    if equal_fields.is_empty() {
        return "It is the same post because the feed added a name to most titles".to_owned();
    }
    let names: Vec<String> = equal_fields.iter().map(|field| format!("{field:?}").to_lowercase()).collect();
    format!("It is the same post because these are unchanged: {}", names.join(", "))
}

fn describe_story(evidence: StoryEvidence) -> &'static str {
    match evidence {
        StoryEvidence::Link => "both have the same link, and were posted within a week",
        StoryEvidence::LinkAndContent => "both have the same link, and a similar title or text",
        StoryEvidence::Headline => "both have the same long title, and their texts do not conflict",
        StoryEvidence::HeadlineAndText => "both have the same title, and one text is the start of the other",
        StoryEvidence::Mirror => "both have the same title, date and path",
        StoryEvidence::Text => "both have nearly the same text",
    }
}
