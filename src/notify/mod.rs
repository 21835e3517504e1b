//! Alerts and the digest, by mail and webhook.
//!
//! `schedule` decides which messages are due and inserts them into the outbox, `compose` and `alerts` create
//! them, and `delivery` sends them. A message is deleted from the outbox only after it is delivered.

mod alerts;
mod compose;
mod delivery;
mod mail;
mod schedule;
mod silence;
mod webhook;

use anyhow::Result;
use serde::Serialize;
use tracing::debug_span;

use crate::config::{Channel, Config};
use crate::domain::item::FeedNumber;
use crate::feeds::Subscription;
use crate::project::secret::Secret;
use crate::site::theme::Theme;
use crate::store::Store;
use crate::util::clock::Clock;

#[derive(Default, Serialize)]
pub struct DeliveryReport {
    /// The number of messages that were sent.
    pub sent: u32,
    /// The name and error of each channel that failed.
    pub undelivered: Vec<String>,
}

pub struct Notifier<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub secret: &'a Secret,
    pub theme: &'a Theme,
    pub subscriptions: &'a [Subscription<'a>],
    pub clock: Clock,
}

impl Notifier<'_> {
    /// Sends the messages that are due. Each channel has its own queue and outbox, so a channel that fails
    /// neither delays nor repeats the messages of the others.
    pub fn send_pending(&self) -> DeliveryReport {
        self.run_on_each_channel(|channel| self.send_channel_messages(channel))
    }

    /// Sends a test message on every channel, without changing any queue.
    pub fn send_test_messages(&self) -> DeliveryReport {
        self.run_on_each_channel(|channel| {
            self.send_message(channel, &self.compose_test_message(channel)?)?;
            Ok(1)
        })
    }

    /// Calls `send`, which returns the number of messages that it sent, for every channel.
    fn run_on_each_channel(&self, send: impl Fn(&Channel) -> Result<u32>) -> DeliveryReport {
        let mut report = DeliveryReport::default();
        for channel in &self.config.channels {
            let _span = debug_span!("channel", name = channel.name.as_str()).entered();
            match send(channel) {
                Ok(sent_count) => report.sent += sent_count,
                Err(error) => report.undelivered.push(format!("{}: {error:#}", channel.name)),
            }
        }
        report
    }

    /// Returns the number of messages sent. Undelivered messages are retried first, and unchanged. While they
    /// fail, no further batch is composed.
    fn send_channel_messages(&self, channel: &Channel) -> Result<u32> {
        self.store.in_transaction(|| self.enqueue_digest_if_due(channel))?;
        let earlier_count = self.flush_outbox(channel)?;
        self.store.in_transaction(|| self.enqueue_batch_if_due(channel))?;
        Ok(earlier_count + self.flush_outbox(channel)?)
    }

    fn find_subscription(&self, number: FeedNumber) -> Option<&Subscription<'_>> {
        self.subscriptions.iter().find(|subscription| subscription.feed.number == number)
    }
}
