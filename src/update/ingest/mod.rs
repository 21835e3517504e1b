//! Writes what `domain::changes` decided: items, their stories, their alerts and their marks.

mod alerts;
mod edits;
mod full_text;

use anyhow::Result;
use tracing::debug;

use crate::config::{Backlog, Config, FeedConfig};
use crate::domain::changes::{Changes, DiffContext, NewItem, PendingItem, recover_lost_ids};
use crate::domain::decision::{Decision, TimedDecision};
use crate::domain::feed::Feed;
use crate::domain::identity::SeenEntry;
use crate::domain::item::{FeedLabel, FeedNumber, Item, ItemId, Sequence};
use crate::domain::marks::Marks;
use crate::domain::revisions::EditKind;
use crate::domain::rules::RuleStats;
use crate::domain::stories::StoryKeys;
use crate::feeds::schedule::LONG_SAMPLE_SIZE;
use crate::items::stories::{find_story, record_story_change};
use crate::store::{EnrichmentJob, HeldPost, Store};

/// Only the newest items of a backlog get full text. All of them would keep the publisher busy for hours.
pub const MAX_BACKLOG_FULL_TEXTS: u32 = 50;

pub fn create_diff_context<'a>(
    config: &'a Config,
    feed: &'a Feed,
    label: &'a FeedLabel,
    seen_entries: &'a [SeenEntry],
    now: i64,
) -> DiffContext<'a> {
    DiffContext {
        feed: label,
        rules: &config.rules,
        seen_entries,
        history: &feed.state.history,
        last_success: feed.state.last_success,
        now,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum IngestOrigin {
    Fetch,
    /// `release` or an import. Its items never alert, and the `backlog` setting does not apply to them.
    UserCommand,
}

pub struct Ingester<'a> {
    pub config: &'a Config,
    /// Must have a transaction open.
    pub store: &'a Store,
    /// `None` for a dormant feed.
    pub settings: Option<&'a FeedConfig>,
    pub origin: IngestOrigin,
    pub now: i64,
}

#[derive(Default)]
pub struct IngestResult {
    pub new_ids: Vec<ItemId>,
    pub updated_count: u32,
    /// Entries that were held for the first time.
    pub held_count: u32,
}

