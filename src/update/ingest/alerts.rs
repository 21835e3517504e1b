//! Chooses and queues the alert for an item.

use anyhow::Result;

use super::Ingester;
use crate::domain::decision::Decision;
use crate::domain::item::Sequence;
use crate::domain::marks::AlertSource;
use crate::domain::rules::{RuleAction, RuleEvaluation};
use crate::domain::story_members::has_alerted;

impl Ingester<'_> {
    /// `member` is any stored item of the story, or `None` for a story that has none yet.
    pub(super) fn has_story_alerted(&self, member: Option<Sequence>) -> Result<bool> {
        match member {
            Some(member) => Ok(has_alerted(&self.store.list_story_members(member)?)),
            None => Ok(false),
        }
    }

    /// Returns the alert that a rule, or else the feed's `notify` setting, asks for.
    pub(super) fn choose_alert(&self, evaluation: &RuleEvaluation) -> Result<Option<Alert<'_>>> {
        let Some(settings) = self.settings else { return Ok(None) };
        let deciding_rule = evaluation.deciding_index.map(|index| &self.config.rules.definitions[index]);
        if let Some(rule) = deciding_rule.filter(|rule| rule.action == RuleAction::Alert) {
            // Silencing a rule must not suppress the alert that `notify` sends anyway.
            let defers_to_feed =
                settings.notify && self.store.load_marks()?.is_silenced(AlertSource::Rule(&rule.name));
            if !defers_to_feed {
                let channels = if rule.channels.is_empty() { &settings.channels } else { &rule.channels };
                return Ok(Some(Alert { rule: Some(&rule.name), channels }));
            }
        }
        Ok(if settings.notify { Some(Alert { rule: None, channels: &settings.channels }) } else { None })
    }

    pub(super) fn enqueue_alert(&self, sequence: Sequence, alert: &Alert<'_>) -> Result<()> {
        for channel in self.config.select_channels(alert.channels) {
            self.store.enqueue_alert(&channel.name, sequence, alert.rule)?;
        }
        self.record_decision(sequence, Decision::Alerted { rule: alert.rule.map(str::to_owned) })
    }
}

pub(super) struct Alert<'a> {
    /// `None` where the feed's `notify` setting asks for it.
    rule: Option<&'a str>,
    /// Empty for every channel.
    channels: &'a [String],
}
