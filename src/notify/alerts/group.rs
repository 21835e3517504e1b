//! Groups a channel's queued alerts by the rule or feed that triggered them.

use std::collections::BTreeMap;

use anyhow::Result;
use tracing::debug;

use crate::config::{Channel, FeedConfig};
use crate::domain::item::FeedNumber;
use crate::domain::marks::AlertSource;
use crate::domain::message::MessageItem;
use crate::domain::rules::Rule;
use crate::notify::Notifier;
use crate::store::QueuedAlert;

/// What queued an alert. Groups of equal size are listed in this type's order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AlertTrigger {
    /// The name of a rule.
    Rule(String),
    /// A feed that has the `notify` setting.
    Feed(FeedNumber),
}

pub(super) struct AlertGroup {
    pub trigger: AlertTrigger,
    /// Newest first, and never empty.
    pub alerts: Vec<QueuedAlert>,
    /// The items of the leading `alerts` that fit in the message.
    pub selected_items: Vec<MessageItem>,
}

impl AlertGroup {
    /// Returns the number of alerts that do not fit in the message.
    pub fn count_overflow(&self) -> usize {
        self.alerts.len() - self.selected_items.len()
    }
}

impl Notifier<'_> {
    /// Returns the groups, smallest first, without those whose trigger was disabled or silenced after its
    /// alerts were queued.
    pub(super) fn load_alert_groups(&self, channel: &Channel) -> Result<Vec<AlertGroup>> {
        let mut alerts_by_trigger: BTreeMap<AlertTrigger, Vec<QueuedAlert>> = BTreeMap::new();
        for alert in self.store.list_queued_alerts(&channel.name)? {
            let trigger = match &alert.rule {
                Some(name) => AlertTrigger::Rule(name.clone()),
                None => AlertTrigger::Feed(alert.feed),
            };
            alerts_by_trigger.entry(trigger).or_default().push(alert);
        }

        let mut groups = Vec::new();
        for (trigger, alerts) in alerts_by_trigger {
            if self.is_disabled(&trigger)
                || self.store.load_marks()?.is_silenced(self.to_alert_source(&trigger))
            {
                debug!(
                    cause = self.format_cause_name(&trigger).as_str(),
                    alert_count = alerts.len(),
                    "alerts discarded: their cause is disabled or silenced"
                );
            } else {
                groups.push(AlertGroup { trigger, alerts, selected_items: Vec::new() });
            }
        }
        groups.sort_by_key(|group| group.alerts.len());
        Ok(groups)
    }

    fn is_disabled(&self, trigger: &AlertTrigger) -> bool {
        match trigger {
            AlertTrigger::Rule(_) => self.find_rule(trigger).is_some_and(|rule| !rule.enabled),
            AlertTrigger::Feed(number) => self.find_feed_settings(*number).is_some_and(|feed| !feed.notify),
        }
    }

    /// Returns `None` for a feed, and for a rule that is no longer in `rules.toml`.
    pub(super) fn find_rule(&self, trigger: &AlertTrigger) -> Option<&Rule> {
        match trigger {
            AlertTrigger::Rule(name) => self.config.rules.find_by_name(name),
            AlertTrigger::Feed(_) => None,
        }
    }

    pub(super) fn find_feed_settings(&self, number: FeedNumber) -> Option<&FeedConfig> {
        self.find_subscription(number)?.settings
    }

    /// Returns `trigger` as marks identify it.
    pub(super) fn to_alert_source<'a>(&'a self, trigger: &'a AlertTrigger) -> AlertSource<'a> {
        match trigger {
            AlertTrigger::Rule(name) => AlertSource::Rule(name),
            AlertTrigger::Feed(number) => AlertSource::Feed(
                self.find_subscription(*number).map_or("", |subscription| &subscription.feed.key),
            ),
        }
    }
}