impl Ingester<'_> {
    /// Stores `changes`, and updates `feed.state`, which the caller saves.
    pub fn apply_changes(&self, feed: &mut Feed, changes: Changes) -> Result<IngestResult> {
        let Changes { mut new_items, edits, held, seen_entries, has_new_selectors, is_backlog, history } =
            changes;
        if has_new_selectors {
            self.store.delete_unpublished_entries(feed.number)?;
        }
        for seen_entry in &seen_entries {
            self.store.upsert_seen_entry(feed.number, seen_entry)?;
        }
        let mut result = IngestResult {
            updated_count: self.apply_edits(
                feed.number,
                edits,
                has_new_selectors.then_some(EditKind::Selectors),
            )?,
            ..IngestResult::default()
        };
        for entry in held {
            if !entry.has_stored_id {
                result.held_count += 1;
            }
            self.hold_entry(feed.number, entry, history.hold_reason.clone().unwrap_or_default())?;
        }

        if self.origin == IngestOrigin::Fetch && !new_items.is_empty() {
            recover_lost_ids(&mut new_items, &self.store.take_lost_items(feed)?);
        }

        let state = &mut feed.state;
        state.history = history;
        state.recent_times.extend(new_items.iter().map(|item| item.time));
        state.recent_times.sort_unstable_by(|left, right| right.cmp(left));
        state.recent_times.truncate(LONG_SAMPLE_SIZE);

        let mut read_until = None;
        if is_backlog
            && self.origin == IngestOrigin::Fetch
            && let Some(settings) = self.settings
            && let Some(latest_time) = state.history.latest_river_time
        {
            state.retention = settings.retention;
            read_until = self.mark_backlog_read(settings, latest_time)?;
        }

        let first_sequence = self.store.get_next_sequence()?;
        let end_sequence = first_sequence + new_items.len() as u32;
        let has_full_text = self.settings.is_some_and(|settings| settings.full_text);
        let mut rule_stats = self.create_empty_stats();
        for (sequence, mut new_item) in (first_sequence..).zip(new_items) {
            self.config.rules.add_to_stats(&new_item.evaluation, &mut rule_stats);
            // An item that starts read must not join a story, which would mark it read in other feeds too.
            if read_until.is_some_and(|time| new_item.time <= time) {
                new_item.story_keys = StoryKeys::default();
            }
            let job = EnrichmentJob {
                sequence,
                needs_full_text: has_full_text
                    && (!is_backlog || end_sequence - sequence <= MAX_BACKLOG_FULL_TEXTS),
                may_alert: self.origin == IngestOrigin::Fetch && !is_backlog,
            };
            result.new_ids.push(self.insert_new_item(feed.number, new_item, job)?);
        }
        self.add_rule_stats(rule_stats)?;
        feed.held_count = self.store.count_held_posts(feed.number)?;
        Ok(result)
    }

    /// Applies the `backlog` setting. Returns the river time up to which items start read.
    fn mark_backlog_read(&self, settings: &FeedConfig, latest_time: i64) -> Result<Option<i64>> {
        let read_until = match settings.backlog {
            Backlog::Unread => return Ok(None),
            Backlog::Read => latest_time,
            Backlog::Recent(max_unread_age) => latest_time.min(self.now - max_unread_age),
        };
        self.store.add_marks(Marks::for_backlog(&settings.key, read_until))?;
        Ok(Some(read_until))
    }

    fn hold_entry(&self, feed: FeedNumber, mut entry: PendingItem, reason: String) -> Result<()> {
        if !entry.has_stored_id {
            entry.seen_entry.id = self.store.find_unused_id(feed, entry.seen_entry.id)?;
        }
        debug!(id = %entry.seen_entry.id, title = entry.post.entry.title, reason, "entry is held");
        self.store.upsert_seen_entry(feed, &entry.seen_entry)?;
        let decision = Some(TimedDecision { time: self.now, decision: Decision::Held { reason } });
        self.store.upsert_held_post(feed, &HeldPost { id: entry.seen_entry.id, post: entry.post, decision })
    }

    fn record_decision(&self, sequence: Sequence, decision: Decision) -> Result<()> {
        self.store.insert_decision(sequence, &TimedDecision { time: self.now, decision })
    }

    fn insert_new_item(&self, feed: FeedNumber, new_item: NewItem, job: EnrichmentJob) -> Result<ItemId> {
        let NewItem { mut seen_entry, has_stored_id, post, time, evaluation, story_keys, decision } =
            new_item;
        let mut hold_decision = None;
        if has_stored_id {
            hold_decision = self.store.delete_held_post(feed, seen_entry.id)?;
        } else {
            seen_entry.id = self.store.find_unused_id(feed, seen_entry.id)?;
        }

        let rule_effects = evaluation.effects.clone();
        let mut item = Item {
            sequence: job.sequence,
            id: seen_entry.id,
            feed,
            time,
            post,
            rule_effects,
            ..Item::default()
        };
        if self.settings.is_some_and(|settings| settings.local_images) {
            item.images = Some(Vec::new());
        }
        let mut alert = None;
        let mut story_match = None;
        if !item.rule_effects.muted {
            story_match = find_story(self.store, &item, &story_keys)?;
            item.story = story_match.as_ref().map(|story_match| story_match.primary);
            if job.may_alert && !self.has_story_alerted(item.story)? {
                alert = self.choose_alert(&evaluation)?;
            }
        }
        item.alerted = alert.is_some();
        debug!(
            id = %item.id,
            title = item.post.entry.title,
            tags = ?item.rule_effects.tags,
            muted = item.rule_effects.muted,
            rule = item.rule_effects.rule,
            alerts = item.alerted,
            ?decision,
            "entry is new"
        );

        self.store.upsert_seen_entry(feed, &seen_entry)?;
        self.store.insert_item(&item)?;
        self.store.insert_story_keys(&story_keys, item.sequence, time)?;
        if let Some(hold_decision) = &hold_decision {
            self.store.insert_decision(item.sequence, hold_decision)?;
        }
        self.record_decision(item.sequence, decision)?;
        if let Some(story_match) = story_match {
            self.record_decision(item.sequence, story_match.decision)?;
            record_story_change(self.store, item.sequence)?;
        }
        if let Some(alert) = alert {
            self.enqueue_alert(item.sequence, &alert)?;
        }
        if job.needs_full_text || item.images.is_some() {
            self.store.enqueue_job(&job)?;
        }
        Ok(item.id)
    }

    fn create_empty_stats(&self) -> Vec<RuleStats> {
        vec![RuleStats::default(); self.config.rules.definitions.len()]
    }

    fn add_rule_stats(&self, increments: Vec<RuleStats>) -> Result<()> {
        for (rule, increment) in self.config.rules.definitions.iter().zip(increments) {
            self.store.add_rule_stats(rule, increment)?;
        }
        Ok(())
    }
}
