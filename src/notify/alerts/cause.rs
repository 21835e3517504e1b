//! The footer of a batch: for each rule or feed, how to list its omitted items and how to silence it.

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::group::{AlertGroup, AlertTrigger};
use crate::config::{Access, FEEDS_FILE, RULES_FILE};
use crate::domain::item::FeedNumber;
use crate::domain::message::{AlertCause, Message};
use crate::notify::Notifier;
use crate::notify::silence::{find_github_directory_url, quote_argument};
use crate::store::ItemDetail;
use crate::util::time::to_timestamp;

const MAX_CAUSES: usize = 25;

/// The smallest `--limit` in an overflow command.
const MIN_OVERFLOW_LIMIT: usize = 20;

impl Notifier<'_> {
    /// Returns a cause for each of the first `MAX_CAUSES` groups, and one that sums up the remaining groups.
    pub(super) fn describe_causes(
        &self,
        groups: &[AlertGroup],
        message: &Message,
    ) -> Result<Vec<AlertCause>> {
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        let github_url = find_github_directory_url(&self.config.directory);
        let (listed_groups, remaining_groups) = groups.split_at(groups.len().min(MAX_CAUSES));
        let mut causes = Vec::new();
        for group in listed_groups {
            causes.push(self.describe_cause(group, message, github_url.as_deref())?);
        }
        if !remaining_groups.is_empty() {
            causes.push(AlertCause {
                name: "other rules".to_owned(),
                overflow: remaining_groups.iter().map(AlertGroup::count_overflow).sum(),
                overflow_command: "riverlet items is:unread".to_owned(),
                silence_command: "riverlet rules report".to_owned(),
                ..AlertCause::default()
            });
        }
        Ok(causes)
    }

    fn describe_cause(
        &self,
        group: &AlertGroup,
        message: &Message,
        github_url: Option<&str>,
    ) -> Result<AlertCause> {
        let trigger = &group.trigger;
        let query = self.build_overflow_query(group)?;
        let limit = group.alerts.len().max(MIN_OVERFLOW_LIMIT);
        let mut cause = AlertCause {
            name: self.format_cause_name(trigger),
            overflow: group.count_overflow(),
            overflow_command: format!("riverlet items {} --limit {limit}", quote_argument(&query)?),
            silence_command: self.format_silence_command(trigger)?,
            silence_link: github_url.and_then(|url| self.build_definition_link(trigger, url)),
            ..AlertCause::default()
        };
        // A public site has neither rules nor marks.
        if message.river.is_some() && self.config.site.access != Access::Public {
            cause.overflow_link = Some(self.build_view_link("search", &query));
            cause.silence_page =
                Some(self.build_view_link("silence", &self.to_alert_source(trigger).to_string()));
        }
        Ok(cause)
    }

    pub(super) fn format_cause_name(&self, trigger: &AlertTrigger) -> String {
        match trigger {
            AlertTrigger::Rule(name) => name.clone(),
            AlertTrigger::Feed(number) => format!("feed {}", self.get_feed_id(*number)),
        }
    }

    /// Returns a query for the items of the group's trigger, from the date of the group's oldest item.
    fn build_overflow_query(&self, group: &AlertGroup) -> Result<String> {
        let filter = match &group.trigger {
            AlertTrigger::Rule(name) => format!("rule:\"{}\"", name.replace('"', "")),
            AlertTrigger::Feed(number) => format!("feed:{}", self.get_feed_id(*number)),
        };
        let oldest_alert = group.alerts.last().context("the alert group is empty")?;
        let oldest_time = self.store.get_item(oldest_alert.sequence, ItemDetail::Card)?.time;
        let date = to_timestamp(oldest_time).to_zoned_datetime(self.config.site.timezone.clone()).date();
        Ok(format!("{filter} after:{date}"))
    }

    fn format_silence_command(&self, trigger: &AlertTrigger) -> Result<String> {
        Ok(match trigger {
            AlertTrigger::Rule(name) => format!("riverlet rules disable {}", quote_argument(name)?),
            AlertTrigger::Feed(number) => {
                format!("riverlet set {} notify false", quote_argument(self.get_feed_id(*number))?)
            }
        })
    }

    /// Returns the URL of the line that defines `trigger`, or `None` if it is no longer configured.
    fn build_definition_link(&self, trigger: &AlertTrigger, directory_url: &str) -> Option<String> {
        Some(match trigger {
            AlertTrigger::Rule(_) => {
                format!("{directory_url}{RULES_FILE}#L{}", self.find_rule(trigger)?.line)
            }
            AlertTrigger::Feed(number) => {
                format!("{directory_url}{FEEDS_FILE}#L{}", self.find_feed_settings(*number)?.line)
            }
        })
    }

    /// Returns the link to the reader's route `/view/parameter`.
    fn build_view_link(&self, view: &str, parameter: &str) -> String {
        let route = format!("/{view}/{}", utf8_percent_encode(parameter, NON_ALPHANUMERIC));
        self.secret.build_link(self.config, &route)
    }

    /// Returns an empty string for an unknown feed.
    fn get_feed_id(&self, number: FeedNumber) -> &str {
        self.find_subscription(number).map_or("", |subscription| &subscription.feed.id)
    }
}
