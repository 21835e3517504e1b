//! Creates one size-limited message from a channel's queued alerts and alarms.

mod cause;
mod group;

use anyhow::Result;

use super::{Notifier, webhook};
use crate::config::{Channel, Destination, WebhookKind};
use crate::domain::html::truncate_line;
use crate::domain::message::{Message, MessageItem, MessageKind};
use crate::domain::rules::AlertOutcome;
use crate::store::ItemDetail;
use crate::util::text::format_count;
use group::AlertGroup;

const MAX_SUBJECT_LENGTH: usize = 100;
const MAX_ALARMS: usize = 20;

/// The size limit of all items in one message. With markup and transfer encoding, it keeps the HTML well under
/// the 102 KB at which Gmail clips a message.
const MAX_ITEM_BYTES: usize = 30_000;
const MARKUP_BYTES_PER_ITEM: usize = 250;

impl Notifier<'_> {
    /// Returns `None` if the channel has nothing to send. Adds the omitted alerts to their rules' statistics.
    pub(super) fn compose_batch(&self, channel: &Channel) -> Result<Option<Message>> {
        let mut groups = self.load_alert_groups(channel)?;
        let alarms = self.store.list_queued_alarms(&channel.name)?;
        if groups.is_empty() && alarms.is_empty() {
            return Ok(None);
        }

        let byte_limit = match channel.destination {
            Destination::Webhook { kind: WebhookKind::Json, .. } => usize::MAX,
            _ => MAX_ITEM_BYTES,
        };
        self.select_items(&mut groups, byte_limit)?;
        self.record_overflow(&groups)?;

        let items: Vec<MessageItem> = groups.iter().flat_map(|group| group.selected_items.clone()).collect();
        let alert_count = groups.iter().map(|group| group.alerts.len()).sum();
        let subject = format_subject(&items, alert_count, alarms.len());
        let mut message = self.create_message(channel, MessageKind::Alerts, &subject, items)?;
        message.alarms = truncate_alarms(alarms);
        message.causes = self.describe_causes(&groups, &message)?;
        Ok(Some(message))
    }

    /// Fills `selected_items` round-robin, up to `alerts.max` items and `byte_limit` in total, so that a group
    /// with many alerts cannot displace a group with few.
    fn select_items(&self, groups: &mut [AlertGroup], byte_limit: usize) -> Result<()> {
        let round_count = groups.iter().map(|group| group.alerts.len()).max().unwrap_or(0);
        let mut item_count = 0;
        let mut byte_count = 0;
        for round in 0..round_count {
            for group in groups.iter_mut() {
                let Some(alert) = group.alerts.get(round) else { continue };
                let mut item = self.load_message_item(alert.sequence)?;
                item.rule = Some(self.format_cause_name(&group.trigger));
                byte_count += serde_json::to_vec(&item)?.len() + MARKUP_BYTES_PER_ITEM;
                if item_count == self.config.alerts.max_items || byte_count > byte_limit {
                    return Ok(());
                }
                group.selected_items.push(item);
                item_count += 1;
            }
        }
        Ok(())
    }

    fn record_overflow(&self, groups: &[AlertGroup]) -> Result<()> {
        for group in groups {
            let Some(rule) = self.find_rule(&group.trigger) else { continue };
            for alert in &group.alerts[group.selected_items.len()..] {
                let item_id = self.store.get_item(alert.sequence, ItemDetail::Card)?.id;
                self.store.record_alert_outcome(rule, item_id, AlertOutcome::OverCap)?;
            }
        }
        Ok(())
    }

    /// Adds the items that `channel` has received in `message` to their rules' statistics.
    pub(super) fn record_sent_alerts(&self, channel: &Channel, message: &Message) -> Result<()> {
        let sent_items = match channel.destination {
            Destination::Mail(_) => message.items.clone(),
            Destination::Webhook { kind, .. } => webhook::list_posted_items(kind, message),
        };
        for item in sent_items {
            if let Some(rule) = item.rule.and_then(|name| self.config.rules.find_by_name(&name))
                && let Ok(item_id) = item.id.parse()
            {
                self.store.record_alert_outcome(rule, item_id, AlertOutcome::Sent)?;
            }
        }
        Ok(())
    }
}

fn format_subject(items: &[MessageItem], alert_count: usize, alarm_count: usize) -> String {
    match (alert_count, items) {
        (0, _) => format!("trouble with {}", format_count(alarm_count, "feed")),
        (1, [item]) => truncate_line(&item.title, MAX_SUBJECT_LENGTH),
        _ => format_count(alert_count, "alert"),
    }
}

/// Replaces the alarms beyond `MAX_ALARMS` with their count.
fn truncate_alarms(mut alarms: Vec<String>) -> Vec<String> {
    if alarms.len() > MAX_ALARMS {
        let omitted_count = alarms.len() - MAX_ALARMS;
        alarms.truncate(MAX_ALARMS);
        alarms.push(format!("And {omitted_count} more: see `riverlet health`."));
    }
    alarms
}
