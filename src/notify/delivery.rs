//! Sends messages to a channel's destination, and honours its `Retry-After`.

use anyhow::{Result, anyhow, bail};
use tracing::debug;

use super::webhook::HttpStatusError;
use super::{Notifier, mail, webhook};
use crate::config::secrets::create_candidate_redactor;
use crate::config::{Channel, Destination};
use crate::domain::message::{Message, MessageKind};
use crate::domain::redactor::Redactor;
use crate::store::OutboxMessage;
use crate::util::time::{DAY, format_rounded_duration};

const MAX_RETRY_DELAY_SECONDS: i64 = DAY;

impl Notifier<'_> {
    /// Sends the channel's outbox, oldest first, and returns the number of messages. Stops at the first failure.
    pub(super) fn flush_outbox(&self, channel: &Channel) -> Result<u32> {
        let outbox = self.store.list_outbox_messages(&channel.name)?;
        for OutboxMessage { number, message } in &outbox {
            self.store.flush_to_disk()?;
            self.send_message(channel, message)?;
            self.store.in_transaction(|| {
                if message.kind == MessageKind::Alerts {
                    self.store.set_last_alert_time(&channel.name, self.clock.now_seconds())?;
                    self.record_sent_alerts(channel, message)?;
                }
                self.store.delete_outbox_message(*number)
            })?;
        }
        Ok(outbox.len() as u32)
    }

    /// Sends one message. The destination's secrets are redacted from the error.
    pub(super) fn send_message(&self, channel: &Channel, message: &Message) -> Result<()> {
        let now = self.clock.now_seconds();
        self.ensure_retry_time_has_passed(channel, now)?;
        let result = match &channel.destination {
            Destination::Mail(settings) => {
                mail::send_mail(settings, self.theme, message, self.config.fetch.timeout)
            }
            Destination::Webhook { kind, url } => {
                webhook::post_message(*kind, &url.value, message, &self.config.fetch, now)
            }
        };
        let Err(error) = result else { return Ok(()) };

        if let Some(HttpStatusError { retry_after_seconds: Some(seconds), .. }) = error.downcast_ref() {
            let delay_seconds = (seconds.ceil() as i64).min(MAX_RETRY_DELAY_SECONDS);
            self.store.set_channel_retry_time(&channel.name, now + delay_seconds)?;
        }
        Err(anyhow!(create_redactor(&channel.destination).redact_text(error.to_string())))
    }

    fn ensure_retry_time_has_passed(&self, channel: &Channel, now: i64) -> Result<()> {
        let Some(retry_time) = self.store.get_channel_retry_time(&channel.name)? else { return Ok(()) };
        let remaining_seconds = retry_time - now;
        // A longer delay was stored while the clock was wrong, and is ignored.
        if (1..=MAX_RETRY_DELAY_SECONDS).contains(&remaining_seconds) {
            debug!(remaining_seconds, "delivery skipped: Retry-After has not expired");
            bail!("the server's Retry-After expires in {}", format_rounded_duration(remaining_seconds));
        }
        Ok(())
    }
}

fn create_redactor(destination: &Destination) -> Redactor {
    match destination {
        Destination::Mail(settings) => {
            create_candidate_redactor(&settings.smtp, settings.to.iter().chain([&settings.from]))
        }
        Destination::Webhook { url, .. } => create_candidate_redactor(url, []),
    }
}
