//! Decides whether a batch of alerts or the digest is due, and inserts it into the outbox.

use anyhow::Result;
use jiff::civil::Date;
use tracing::debug;

use super::Notifier;
use crate::config::{Channel, Destination};
use crate::domain::digest::{DueDate, find_latest_due_date};
use crate::util::time::{HOUR, is_due};

/// Several dates are stored, so that a run with a wrong clock does not cause today's digest to be repeated.
const MAX_STORED_DIGEST_DATES: usize = 8;

/// A digest that was sent very late already has the stories of the next one.
const MIN_DIGEST_INTERVAL_SECONDS: i64 = 3 * HOUR;

impl Notifier<'_> {
    /// Replaces the channel's queued alerts and alarms with one outbox message, if `alerts.every` has elapsed.
    pub(super) fn enqueue_batch_if_due(&self, channel: &Channel) -> Result<()> {
        if let Some(last_alert_time) = self.store.get_last_alert_time(&channel.name)?
            && !is_due(last_alert_time, self.config.alerts.every, self.clock.now_seconds())
        {
            debug!("batch skipped: not due");
            return Ok(());
        }
        match self.compose_batch(channel)? {
            Some(message) => {
                debug!(item_count = message.items.len(), alarm_count = message.alarms.len(), "batch queued");
                self.store.insert_outbox_message(&channel.name, &message)?;
            }
            None => debug!("batch skipped: no alert or alarm is queued"),
        }
        self.store.clear_queue(&channel.name)
    }

    /// Handles the latest date whose digest time has passed, once. Only the mail channel gets a digest.
    pub(super) fn enqueue_digest_if_due(&self, channel: &Channel) -> Result<()> {
        let (Some(time_of_day), Destination::Mail(_)) = (self.config.digest.send_time, &channel.destination)
        else {
            return Ok(());
        };
        let DueDate { date: due_date, is_today } =
            find_latest_due_date(time_of_day, &self.config.site.timezone, self.clock.now_seconds())?;
        let mut handled_dates = self.store.get_digest_dates()?;
        if handled_dates.iter().any(|&date| date == due_date || date.yesterday().ok() == Some(due_date)) {
            debug!("digest skipped: not due");
            return Ok(());
        }

        if !is_today && handled_dates.is_empty() {
            debug!("digest skipped: a new river gets none for yesterday");
        } else if self.has_recent_digest()? {
            debug!("digest skipped: the previous one is too recent");
        } else {
            self.enqueue_digest(channel, due_date)?;
        }
        handled_dates.insert(0, due_date);
        handled_dates.truncate(MAX_STORED_DIGEST_DATES);
        self.store.set_digest_dates(&handled_dates)
    }

    fn has_recent_digest(&self) -> Result<bool> {
        let now = self.clock.now_seconds();
        let last_time = self.store.get_last_digest_time()?;
        Ok(last_time.is_some_and(|time| (now - time).abs() <= MIN_DIGEST_INTERVAL_SECONDS))
    }

    fn enqueue_digest(&self, channel: &Channel, date: Date) -> Result<()> {
        let Some(message) = self.compose_digest(channel, date)? else {
            debug!("digest skipped: no story in the last 24 hours");
            return Ok(());
        };
        debug!(story_count = message.items.len(), "digest queued");
        self.store.set_last_digest_time(self.clock.now_seconds())?;
        self.store.insert_outbox_message(&channel.name, &message)
    }
}
