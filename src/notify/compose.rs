//! Creates the digest, the test message, and the parts that all messages share.

use anyhow::Result;
use jiff::civil::Date;

use super::Notifier;
use crate::config::{Channel, Destination};
use crate::domain::digest::format_heading;
use crate::domain::html::truncate_line;
use crate::domain::item::Sequence;
use crate::domain::message::{self, Message, MessageItem, MessageKind};
use crate::feeds::collect_stored_secrets;
use crate::items::rank_digest;
use crate::store::ItemDetail;
use crate::update::redact::redact_post;
use crate::util::time::to_timestamp;

const MAX_TITLE_LENGTH: usize = 200;
const MAX_EXCERPT_LENGTH: usize = 160;
const MAX_URL_BYTES: usize = 1000;
const MESSAGE_ID_HEX_DIGITS: usize = 32;

impl Notifier<'_> {
    /// Returns `None` if the last 24 hours have no story.
    pub(super) fn compose_digest(&self, channel: &Channel, date: Date) -> Result<Option<Message>> {
        let mut items = Vec::new();
        for sequence in rank_digest(self.config, self.store, self.clock.now_seconds())? {
            items.push(self.load_message_item(sequence)?);
        }
        if items.is_empty() {
            return Ok(None);
        }
        let subject = format!("{}, {}", format_heading(items.len()), date.strftime("%-d %B"));
        Ok(Some(self.create_message(channel, MessageKind::Digest, &subject, items)?))
    }

    pub(super) fn compose_test_message(&self, channel: &Channel) -> Result<Message> {
        let item = MessageItem {
            title: "This is a test".to_owned(),
            feed: self.config.site.title.clone(),
            excerpt: format!("The channel `{}` works. Alerts will look like this.", channel.name),
            ..MessageItem::default()
        };
        self.create_message(channel, MessageKind::Test, "a test message", vec![item])
    }

    /// Returns a message without alarms and causes. Only mail gets the river's link, which is a secret.
    pub(super) fn create_message(
        &self,
        channel: &Channel,
        kind: MessageKind,
        subject: &str,
        items: Vec<MessageItem>,
    ) -> Result<Message> {
        let has_link = self.config.site.url.is_some() && matches!(channel.destination, Destination::Mail(_));
        Ok(Message {
            version: message::VERSION,
            id: self.compute_message_id(channel, kind, &items)?,
            kind,
            created: to_timestamp(self.clock.now_seconds()),
            subject: format!("{}: {subject}", self.config.site.title),
            river: if has_link { Some(self.secret.build_link(self.config, "")) } else { None },
            items,
            ..Message::default()
        })
    }

    fn compute_message_id(
        &self,
        channel: &Channel,
        kind: MessageKind,
        items: &[MessageItem],
    ) -> Result<String> {
        let river_id = self.store.get_river_id()?;
        let item_ids: Vec<&str> = items.iter().map(|item| item.id.as_str()).collect();
        let hash_input =
            serde_json::to_vec(&(river_id, &channel.name, kind, self.clock.now_millis(), item_ids))?;
        Ok(blake3::hash(&hash_input).to_hex()[..MESSAGE_ID_HEX_DIGITS].to_owned())
    }

    /// Returns an item as a message shows it, with the summary of its story, without credentials and without a rule.
    pub(super) fn load_message_item(&self, sequence: Sequence) -> Result<MessageItem> {
        let mut item = self.store.get_item(sequence, ItemDetail::Card)?;
        redact_post(&collect_stored_secrets(self.subscriptions), &mut item.post);
        let summary = match item.story {
            Some(primary) => self.store.get_item(primary, ItemDetail::Card)?.summary,
            None => item.summary,
        };
        let feed_title =
            self.find_subscription(item.feed).map_or("", |subscription| subscription.feed.display_title());
        Ok(MessageItem {
            id: item.id.to_string(),
            title: truncate_line(&item.post.entry.title, MAX_TITLE_LENGTH),
            url: item.post.entry.url.filter(|url| url.len() <= MAX_URL_BYTES),
            feed: truncate_line(feed_title, MAX_TITLE_LENGTH),
            excerpt: truncate_line(&item.post.excerpt, MAX_EXCERPT_LENGTH),
            summary: summary.get_text().map(str::to_owned),
            why: summary.get_why().map(str::to_owned),
            rule: None,
        })
    }
}
